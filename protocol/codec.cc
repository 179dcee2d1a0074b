// Each struct's fields are listed once, by their names in the message, and that list serves both
// directions.

#include "protocol/codec.h"

#include <concepts>
#include <cstring>
#include <type_traits>

#include "base/fail.h"
#include "gannet/v1/graph.pb.h"

namespace gannet::internal {
namespace {

using google::protobuf::Message;
using Field = google::protobuf::FieldDescriptor;

v1::HandshakeReply MessageFor(const HandshakeReply&) { return {}; }
v1::EdgeRequest MessageFor(const EdgeRequest&) { return {}; }
v1::EdgeReply MessageFor(const EdgeReply&) { return {}; }
v1::FeatureRequest MessageFor(const FeatureRequest&) { return {}; }
v1::ListRequest MessageFor(const ListRequest&) { return {}; }
v1::ListReply MessageFor(const ListReply&) { return {}; }
v1::PickRequest MessageFor(const PickRequest&) { return {}; }
v1::PickReply MessageFor(const PickReply&) { return {}; }
v1::LookupRequest MessageFor(const LookupRequest&) { return {}; }
v1::LookupReply MessageFor(const LookupReply&) { return {}; }
v1::HopsRequest MessageFor(const HopsRequest&) { return {}; }
v1::HopsReply MessageFor(const HopsReply&) { return {}; }

template <class T, class Struct>
concept Is = std::same_as<std::remove_const_t<T>, Struct>;

void Fields(Is<EdgeRequest> auto& r, const auto& field) {
  field("nodes", r.nodes);
  field("times", r.times);
  field("forks", r.forks);
  field("types", r.types);
  field("excluded", r.excluded);
  field("strategy", r.strategy);
  field("fanout", r.fanout);
  field("stream", r.stream);
  field("with_weights", r.columns.weights);
  field("with_types", r.columns.types);
  field("with_times", r.columns.times);
  field("with_positions", r.columns.positions);
  field("degrees_only", r.degrees_only);
  field("skip", r.skip);
}

void Fields(Is<EdgeReply> auto& r, const auto& field) {
  field("offsets", r.rows.offsets);
  field("targets", r.rows.targets);
  field("weights", r.rows.weights);
  field("types", r.rows.types);
  field("created", r.rows.created);
  field("removed", r.rows.removed);
  field("positions", r.rows.positions);
  field("unfinished", r.unfinished);
}

void Fields(Is<FeatureRequest> auto& r, const auto& field) {
  field("scope", r.scope);
  field("nodes", r.nodes);
  field("positions", r.positions);
  field("times", r.times);
  field("features", r.features);
}

void Fields(Is<ListRequest> auto& r, const auto& field) {
  field("listing", r.listing);
  field("entries", r.entries);
}

void Fields(Is<PickRequest> auto& r, const auto& field) {
  field("scope", r.scope);
  field("types", r.types);
  field("ranks", r.ranks);
  field("masses", r.masses);
}

void Fields(Is<PickReply> auto& r, const auto& field) {
  field("nodes", r.nodes);
  field("positions", r.positions);
  field("targets", r.targets);
}

void Fields(Is<LookupRequest> auto& r, const auto& field) {
  field("lengths", r.lengths);
  field("names", r.names);
}

void Fields(Is<ListReply> auto& r, const auto& field) { field("nodes", r.nodes); }
void Fields(Is<LookupReply> auto& r, const auto& field) { field("nodes", r.nodes); }

void Fields(Is<HopsRequest> auto& r, const auto& field) {
  field("seeds", r.seeds);
  field("times", r.times);
  field("fanouts", r.fanouts);
  field("types", r.types);
  field("excluded", r.excluded);
  field("strategy", r.strategy);
  field("seed", r.key.seed);
  field("step", r.key.step);
  field("layer", r.key.layer);
  field("with_weights", r.columns.weights);
  field("with_types", r.columns.types);
  field("with_positions", r.columns.positions);
  field("new_rows_only", r.new_rows_only);
  field("with_degrees", r.degrees);
}

void Fields(Is<Hop> auto& r, const auto& field) {
  field("offsets", r.rows.offsets);
  field("columns", r.columns);
  field("weights", r.rows.weights);
  field("types", r.rows.types);
  field("positions", r.rows.positions);
  field("vertices", r.vertices);
}

void Fields(Is<HopsReply> auto& r, const auto& field) {
  field("nodes", r.nodes);
  field("times", r.times);
  field("degrees", r.degrees);
  field("seed_positions", r.seed_positions);
}

const Field* Find(const Message& message, const char* name) {
  const Field* field = message.GetDescriptor()->FindFieldByName(name);
  if (field == nullptr) Fail(ErrorCode::kInternal, message.GetTypeName(), " has no field ", name);
  return field;
}

// Integers, booleans and enums all pass through an int64_t.
void SetNumber(Message& message, const char* name, int64_t value) {
  const Field* field = Find(message, name);
  const google::protobuf::Reflection& access = *message.GetReflection();
  switch (field->cpp_type()) {
    case Field::CPPTYPE_BOOL:
      access.SetBool(&message, field, value != 0);
      break;
    case Field::CPPTYPE_ENUM:
      access.SetEnumValue(&message, field, static_cast<int>(value));
      break;
    case Field::CPPTYPE_INT32:
      access.SetInt32(&message, field, static_cast<int32_t>(value));
      break;
    case Field::CPPTYPE_UINT32:
      access.SetUInt32(&message, field, static_cast<uint32_t>(value));
      break;
    case Field::CPPTYPE_UINT64:
      access.SetUInt64(&message, field, value);
      break;
    default:
      access.SetInt64(&message, field, value);
  }
}

int64_t GetNumber(const Message& message, const char* name) {
  const Field* field = Find(message, name);
  const google::protobuf::Reflection& access = *message.GetReflection();
  switch (field->cpp_type()) {
    case Field::CPPTYPE_BOOL:
      return access.GetBool(message, field) ? 1 : 0;
    case Field::CPPTYPE_ENUM: {
      const int value = access.GetEnumValue(message, field);
      Require(field->enum_type()->FindValueByNumber(value) != nullptr, "unknown ", name, " ",
              value);
      return value;
    }
    case Field::CPPTYPE_INT32:
      return access.GetInt32(message, field);
    case Field::CPPTYPE_UINT32:
      return access.GetUInt32(message, field);
    case Field::CPPTYPE_UINT64:
      return static_cast<int64_t>(access.GetUInt64(message, field));
    default:
      return access.GetInt64(message, field);
  }
}

void SetBytes(Message& message, const char* name, std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  message.GetReflection()->SetString(
      &message, Find(message, name),
      std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
}

template <class T>
void GetArray(const Message& message, const char* name, Array<T>& values) {
  std::string scratch;
  const std::string& bytes =
      message.GetReflection()->GetStringReference(message, Find(message, name), &scratch);
  Require(bytes.size() % sizeof(T) == 0, "field ", name, " has ", bytes.size(),
          " bytes, which is not a multiple of ", sizeof(T));
  values.resize(bytes.size() / sizeof(T));
  if (!bytes.empty()) std::memcpy(values.data(), bytes.data(), bytes.size());
}

template <class Struct>
void WriteFields(const Struct& from, Message& message) {
  Fields(from, [&]<class T>(const char* field, const T& value) {
    if constexpr (std::is_scalar_v<T>) {
      SetNumber(message, field, static_cast<int64_t>(value));
    } else {
      SetBytes(message, field, std::as_bytes(std::span(value)));
    }
  });
}

template <class Struct>
void ReadFields(const Message& message, Struct& to) {
  Fields(to, [&]<class T>(const char* field, T& value) {
    if constexpr (std::is_scalar_v<T>) {
      value = static_cast<T>(GetNumber(message, field));
    } else {
      GetArray(message, field, value);
    }
  });
}

void WriteFields(const HopsReply& from, v1::HopsReply& message) {
  WriteFields<HopsReply>(from, message);
  for (const Hop& hop : from.hops) WriteFields(hop, *message.add_hops());
}

void ReadFields(const v1::HopsReply& message, HopsReply& to) {
  ReadFields<HopsReply>(message, to);
  for (const v1::Hop& hop : message.hops()) ReadFields(hop, to.hops.emplace_back());
}

void WriteFields(const HandshakeReply& from, v1::HandshakeReply& message) {
  message.set_manifest(from.manifest);
  message.set_identity(from.identity);
  message.mutable_shards()->Add(from.shards.begin(), from.shards.end());
  for (const std::string& capability : from.capabilities) message.add_capabilities(capability);
  for (const HandshakeReply& earlier : from.earlier) WriteFields(earlier, *message.add_earlier());
}

void ReadFields(const v1::HandshakeReply& message, HandshakeReply& to) {
  to = {message.manifest(),
        message.identity(),
        {message.shards().begin(), message.shards().end()},
        {message.capabilities().begin(), message.capabilities().end()}};
  for (const v1::HandshakeReply& earlier : message.earlier())
    ReadFields(earlier, to.earlier.emplace_back());
}

Bytes Serialize(const Message& message) {
  Bytes bytes(message.ByteSizeLong());
  if (!bytes.empty()) {
    message.SerializeWithCachedSizesToArray(reinterpret_cast<uint8_t*>(bytes.data()));
  }
  return bytes;
}

void Parse(std::span<const std::byte> bytes, Message& message) {
  Require(message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())),
          "the message is not a ", message.GetDescriptor()->full_name());
}

// To pass over a newer client's field would be to answer another question.
void RefuseUnknownFields(const Message& message) {
  const auto& unknown = message.GetReflection()->GetUnknownFields(message);
  if (unknown.empty()) return;
  Fail(ErrorCode::kFailedPrecondition, "this server does not know field ",
       unknown.field(0).number(), " of ", message.GetTypeName(), "; upgrade it");
}

}  // namespace

template <class Request>
Bytes EncodeRequest(const Request& request, const Target& target) {
  auto message = MessageFor(request);
  message.mutable_target()->set_identity(target.identity);
  message.mutable_target()->set_shard(target.shard);
  WriteFields(request, message);
  return Serialize(message);
}

template <class Request>
Request DecodeRequest(std::span<const std::byte> bytes, Target& target) {
  Request request;
  auto message = MessageFor(request);
  Parse(bytes, message);
  RefuseUnknownFields(message);
  RefuseUnknownFields(message.target());
  target = {message.target().identity(), message.target().shard()};
  ReadFields(message, request);
  return request;
}

template <class Reply>
Bytes EncodeReply(const Reply& reply) {
  auto message = MessageFor(reply);
  WriteFields(reply, message);
  return Serialize(message);
}

template <class Reply>
Reply DecodeReply(std::span<const std::byte> bytes) {
  Reply reply;
  auto message = MessageFor(reply);
  try {
    Parse(bytes, message);
    ReadFields(message, reply);
  } catch (const Error& error) {
    Fail(ErrorCode::kDataLoss, "a server's reply is malformed: ", error.what());
  }
  return reply;
}

#define GANNET_REQUEST(Request)                                \
  template Bytes EncodeRequest(const Request&, const Target&); \
  template Request DecodeRequest(std::span<const std::byte>, Target&)
#define GANNET_REPLY(Reply)                 \
  template Bytes EncodeReply(const Reply&); \
  template Reply DecodeReply(std::span<const std::byte>)

GANNET_REQUEST(EdgeRequest);
GANNET_REQUEST(FeatureRequest);
GANNET_REQUEST(ListRequest);
GANNET_REQUEST(PickRequest);
GANNET_REQUEST(LookupRequest);
GANNET_REQUEST(HopsRequest);
GANNET_REPLY(HandshakeReply);
GANNET_REPLY(EdgeReply);
GANNET_REPLY(ListReply);
GANNET_REPLY(PickReply);
GANNET_REPLY(LookupReply);
GANNET_REPLY(HopsReply);

}  // namespace gannet::internal

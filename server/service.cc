#include "server/service.h"

#include <grpcpp/server_context.h>
#include <grpcpp/support/async_stream.h>
#include <grpcpp/support/byte_buffer.h>

#include <new>
#include <utility>

#include "graph_engine/shard/cancellation.h"

namespace gannet::internal {
namespace {

// Clients refuse a status whose message, percent-encoded, is over 8 KiB.
constexpr size_t kMostMessageBytes = 2000;
// For each method, so that a burst of calls does not wait for a new one to be posted.
constexpr int kListeningCalls = 4;

template <class Work>
grpc::Status Guarded(const Work& work) {
  try {
    work();
    return grpc::Status::OK;
  } catch (const Error& error) {
    return {static_cast<grpc::StatusCode>(error.code()),
            std::string(error.what()).substr(0, kMostMessageBytes)};
  } catch (const Cancelled&) {
    return grpc::Status::CANCELLED;
  } catch (const std::bad_alloc&) {
    return {grpc::UNAVAILABLE, "the server is out of memory"};
  } catch (const std::exception& error) {
    return {grpc::INTERNAL, error.what()};
  }
}

}  // namespace

// One call. Its steps (Arrive, Queue, Work, Release) follow each other, each on any thread. Beside
// them gRPC says once that the call has ended, which is early if it was cancelled or has expired.
// The call deletes itself after both.
class Service::Call {
 public:
  // What the completion queue hands back.
  struct Event {
    using Step = void (Call::*)(bool ok);

    // gRPC orders this thread's work before the step. `armed` shows that to ThreadSanitizer.
    void* Then(Step next) {
      step = next;
      armed.store(true, std::memory_order_release);
      return this;
    }
    void Happen(bool ok) {
      if (armed.load(std::memory_order_acquire)) (call->*step)(ok);
    }

    Call* call;
    Step step = nullptr;
    std::atomic<bool> armed = false;
  };

  static void Listen(Service& service, Method method) {
    ++service.calls_;
    auto* call = new Call(service, method);
    call->context_.AsyncNotifyWhenDone(&call->ended_);
    call->ended_.Then(&Call::End);
    call->Await(&Call::Arrive, [&](void* event) {
      service.RequestAsyncBidiStreaming(static_cast<int>(method), &call->context_, &call->stream_,
                                        service.events_.get(), service.events_.get(), event);
    });
  }

 private:
  Call(Service& service, Method method)
      : service_(service), parts_(service.parts_), record_{.method = method} {}

  // Starts an operation. It may end, and the call with it, before `start` has returned.
  template <class Start>
  void Await(Event::Step next, const Start& start) {
    ++owners_;
    start(next_.Then(next));
    Release(true);
  }

  void Arrive(bool ok) {
    if (!ok) {  // The server has stopped, so no call began and none will end.
      --owners_;
      Release(ok);
      return;
    }
    Listen(service_, record_.method);
    arrived_ = Clock::now();
    record_.peer = context_.peer();
    if (parts_.metrics != nullptr) parts_.metrics->Begin();
    const grpc::Status status = Guarded([&] { parts_.gate.Enter(Authorization()); });
    admitted_ = status.ok();
    admitted_ ? Await(&Call::Queue, [&](void* event) { stream_.Read(&request_, event); })
              : Refuse(status);
  }

  std::string_view Authorization() const {
    const auto& headers = context_.client_metadata();
    const auto found = headers.find(kTokenHeader);
    if (found == headers.end()) return "";
    return {found->second.data(), found->second.size()};
  }

  void Queue(bool ok) {
    ok ? parts_.gate.Run([this] { Work(); })
       : Refuse({grpc::INVALID_ARGUMENT, "the call has no request"});
  }

  void Work() {
    grpc::ByteBuffer reply;
    const grpc::Status status = Guarded([&] {
      record_.received_bytes = static_cast<int64_t>(request_.Length());
      const CancellationScope scope(ended_early_);
      CancellationScope::Check();
      parts_.gate.CheckRoomForReply();
      reply = ToBuffer(Answer(parts_.generations, record_.method, FromBuffer(request_).Joined()));
    });
    request_.Clear();
    if (!status.ok()) {
      Refuse(status);
      return;
    }
    record_.sent_bytes = static_cast<int64_t>(reply.Length());
    parts_.gate.Hold(record_.sent_bytes);
    Await(&Call::Release, [&](void* event) { stream_.WriteAndFinish(reply, {}, status, event); });
  }

  void Refuse(const grpc::Status& status) {
    record_.status = status.error_code();
    record_.message = status.error_message();
    context_.AddTrailingMetadata(kRefusalTrailer, "1");
    Await(&Call::Release, [&](void* event) { stream_.Finish(status, event); });
  }

  void End(bool ok) {
    ended_early_ = context_.IsCancelled();
    Release(ok);
  }

  void Release(bool /*ok*/) {
    if (--owners_ > 0) return;
    if (arrived_ != Clock::time_point()) Account();
    std::atomic<int>& calls = service_.calls_;
    delete this;
    if (--calls == 0) calls.notify_all();
  }

  void Account() {
    if (admitted_) parts_.gate.Leave(record_.sent_bytes);
    record_.milliseconds = MillisecondsSince(arrived_);
    if (ended_early_) {
      // The client's clock runs out a moment before ours.
      const auto soon = std::chrono::system_clock::now() + std::chrono::milliseconds(10);
      record_.status = context_.deadline() <= soon ? grpc::DEADLINE_EXCEEDED : grpc::CANCELLED;
      record_.message.clear();
      record_.sent_bytes = 0;
    }
    if (parts_.metrics != nullptr) parts_.metrics->End(record_);
    parts_.log.Record(record_);
  }

  Service& service_;
  const Parts& parts_;
  grpc::ServerContext context_;
  grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer> stream_{&context_};
  grpc::ByteBuffer request_;
  CallRecord record_;
  Clock::time_point arrived_;
  bool admitted_ = false;
  Event next_{this};
  Event ended_{this};
  std::atomic<bool> ended_early_ = false;
  std::atomic<int> owners_ = 2;
};

Service::Service(const Parts& parts, std::unique_ptr<grpc::ServerCompletionQueue> events)
    : parts_(parts), events_(std::move(events)) {
  // On the wire a stream of one message is a unary call. Taken as a stream, a call is shown to us
  // before its request is read, so one that is turned away costs next to nothing.
  for (int i = 0; i < static_cast<int>(kMethods); ++i) {
    AddMethod(new grpc::internal::RpcServiceMethod(MethodPath(static_cast<Method>(i)).c_str(),
                                                   grpc::internal::RpcMethod::BIDI_STREAMING,
                                                   nullptr));
    MarkMethodRaw(i);
  }
}

// gRPC requires that a queue is read to its end, even one that never had a thread.
Service::~Service() {
  events_->Shutdown();
  TakeEvents();
}

void Service::TakeEvents() {
  void* event = nullptr;
  bool ok = false;
  while (events_->Next(&event, &ok)) static_cast<Call::Event*>(event)->Happen(ok);
}

void Service::Start() {
  // More than may work at once, so that some are always free to admit, refuse and cancel.
  const int threads = parts_.gate.threads() + 1 + parts_.gate.threads() / 4;
  for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { TakeEvents(); });
  for (size_t i = 0; i < kMethods * kListeningCalls; ++i) {
    Call::Listen(*this, static_cast<Method>(i % kMethods));
  }
}

void Service::Stop() {
  for (int calls = calls_; calls > 0; calls = calls_) calls_.wait(calls);
  events_->Shutdown();
  for (std::thread& thread : threads_) thread.join();
}

}  // namespace gannet::internal

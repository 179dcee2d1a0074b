// libgannet_s3.so: lists and reads objects through Arrow's S3 library, and so through the AWS SDK.

#include <arrow/filesystem/filesystem.h>
#include <arrow/filesystem/s3fs.h>
#include <arrow/io/interfaces.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <initializer_list>
#include <mutex>

#include "base/fail.h"
#include "base/quoted.h"
#include "columnar/plugin_interface.h"

namespace gannet::internal {
namespace {

constexpr std::string_view kScheme = "s3://";
constexpr double kConnectSeconds = 3;
constexpr double kSilentSeconds = 15;

// The value of the first of these variables that has one.
std::string FirstVariable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any.
    if (value != nullptr && *value != '\0') return value;
  }
  return "";
}

std::string Endpoint() { return FirstVariable({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}); }

// The wheel's own OpenSSL looks where the machine that built it kept its certificates.
std::string CertificateBundle() {
  std::string chosen = FirstVariable({"AWS_CA_BUNDLE", "SSL_CERT_FILE"});
  if (!chosen.empty()) return chosen;
  for (const char* path :
       {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"}) {
    if (std::error_code ignored; std::filesystem::exists(path, ignored)) return path;
  }
  return "";
}

// Arrow gives the SDK's error only as words in a message.
[[noreturn]] void FailOnS3(const std::string& uri, const arrow::Status& status) {
  const std::string reason = Printable(status.message(), 500);
  const auto says = [&](std::initializer_list<const char*> words) {
    return std::ranges::any_of(
        words, [&](const char* word) { return status.message().find(word) != std::string::npos; });
  };
  if (says({"ACCESS_DENIED", "INVALID_ACCESS_KEY_ID", "SIGNATURE_DOES_NOT_MATCH", "ExpiredToken",
            "InvalidToken", "HTTP status 403"})) {
    Fail(ErrorCode::kUnauthenticated, "access to ", uri,
         " was denied; check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE (", reason,
         ")");
  }
  if (says({"NO_SUCH_BUCKET", "Bucket '"})) {
    Fail(ErrorCode::kNotFound, "the bucket of ", uri, " does not exist");
  }
  if (says({"NETWORK_CONNECTION", "REQUEST_TIMEOUT"})) {
    const std::string endpoint = Endpoint();
    Fail(ErrorCode::kUnavailable, "cannot reach ",
         endpoint.empty() ? "S3" : Printable(endpoint, 200), " for ", uri,
         "; check the network and AWS_ENDPOINT_URL (", reason, ")");
  }
  Fail(status.IsInvalid() ? ErrorCode::kInvalidArgument : ErrorCode::kUnavailable, "cannot read ",
       uri, ": ", reason);
}

template <class T>
T TakeFromS3(const std::string& uri, arrow::Result<T>&& result) {
  if (!result.ok()) FailOnS3(uri, result.status());
  return result.MoveValueUnsafe();
}

// The SDK's own default tries for half a minute before it says that there is no server.
class FewRetries final : public arrow::fs::S3RetryStrategy {
 public:
  bool ShouldRetry(const AWSErrorDetail& error, int64_t retries) override {
    return error.should_retry && retries < kRetries;
  }
  int64_t CalculateDelayBeforeNextRetry(const AWSErrorDetail& /*error*/, int64_t retries) override {
    return kFirstDelayMilliseconds << retries;
  }

 private:
  static constexpr int64_t kRetries = 3;
  static constexpr int64_t kFirstDelayMilliseconds = 200;
};

void StartSdk(const std::string& uri) {
  static std::once_flag once;
  std::call_once(once, [&] {
    arrow::Status status = arrow::fs::Initialize({.tls_ca_file_path = CertificateBundle()});
    // It otherwise writes its failures to standard output.
    if (status.ok()) status = arrow::fs::InitializeS3({.log_level = arrow::fs::S3LogLevel::Off});
    if (!status.ok()) FailOnS3(uri, status);
  });
}

// The SDK cannot be started twice, so it runs until the process ends. It must then be stopped
// before its statics are destroyed, and some of those are made only with the first client.
void StopSdkAtExit() {
  static std::once_flag once;
  std::call_once(once, [] {
    std::atexit([] { ARROW_WARN_NOT_OK(arrow::fs::FinalizeS3(), "S3 did not shut down"); });
  });
}

std::shared_ptr<arrow::fs::S3FileSystem> Connect(const std::string& uri,
                                                 const std::string& bucket) {
  StartSdk(uri);
  arrow::fs::S3Options options = arrow::fs::S3Options::Defaults();
  options.connect_timeout = kConnectSeconds;
  options.request_timeout = kSilentSeconds;
  options.retry_strategy = std::make_shared<FewRetries>();
  options.region = FirstVariable({"AWS_REGION", "AWS_DEFAULT_REGION"});
  options.endpoint_override = Endpoint();
  if (options.endpoint_override.starts_with("http://")) options.scheme = "http";
  auto store = arrow::fs::S3FileSystem::Make(options);
  StopSdkAtExit();
  if (store.ok() && options.region.empty() && options.endpoint_override.empty()) {
    options.region = TakeFromS3(uri, arrow::fs::ResolveS3BucketRegion(bucket));
    store = arrow::fs::S3FileSystem::Make(options);
  }
  return TakeFromS3(uri, std::move(store));
}

S3Object ObjectOf(const std::shared_ptr<arrow::fs::S3FileSystem>& store,
                  const arrow::fs::FileInfo& info) {
  S3Object object{Text(kScheme, info.path()), info.size()};
  object.read_at = [store, info, uri = object.uri](int64_t offset, std::span<char> into) {
    // With the size at hand, opening sends no request.
    const auto file = TakeFromS3(uri, store->OpenInputFile(info));
    if (TakeFromS3(uri, file->ReadAt(offset, std::ssize(into), into.data())) != std::ssize(into)) {
      Fail(ErrorCode::kDataLoss, uri, " became shorter while it was read");
    }
  };
  return object;
}

std::vector<S3Object> ListObjects(const std::string& uri) {
  std::string path = uri.substr(kScheme.size());
  const bool may_be_object = path.find('/') != std::string::npos && !path.ends_with('/');
  while (path.ends_with('/')) path.pop_back();
  const std::string bucket = path.substr(0, path.find('/'));
  // It is not quoted back, as it may have a password before the bucket.
  Require(!bucket.empty() && bucket.find_first_of("@:?") == std::string::npos,
          "an S3 path is s3://BUCKET/KEY; the keys and the endpoint come from the AWS_ variables");
  const auto store = Connect(uri, bucket);
  if (may_be_object) {
    const arrow::fs::FileInfo info = TakeFromS3(uri, store->GetFileInfo(path));
    if (info.IsFile()) return {ObjectOf(store, info)};
  }
  arrow::fs::FileSelector selector;
  selector.base_dir = path;
  selector.recursive = true;
  selector.allow_not_found = true;
  std::vector<S3Object> objects;
  for (const arrow::fs::FileInfo& info : TakeFromS3(uri, store->GetFileInfo(selector))) {
    if (info.IsFile()) objects.push_back(ObjectOf(store, info));
  }
  if (!objects.empty()) return objects;
  const arrow::Result<arrow::fs::FileInfo> found = store->GetFileInfo(bucket);
  if (found.ok() && found->type() == arrow::fs::FileType::NotFound) {
    Fail(ErrorCode::kNotFound, "the bucket of ", uri, " does not exist");
  }
  Fail(ErrorCode::kNotFound, "there is no object at or under ", uri);
}

}  // namespace

const S3Plugin* gannet_s3_plugin() {
  static constexpr S3Plugin kPlugin{.list = ListObjects};
  return &kPlugin;
}

}  // namespace gannet::internal

#pragma once

#include <arrow/result.h>
#include <arrow/status.h>

#include <exception>
#include <mutex>
#include <string>
#include <utility>

#include "base/fail.h"
#include "base/quoted.h"

namespace gannet::internal {

// Turns the failures of Arrow's work on one file into Errors. Arrow does not expect exceptions from
// the code that it calls back, so one crosses it as a Status and is thrown again on the other side.
class ArrowErrors {
 public:
  // Arrow's own failures get this code, and a message that starts with `subject`.
  ArrowErrors(ErrorCode code, std::string subject) : code_(code), subject_(std::move(subject)) {}

  template <class Function>
  arrow::Status CallBack(const Function& function) {
    try {
      function();
      return arrow::Status::OK();
    } catch (...) {
      const std::lock_guard lock(mutex_);
      thrown_ = std::current_exception();
      return arrow::Status::Cancelled("a callback failed");
    }
  }

  void Check(const arrow::Status& status) const {
    if (!status.ok()) Throw(status.message());
  }

  template <class T>
  T Take(arrow::Result<T>&& result) const {
    Check(result.status());
    return result.MoveValueUnsafe();
  }

  // For the parts of the Parquet library that throw.
  template <class Function>
  auto Catch(const Function& function) const {
    try {
      return function();
    } catch (const Error&) {
      throw;
    } catch (const std::exception& error) {
      Throw(error.what());
    }
  }

  [[noreturn]] void Throw(const std::string& reason) const {
    constexpr size_t kLongestReason = 300;
    const std::lock_guard lock(mutex_);
    if (thrown_) std::rethrow_exception(thrown_);
    Fail(code_, subject_, ": ", Printable(reason.substr(0, reason.find('\n')), kLongestReason));
  }

 private:
  ErrorCode code_;
  std::string subject_;
  mutable std::mutex mutex_;
  std::exception_ptr thrown_;
};

}  // namespace gannet::internal

#pragma once

#include <ATen/core/Tensor.h>
#include <c10/core/Event.h>
#include <c10/core/StreamGuard.h>

#include <optional>

// Copies between the host and a GPU that keep the GPU busy. For the CPU they copy nothing.
namespace gannet::internal {

// Queues the copy of a tensor on the CPU behind the work of the current stream, and does not wait.
// Any other tensor stays where it is.
at::Tensor SentTo(at::Device device, const at::Tensor& tensor);

// Copies for a later step, which overlap with the steps before. While it lives, this thread's
// current stream is the device's copy stream. There is one for each device, since the allocator
// reuses a block only on the stream that it was made on.
class Upload {
 public:
  explicit Upload(at::Device device);

  at::Device device() const { return device_; }

  // Both give a tensor for the stream that was current before: a copy, or one made on the device.
  at::Tensor Send(const at::Tensor& tensor) const { return HandOver(SentTo(device_, tensor)); }
  at::Tensor HandOver(at::Tensor tensor) const;

  // Waits for this thread's copies, and for no step. Call it before their tensors are used.
  void Finish() const;

 private:
  at::Device device_;
  std::optional<c10::Stream> user_;
  c10::OptionalStreamGuard copying_;
};

// The Upload of one tensor.
at::Tensor Uploaded(at::Device device, const at::Tensor& tensor);

// A number on its way to the host. Reading it waits only for the work that was queued before it
// set out, so the device goes on with all that was queued since.
class PendingNumber {
 public:
  explicit PendingNumber(const at::Tensor& number);

  double Read() const;

 private:
  at::Tensor on_host_;
  std::optional<c10::Event> arrived_;
};

}  // namespace gannet::internal

#include "ops/transfer.h"

#include <c10/core/impl/VirtualGuardImpl.h>

#include <map>
#include <mutex>

#include "base/fail.h"
#include "gannet/cuda.h"

namespace gannet::internal {
namespace {

using Gpus = c10::impl::VirtualGuardImpl;

c10::Stream CopyStream(at::Device device) {
  static std::mutex mutex;
  static std::map<at::DeviceIndex, c10::Stream> streams;
  const std::lock_guard lock(mutex);
  if (!streams.contains(device.index())) {
    streams.emplace(device.index(), Gpus(device.type()).getStreamFromGlobalPool(device));
  }
  return streams.at(device.index());
}

}  // namespace

at::Tensor SentTo(at::Device device, const at::Tensor& tensor) {
  if (device.is_cpu() || !tensor.defined() || !tensor.is_cpu()) return tensor;
  return tensor.pin_memory().to(device, tensor.scalar_type(), /*non_blocking=*/true);
}

Upload::Upload(at::Device device) : device_(device) {
  if (device.is_cpu()) return;
  Require(device.is_cuda(), "a batch's device must be the CPU or CUDA, got ", device);
  RequireCuda();
  if (!device.has_index()) device_ = Gpus(device.type()).getDevice();
  user_ = Gpus(device.type()).getStream(device_);
  copying_.reset_stream(CopyStream(device_));
}

at::Tensor Upload::HandOver(at::Tensor tensor) const {
  // Once it is freed, the allocator must wait for the steps that still read it.
  if (tensor.defined() && user_) tensor.record_stream(*user_);
  return tensor;
}

void Upload::Finish() const {
  if (device_.is_cpu()) return;
  c10::Event copied(device_.type());
  copied.record(CopyStream(device_));
  copied.synchronize();
}

at::Tensor Uploaded(at::Device device, const at::Tensor& tensor) {
  const Upload upload(device);
  at::Tensor copy = upload.Send(tensor);
  upload.Finish();
  return copy;
}

PendingNumber::PendingNumber(const at::Tensor& number) : on_host_(number.detach()) {
  if (number.is_cpu()) return;
  // LibTorch gives such a copy pinned memory.
  on_host_ = on_host_.to(at::kCPU, number.scalar_type(), /*non_blocking=*/true);
  const at::Device device = number.device();
  arrived_.emplace(device.type()).record(Gpus(device.type()).getStream(device));
}

double PendingNumber::Read() const {
  if (arrived_) arrived_->synchronize();
  return on_host_.item<double>();
}

}  // namespace gannet::internal

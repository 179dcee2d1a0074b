#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <functional>

namespace gannet::internal {

// Shares jobs 0 to count - 1 among up to `threads` of LibTorch's threads, so that a job's operators
// stay on its thread. compute(thread, job) runs beside other jobs. use(job, its result) then runs
// on the same thread, while the result is in its cache, but alone and in the order of the jobs.
void InTurn(int64_t count, int64_t threads,
            const std::function<at::Tensor(int64_t thread, int64_t job)>& compute,
            const std::function<void(int64_t job, const at::Tensor& result)>& use);

}  // namespace gannet::internal

// Makes the tests that are linked with it run on the emulated kernels, and shows that the emulator
// catches what it claims to.

#include "tests/nn/cuda/emulator.h"
#include "ops/cpu_device.h"

#include <numeric>
#include <vector>

#include "ops/cuda/parts.cuh"
#include "ops/cuda_library.h"
#include "tests/support/helpers.h"

// New memory is all NaNs, so a number that no thread wrote fails any comparison.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" const char* __asan_default_options() {
  return "malloc_fill_byte=255:max_malloc_fill_size=1000000000:detect_leaks=0";
}

// In place of the library's: tensors on the CPU go to the CUDA operators, and take all their paths.
const gannet::internal::Operators& gannet::internal::OperatorsForCpu() {
  return *gannet_cuda_operators();
}
const gannet::internal::StructureBuilder& gannet::internal::StructureForCpu() {
  return *gannet_cuda_structure();
}
bool gannet::internal::TakesCudaPaths(c10::Device /*device*/) { return true; }

namespace gannet::internal::cuda {
namespace {

testing::AssertionResult Refused(const std::string& text, void (*kernel)()) {
  return test::Fails(ErrorCode::kInternal, text, [&] { Launch("test", kernel, kBlock); });
}

__global__ void SumAndReverse(float* numbers) {
  __shared__ std::array<float, kBlock> shared;
  float& own = numbers[Place(1).item];
  shared[threadIdx.x] = TeamSum(own, 2);
  __syncthreads();
  own = shared[kBlock - 1 - threadIdx.x];
}

TEST(Emulator, RunsBlocksShufflesAndBarriers) {
  std::vector<float> numbers(size_t{2} * kBlock);
  std::iota(numbers.begin(), numbers.end(), 0.0F);
  Launch("test", SumAndReverse, std::ssize(numbers), numbers.data());
  for (int i = 0; i < 2 * kBlock; ++i) {
    const int mirrored = i ^ (kBlock - 1);
    ASSERT_EQ(numbers[i], mirrored + (mirrored ^ 1));
  }
}

TEST(Emulator, FailsWhenANamedLaneOrAThreadStaysAway) {
  EXPECT_TRUE(Refused("never come", [] {
    if (threadIdx.x != 37) TeamSum(1, 2);
  }));
  const auto at_two_lines = [] {
    if (threadIdx.x % 2 == 0) __any_sync(kWholeWarp, true);
    if (threadIdx.x % 2 == 1) __any_sync(kWholeWarp, true);
  };
  EXPECT_TRUE(Refused("never come", at_two_lines));
  EXPECT_TRUE(Refused("never come", [] {
    if (threadIdx.x < kWarp) __syncthreads();
  }));
  EXPECT_TRUE(Refused("outside its mask", [] { __any_sync(1, true); }));
  EXPECT_TRUE(Refused("outside its mask", [] {
    if (threadIdx.x < 2) __shfl_xor_sync(3, 1, 2);
  }));
}

TEST(Emulator, ARaceDoesNotRepeat) {
  const auto last_writer = [] {
    int64_t last = 0;
    Launch("test", +[](int64_t* place) { *place = Place(1).item; }, 1000, &last);
    return last;
  };
  EXPECT_NE((std::array{last_writer(), last_writer()}), (std::array{last_writer(), last_writer()}));
}

TEST(EmulatorDeathTest, StopsAtAStrayOrMisalignedAccess) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  std::vector<float> numbers(kBlock - 1);
  const auto write = +[](float* to) { to[threadIdx.x] = 1; };
  const auto read = +[](const float* from) { Floats<4>::Load(from); };
  const test::ScopedVariable quickly("ASAN_OPTIONS", "symbolize=0");
  EXPECT_DEATH(Launch("test", write, kBlock, numbers.data()), "heap-buffer-overflow");
  EXPECT_DEATH(Launch("test", read, kBlock, numbers.data() + 1), "misaligned");
}

}  // namespace
}  // namespace gannet::internal::cuda

// What kernels are made of: division, reductions and loops.
#include <random>
#include <vector>

#include "pten/kernels/gpu/engine/divisor.h"
#include "pten/kernels/gpu/engine/warp.h"
#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;
using testing::Each;

template <class Index>
__global__ void DivideEach(const Index* numbers, int count, gpu::Divisor<Index> divisor,
                           Index* results) {
  for (const int i : gpu::ThreadRange(count)) {
    const auto [quotient, remainder] = divisor.Divide(numbers[i]);
    results[i] = quotient;
    results[count + i] = remainder;
  }
}

template <class Index>
void CheckDivision() {
  constexpr Index kMost = std::numeric_limits<Index>::max();
  std::vector<Index> divisors = {3, 5, 7, 41, 641, 1'000'003, kMost / 3, kMost - 1, kMost};
  for (int bit = 1; bit < std::numeric_limits<Index>::digits; ++bit) {
    for (const Index step : {-1, 0, 1}) divisors.push_back((Index{1} << bit) + step);
  }
  std::mt19937_64 random(1);
  for (const Index divisor : divisors) {
    // An error shows first just below the largest multiple.
    const Index top = kMost / divisor * divisor;
    std::vector<Index> numbers = {0, 1, divisor - 1, divisor, top - 1, top, kMost};
    while (numbers.size() < 32) numbers.push_back(static_cast<Index>(random() % kMost));
    std::vector<Index> expected(64);
    for (size_t i = 0; i < 32; ++i) {
      expected[i] = numbers[i] / divisor;
      expected[32 + i] = numbers[i] % divisor;
    }
    const Tensor x = ToTensor(numbers);
    const Tensor results = Empty({64}, x.dtype());
    gpu::Launch(GPUContext::Current(), DivideEach<Index>, {1, 32}, x.data<Index>(), 32,
                gpu::Divisor<Index>(divisor), results.data<Index>());
    EXPECT_EQ(results.to_vector<Index>(), expected) << "divided by " << divisor;
  }
}

TEST(GpuEngine, DividesExactlyAtBothWidths) {
  CheckDivision<int32_t>();
  CheckDivision<int64_t>();
}

__global__ void SumTwice(int64_t* sums) {
  const int64_t once = gpu::BlockReduce(int64_t{threadIdx.x} << 32 | 1, std::plus());
  sums[threadIdx.x] = gpu::BlockReduce(once, std::plus());
}

TEST(GpuEngine, GivesEveryThreadTheSumOfItsBlock) {
  for (const int64_t threads : {32, 96, 256, 1024}) {
    const Tensor sums = Empty({threads}, INT64);
    gpu::Launch(GPUContext::Current(), SumTwice, {1, static_cast<unsigned>(threads)},
                sums.data<int64_t>());
    const int64_t once = threads * (threads - 1) / 2 << 32 | threads;
    EXPECT_THAT(sums.to_vector<int64_t>(), Each(once * threads));
  }
}

__global__ void CountVisits(int* visits, int count) {
  for (const int i : gpu::ThreadRange(count)) atomicAdd(visits + i, 1);
}

TEST(GpuEngine, VisitsEachItemOnceWhateverTheGrid) {
  for (const int max_blocks : {0, 1, 3}) {
    const GPUScope scope({.max_blocks = max_blocks});
    const Tensor visits = Full({2001}, 0, INT32);
    gpu::Launch(scope.context(), CountVisits, gpu::GridFor(scope.context(), 2001),
                visits.data<int>(), 2001);
    EXPECT_THAT(visits.to_vector<int>(), Each(1));
  }
}

TEST(GpuEngine, IndexesWith64BitsBeforeALoopCouldOverflow) {
  const GPUContext widest({.max_blocks = 65535});
  EXPECT_TRUE(gpu::FitsNarrowIndex(widest, 2'000'000'000));
  EXPECT_FALSE(gpu::FitsNarrowIndex(widest, int64_t{INT32_MAX} - int64_t{65535} * 1024 + 1));
  EXPECT_FALSE(gpu::FitsNarrowIndex(GPUContext({.wide_indices = true}), 1));
}

}  // namespace
}  // namespace pten::test

#include "pten/backends/cpu/cpu_allocator.h"

#include <algorithm>
#include <cstring>

#include "pten/api/include/creation.h"
#include "pten/tests/support/concurrently.h"
#include "pten/tests/support/errors.h"

namespace pten {
namespace {

constexpr size_t kMiB = size_t{1} << 20;

std::shared_ptr<Allocation> Allocate(size_t bytes) {
  return default_cpu_allocator()->Allocate(bytes);
}

class CpuAllocator : public testing::Test {
 protected:
  CpuAllocator() { release_cpu_cache(); }
  ~CpuAllocator() override { set_cpu_cache_limit(previous_limit); }

  const size_t previous_limit = set_cpu_cache_limit(4 * kMiB);
};

TEST_F(CpuAllocator, AlignsEverySize) {
  for (size_t power = 1; power <= 4 * kMiB; power *= 2) {
    for (const size_t bytes : {power - 1, power, power + 1}) {
      const auto block = Allocate(bytes);
      ASSERT_GE(block->size(), bytes);
      EXPECT_EQ(reinterpret_cast<uintptr_t>(block->ptr()) % 64, 0) << bytes;
      EXPECT_EQ(block->place(), CPUPlace());
      std::memset(block->ptr(), 1, bytes);
    }
  }
}

TEST_F(CpuAllocator, ReusesAFreedBlockForASimilarSizeOnly) {
  const void* address = Allocate(kMiB)->ptr();
  EXPECT_EQ(cpu_cached_bytes(), kMiB);
  const auto half = Allocate(kMiB / 2);
  const auto similar = Allocate(kMiB - 100);
  EXPECT_NE(half->ptr(), address);
  EXPECT_EQ(similar->ptr(), address);
  EXPECT_EQ(cpu_cached_bytes(), 0);
}

TEST_F(CpuAllocator, DropsTheOldestBlocksToStayWithinItsLimit) {
  Allocate(kMiB);
  Allocate(2 * kMiB);
  Allocate(kMiB / 2);
  Allocate(3 * kMiB / 2);
  EXPECT_EQ(cpu_cached_bytes(), 4 * kMiB);
  EXPECT_EQ(set_cpu_cache_limit(3 * kMiB), 4 * kMiB);
  EXPECT_EQ(cpu_cached_bytes(), 2 * kMiB);
  Allocate(4 * kMiB);
  EXPECT_EQ(cpu_cached_bytes(), 2 * kMiB) << "a block over the limit must displace nothing";
}

TEST_F(CpuAllocator, ReleasesOnlyFreedBlocks) {
  const Tensor live = full({1000}, 7);
  Allocate(kMiB);
  release_cpu_cache();
  EXPECT_EQ(cpu_cached_bytes(), 0);
  EXPECT_THAT(live.to_vector<float>(), testing::Each(7));
}

TEST_F(CpuAllocator, RefusesImpossibleSizesAndCarriesOn) {
  for (const size_t bytes : {SIZE_MAX, SIZE_MAX - 63, size_t{PTRDIFF_MAX}, size_t{1} << 60}) {
    EXPECT_EQ(Allocate(bytes), nullptr) << bytes;
  }
  EXPECT_ERROR(kResourceExhausted, "empty: cannot allocate 1152921504606846976 bytes",
               empty({int64_t{1} << 58}));
  EXPECT_NE(Allocate(kMiB), nullptr);
}

TEST_F(CpuAllocator, NeverGivesTwoThreadsOneBlock) {
  set_cpu_cache_limit(8192);
  test::Concurrently(4, [](int thread) {
    for (size_t i = 0; i < 2000; ++i) {
      const auto block = Allocate(200 + i % 8 * 200);
      auto* const bytes = static_cast<uint8_t*>(block->ptr());
      std::memset(bytes, thread, block->size());
      ASSERT_LE(cpu_cached_bytes(), 8192);
      ASSERT_EQ(std::count(bytes, bytes + block->size(), thread), block->size());
    }
  });
}

}  // namespace
}  // namespace pten

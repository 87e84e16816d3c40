#include "pten/kernels/cpu/engine/gather_loops.h"

#include <cstring>
#include <type_traits>
#include <utility>

#include "pten/kernels/cpu/engine/prefetch.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/gather_loops-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {
namespace {

// This loop is so short that the processor runs far ahead for the words by itself. It must then not
// wait for the indices or the output.
template <int64_t kUnit, class List>
void MoveWords(const std::byte* row, int64_t stride, const List indices, int64_t begin, int64_t end,
               std::byte* out) {
  constexpr int64_t kBlock = 8;
  const auto move = [&](int64_t j) {
    std::memcpy(std::exchange(out, out + kUnit), row + indices[j] * stride, kUnit);
  };
  int64_t j = begin;
  for (; j + kBlock <= end; j += kBlock) {
    if constexpr (std::is_pointer_v<List>) Prefetch<Cache::kL2>(indices + j, 4 << 10);
    Prefetch(out, kStoreAhead, kBlock * kUnit);
#pragma GCC unroll 8
    for (int64_t k = 0; k < kBlock; ++k) move(j + k);
  }
  for (; j < end; ++j) move(j);
}

template <int64_t kUnit>
void GatherWords(UnitRow row, Indices indices, int64_t begin, int64_t end, std::byte* out) {
  if (row.stride != kUnit) return MoveWords<kUnit>(row.data, row.stride, indices, begin, end, out);
  indices.Specialized(
      [&](const auto& list) { MoveWords<kUnit>(row.data, kUnit, list, begin, end, out); });
}

}  // namespace

GatherAlong GatherAlongFor(SimdTarget target, int64_t unit, bool may_stream) {
  if (unit == 1) return GatherWords<1>;
  if (unit == 2) return GatherWords<2>;
  if (unit == 4) return GatherWords<4>;
  if (unit == 8) return GatherWords<8>;
  if (unit == 12) return GatherWords<12>;  // A point or a colour in float32.
  if (unit == 16) return GatherWords<16>;
  return may_stream && unit % kCacheLine == 0 ? PT_FOR_TARGET(target, GatherRuns<true>)
                                              : PT_FOR_TARGET(target, GatherRuns<false>);
}

GatherAcross GatherAcrossFor(SimdTarget target, int64_t element_size) {
  if (element_size == 1) return PT_FOR_TARGET(target, GatherEntries<1>);
  if (element_size == 2) return PT_FOR_TARGET(target, GatherEntries<2>);
  if (element_size == 4) return PT_FOR_TARGET(target, GatherEntries<4>);
  if (element_size == 8) return PT_FOR_TARGET(target, GatherEntries<8>);
  return nullptr;
}

}  // namespace pten::cpu

#include "pten/kernels/cpu/engine/gather_loops.h"

#include <cstring>

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/gather_loops-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {
namespace {

// This loop is so short that the processor runs far ahead by itself: the shorter, the further.
template <int64_t kUnit, class List>
void MoveWords(const std::byte* row, int64_t stride, const List indices, int64_t begin, int64_t end,
               std::byte* out) {
#pragma GCC unroll 4
  for (int64_t j = begin; j < end; ++j, out += kUnit) {
    std::memcpy(out, row + indices[j] * stride, kUnit);
  }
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

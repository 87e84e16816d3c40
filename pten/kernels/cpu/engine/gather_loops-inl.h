// The versions of GatherAlong and GatherAcross for each target.
#include <hwy/cache_control.h>

#include <algorithm>

#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/cpu/engine/gather_loops.h"
#include "pten/kernels/cpu/engine/streaming-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

template <bool kStreams>
HWY_INLINE void MoveLine(const std::byte* from, std::byte* to, int64_t bytes) {
  if constexpr (kStreams) return StreamLine(from, to);
  Prefetch(to, kStoreAhead);
  MoveRun(from, to, bytes);
}

// Each cache line that is copied prefetches the same line of a later unit, which the hardware
// cannot foresee.
template <bool kStreams>
void GatherRuns(UnitRow row, Indices indices, int64_t begin, int64_t end, std::byte* out) {
  const int64_t lead = std::clamp<int64_t>(4096 / row.unit, 1, 16);
  for (int64_t j = begin; j < end; ++j, out += row.unit) {
    const std::byte* from = row.data + indices[j] * row.stride;
    const std::byte* later = row.data + indices[std::min(j + lead, end - 1)] * row.stride;
    int64_t i = 0;
    for (; i + kCacheLine < row.unit; i += kCacheLine) {
      Prefetch(later, i);
      MoveLine<kStreams>(from + i, out + i, kCacheLine);
    }
    Prefetch(later, i);
    MoveLine<kStreams>(from + i, out + i, row.unit - i);
  }
  if (kStreams) hwy::FlushStream();
}

#if HWY_TARGET != HWY_SCALAR
// An entry in each 16 bytes of a vector. Each takes the offset that is a square's side further on.
template <class D>
HWY_INLINE hn::Vec<D> LoadEntries(D d, const std::byte* table, const uint32_t* offsets) {
  using T = hn::TFromD<D>;
  constexpr size_t kLanes = hn::MaxLanes(D());
  if constexpr (kLanes * sizeof(T) == kEntryBytes) {
    return hn::LoadU(d, As<T>(table + *offsets));
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, LoadEntries(half, table, offsets + kLanes / 2),
                       LoadEntries(half, table, offsets));
  }
}
#endif

template <int64_t kSize>
void GatherEntries(const std::byte* table, std::span<const uint32_t> offsets, Patch out,
                   int64_t rows) {
  const int64_t count = std::ssize(offsets);
  int64_t j = 0;
#if HWY_TARGET != HWY_SCALAR
  using T = hwy::UnsignedFromSize<kSize>;
  constexpr int64_t kSide = kEntryBytes / kSize;
  constexpr int64_t kStep = kVectorBytes / kSize;
  const hn::ScalableTag<T> d;
  for (; kHasVectors && j + kStep <= count; j += kStep) {
    hn::Vec<decltype(d)> lines[kSide];
#pragma GCC unroll 16
    for (int64_t i = 0; i < kSide; ++i) lines[i] = LoadEntries(d, table, offsets.data() + j + i);
    TransposeBlocks(d, lines);
#pragma GCC unroll 16
    for (int64_t i = 0; i < kSide; ++i) {
      if (i < rows) hn::StoreU(lines[i], d, As<T>(out.at(i) + j * kSize));
    }
  }
#endif
  for (; j < count; ++j) {
    const std::byte* entry = table + offsets[static_cast<size_t>(j)];
    for (int64_t i = 0; i < rows; ++i) Move<kSize>(entry + i * kSize, out.at(i) + j * kSize);
  }
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

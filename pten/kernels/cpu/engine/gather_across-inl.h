// The inner loop of GatherAcross.
#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/cpu/engine/gather_across.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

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

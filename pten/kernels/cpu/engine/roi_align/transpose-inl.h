// The inner loops of a Transposer. Loads of 16 bytes move data between the blocks of a vector, so
// that only the cheap shuffles within a block are left. Last steps overlap the ones before.
#include <algorithm>

#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/cpu/engine/roi_align/transpose.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128

// Transposes the rows from `row` on, in the widest vectors that they fill by more than half.
template <class D>
HWY_INLINE void TransposeFrom(D d, int64_t row, Patch from, Patch to, Extent extent) {
  using Word = hn::TFromD<D>;
  constexpr int64_t kSize = sizeof(Word);
  constexpr int64_t kSide = 16 / kSize;
  constexpr auto kLanes = static_cast<int64_t>(hn::MaxLanes(D()));
  constexpr int64_t kLeftToNarrower = kLanes > kSide ? kLanes / 2 : 0;
  for (; extent.rows >= kLanes && extent.rows - row > kLeftToNarrower; row += kLanes) {
    const int64_t top = std::min(row, extent.rows - kLanes);
    for (int64_t col = 0; col < extent.cols; col += kSide) {
      col = std::min(col, extent.cols - kSide);
      hn::Vec<D> lines[kSide];
      for (int64_t i = 0; i < kSide; ++i) {
        lines[i] = LoadBlocks(d, from.at(top + i, col), kSide * from.row_stride);
      }
      TransposeBlocks(d, lines);
      for (int64_t i = 0; i < kSide; ++i) hn::StoreU(lines[i], d, As<Word>(to.at(col + i, top)));
    }
  }
  if constexpr (kLanes > kSide) TransposeFrom(hn::Half<D>(), row, from, to, extent);
}

#endif

template <class Word>
void TransposeWords(const Patch& source, const Patch& target, Extent extent) {
  constexpr int64_t kSize = sizeof(Word);
  Patch from = {source.data, source.row_stride, kSize};
  Patch to = {target.data, target.row_stride, kSize};
#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128
  if (std::min(extent.rows, extent.cols) * kSize >= 16) {
    return TransposeFrom(hn::ScalableTag<Word>(), 0, from, to, extent);
  }
#endif
  to = Transposed(to);
  if (extent.cols < extent.rows) {
    from = Transposed(from);
    to = Transposed(to);
    extent = {extent.cols, extent.rows};
  }
  for (int64_t row = 0; row < extent.rows; ++row) {
    for (int64_t col = 0; col < extent.cols; ++col) Move<kSize>(from.at(row, col), to.at(row, col));
  }
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

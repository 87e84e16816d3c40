// FoldLoops::blocks. A vector of totals goes down its columns, and stays in registers.
#include <algorithm>

#include "pten/kernels/cpu/engine/reduce/fold_loops.h"
#include "pten/kernels/cpu/engine/reduce/totals-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

template <class Functor, class T, class Term>
class BlockFolder {
 public:
  static void Run(const BlockFold& fold, uint64_t flip) {
    if (fold.extent.cols * kSize >= kVectorBytes) return Blocks<kVectorBytes>(fold, flip);
    if constexpr (kVectorBytes > kMinBlockRowBytes) Blocks<kMinBlockRowBytes>(fold, flip);
  }

 private:
  static constexpr int64_t kSize = sizeof(T);

  // The last vector overlaps the one before it. Even and odd rows have a running total each.
  template <int64_t kBytes>
  static HWY_INLINE void Blocks(BlockFold fold, uint64_t flip) {
    using V = Totals<Functor, T, kBytes>;
    const auto [rows, cols] = fold.extent;
    for (int64_t block = 0; block < fold.count; ++block) {
      for (int64_t next = 0; next < cols; next += V::kLanes) {
        const int64_t col = std::min(next, cols - V::kLanes);
        const std::byte* const top = fold.first + block * fold.block_stride;
        const auto terms = [&](int64_t row) HWY_ATTR {
          return V::Widen(As<Term>(top + row * fold.row_stride) + col).Flipped(flip);
        };
        V even = V::Identity();
        V odd = V::Identity();
#pragma GCC unroll 1
        for (int64_t row = 1; row < rows; row += 2) {
          even.Join(terms(row - 1));
          odd.Join(terms(row));
        }
        if (rows % 2 != 0) even.Join(terms(rows - 1));
        even.Join(odd);
        even.Flipped(flip).Store(fold.totals + (block * cols + col) * kSize);
      }
    }
  }
};

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

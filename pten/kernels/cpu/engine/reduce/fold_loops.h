// All that the reduction engines know of an operator: two loops over packed arrays of its terms.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "pten/kernels/cpu/engine/tiles.h"

namespace pten::cpu {

inline constexpr int64_t kMaxArrays = 8;

// totals[i] = before[i] + terms[0][i] + terms[1][i] + ... + after[i], from left to right, for
// i < `length`. `before` and `after` are earlier totals, or null. `totals` may be any of the
// arrays.
struct ArrayFold {
  const std::byte* before = nullptr;
  std::span<const std::byte* const> terms = {};  // At most kMaxArrays.
  const std::byte* after = nullptr;
  int64_t length = 0;
  std::byte* totals = nullptr;
  bool may_stream = false;
};

// Both start from the identity.
struct FoldLoops {
  void arrays(const ArrayFold& fold) const { array_loop(fold, flip); }

  // totals[row] = the sum of that row, which is packed. To round little, it has at most
  // kMaxFoldedRowBytes when cast to totals.
  void rows(const std::byte* first, int64_t row_stride, Extent extent, std::byte* totals) const {
    row_loop(first, row_stride, extent, totals, flip);
  }

  void (*array_loop)(const ArrayFold& fold, uint64_t flip);
  void (*row_loop)(const std::byte* first, int64_t row_stride, Extent extent, std::byte* totals,
                   uint64_t flip);

  // Whether terms have the narrower type of the input. Otherwise they have that of the totals.
  bool widens;

  // For funcs::Least. Terms and totals are flipped only while they are in registers.
  uint64_t flip = 0;

  // The last step, if there is one, for `count` totals of so many `terms` each.
  void (*finish)(std::byte* totals, int64_t count, int64_t terms) = nullptr;
};

// No running total takes many more terms than this. Longer sums are trees, whose rounding error
// hardly grows with their size.
inline constexpr int64_t kMaxRun = 32;

inline constexpr int64_t kMaxFoldedRowBytes = 64 << 10;

}  // namespace pten::cpu

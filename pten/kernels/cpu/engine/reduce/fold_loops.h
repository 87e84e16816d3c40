// All that the reduction engines know of an operator: two loops over packed arrays of its totals.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pten/kernels/cpu/engine/tiles.h"

namespace pten::cpu {

// Both start from the identity.
struct FoldLoops {
  // totals[i] = arrays[0][i] + arrays[1][i] + ..., from left to right, for i < `length`. `totals`
  // may be one of the arrays.
  void (*arrays)(const std::byte* const* arrays, int count, int64_t length, std::byte* totals);

  // totals[row] = the sum of that row, which is packed and has at most kMaxFoldedRowBytes.
  void (*rows)(const std::byte* first, int64_t row_stride, Extent extent, std::byte* totals);
};

// No running total takes many more terms than this. Longer sums are trees, whose rounding error
// hardly grows with their size.
inline constexpr int64_t kMaxRun = 32;

inline constexpr int64_t kMaxFoldedRowBytes = 128 << 10;

}  // namespace pten::cpu

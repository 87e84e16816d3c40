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
  void (*arrays)(const ArrayFold& fold);

  // totals[row] = the sum of that row, which is packed. Cast to totals, it would have at most
  // kMaxFoldedRowBytes.
  void (*rows)(const std::byte* first, int64_t row_stride, Extent extent, std::byte* totals);

  // Whether terms have the narrower type of the input. Otherwise they have that of the totals.
  bool widens;
};

// No running total takes many more terms than this. Longer sums are trees, whose rounding error
// hardly grows with their size.
inline constexpr int64_t kMaxRun = 32;

inline constexpr int64_t kMaxFoldedRowBytes = 64 << 10;

}  // namespace pten::cpu

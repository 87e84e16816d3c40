// All that the reduction engines know of an operator: three loops over its packed terms.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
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

// totals[block][col] = the sum of that column, for `count` small blocks. Their rows are packed, and
// have at least kMinBlockRowBytes when cast to totals.
struct BlockFold {
  const std::byte* first;
  int64_t count;
  int64_t block_stride;
  int64_t row_stride;
  Extent extent;
  std::byte* totals;
};

inline constexpr int64_t kMinBlockRowBytes = 16;

// Each starts from the identity.
struct FoldLoops {
  void arrays(const ArrayFold& fold) const { array_loop(fold, flip); }
  void blocks(const BlockFold& fold) const { block_loop(fold, flip); }

  // totals[row] = the sum of that row, which is packed. To round little, it has at most
  // kMaxFoldedRowBytes when cast to totals.
  void rows(const std::byte* first, int64_t row_stride, Extent extent, std::byte* totals) const {
    row_loop(first, row_stride, extent, totals, flip);
  }

  void (*array_loop)(const ArrayFold& fold, uint64_t flip);
  void (*row_loop)(const std::byte* first, int64_t row_stride, Extent extent, std::byte* totals,
                   uint64_t flip);
  void (*block_loop)(const BlockFold& fold, uint64_t flip);

  // Whether terms have the narrower type of the input. Otherwise they have that of the totals.
  bool widens;

  // For funcs::Least. Terms and totals are flipped only while they are in registers.
  uint64_t flip = 0;

  // The last step, if there is one, for `count` totals of so many `terms` each.
  void (*finish)(std::byte* totals, int64_t count, int64_t terms) = nullptr;

  // For totals that are bools: the one that no further term can change, so that reading may stop.
  std::optional<bool> verdict = std::nullopt;
};

// No running total takes many more terms than this. Longer sums are trees, whose rounding error
// hardly grows with their size.
inline constexpr int64_t kMaxRun = 32;

inline constexpr int64_t kMaxFoldedRowBytes = 64 << 10;

}  // namespace pten::cpu

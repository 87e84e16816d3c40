// How RowGather covers a row with shuffles.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "pten/core/device_context.h"
#include "pten/kernels/scratch.h"

namespace pten::cpu {

using Offsets = std::span<const int64_t>;

// From the cheapest to the dearest.
enum class Shuffle : uint8_t {
  kBytes,           // Out of 16 bytes, which both halves of a vector see.
  kWords,           // Out of a whole vector, four bytes at a time.
  kWordsThenBytes,  // Each 16 bytes take four words of the vector, and then bytes out of those.
};

struct ShuffleSizes {
  int64_t window;
  int64_t store;
  int64_t pattern;
};

constexpr ShuffleSizes SizesOf(Shuffle shuffle, int64_t vector_bytes) {
  const int64_t narrow = std::min<int64_t>(vector_bytes, 32);
  if (shuffle == Shuffle::kBytes) return {16, narrow, narrow};
  return {vector_bytes, vector_bytes, shuffle == Shuffle::kWords ? vector_bytes : 2 * vector_bytes};
}

// A row of no more steps fits in registers.
inline constexpr int64_t kShortRowSteps = 8;

// A step loads a window of the row, shuffles it, and stores a whole vector. Whatever the vector
// holds past the step's share is overwritten by the next step. The last step moves back as far as
// its window allows, so that if it can, it ends with the row.
struct GatherPlan {
  int64_t row_bytes() const { return std::ssize(offsets) * unit; }

  Offsets offsets;
  int64_t unit = 0;

  Shuffle shuffle = Shuffle::kBytes;
  int64_t step_count = 0;  // 0 if the units are copied one by one.
  int64_t step_units = 0;
  int64_t last_step_unit = 0;  // Where the last step begins.

  // For each step, where its window begins and its lane indices. Whole factors such as 2 and -1
  // repeat the first step at a fixed distance, and then a long row lists only its first and last.
  Scratch<int64_t> windows = {};
  Scratch<uint8_t> patterns = {};
  bool repeats = false;
  int64_t window_stride = 0;

  // The steps read from `read_begin` to `read_end`, and write `overhang` bytes past the row. Where
  // there is no room for that, the first `inner_steps` stay inside it.
  int64_t read_begin = 0;
  int64_t read_end = 0;
  int64_t overhang = 0;
  int64_t inner_steps = 0;
};

// There are no steps if `vector_bytes` is 0, or if plain moves would be as fast.
GatherPlan PlanGather(const DeviceContext& ctx, Offsets offsets, int64_t unit,
                      int64_t vector_bytes);

}  // namespace pten::cpu

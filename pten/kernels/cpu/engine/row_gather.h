// Picks the same positions out of many rows: out[j] = row[offsets[j]].
//
// Neighbouring outputs of a resize come from neighbouring inputs, so a vector of them is one load
// and one shuffle. The shuffles are planned once, for any ratio, stride and element size, and are
// replayed on every row.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "pten/backends/cpu/simd_target.h"

namespace pten::cpu {

class RowGather {
 public:
  // Output j is the `unit` bytes at `offsets[j]` bytes from a row's address.
  RowGather(SimdTarget target, std::vector<int64_t> offsets, int64_t unit);

  int64_t row_bytes() const { return std::ssize(plan_.offsets) * plan_.unit; }

  // Writes a row of output for each of `rows`, without gaps, from `out` on. Vector loads may pass
  // the last byte that a row needs, but never `readable_end`.
  void operator()(std::span<const std::byte* const> rows, const std::byte* readable_end,
                  std::byte* out) const {
    run_(plan_, rows, readable_end, out);
  }

  // Loads a window at `from`, shuffles it, and stores a whole vector at `to`. Whatever the vector
  // holds past its share is overwritten by the next step.
  struct Step {
    int32_t from;
    int32_t to;
  };

  // What a target's shuffle can do. A lane is the least that it moves.
  struct Shuffle {
    int64_t lane_bytes = 0;
    int64_t window_bytes = 0;
    int64_t vector_bytes = 0;
  };

  struct Plan {
    std::vector<int64_t> offsets;
    int64_t unit = 0;

    Shuffle shuffle;
    std::vector<Step> steps;        // Empty if the units are copied one by one.
    std::vector<uint8_t> patterns;  // A vector of lane indices for each step.

    // How far all the steps read and write, which may be beyond the row. Where there is no room
    // for that, the first `inner_steps` stay inside it, and cover the first `inner_units`.
    int64_t read_end = 0;
    int64_t write_end = 0;
    size_t inner_steps = 0;
    size_t inner_units = 0;
  };

 private:
  void PlanShuffles();

  Plan plan_;
  void (*run_)(const Plan&, std::span<const std::byte* const>, const std::byte*, std::byte*);
};

// memcpy with stores that bypass the cache, for an output too large to stay in it. They spare the
// read of each line that an ordinary store makes first. Call FinishStreaming before handing it on.
void StreamBytes(SimdTarget target, const std::byte* from, std::byte* to, int64_t bytes);
void FinishStreaming();

}  // namespace pten::cpu

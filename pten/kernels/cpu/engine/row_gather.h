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
#include "pten/kernels/cpu/engine/tiles.h"

namespace pten::cpu {

// About the size of a large L3 cache. A smaller output is not worth streaming.
inline constexpr int64_t kStreamingBytes = 24 << 20;

// From the lowest element of `tensor` to the highest.
inline std::span<const std::byte> BytesOf(const DenseTensor& tensor) {
  const ByteRange range = SpanOf(tensor.meta());
  const auto* memory = static_cast<const std::byte*>(tensor.Holder()->ptr());
  return {memory + range.begin, memory + range.end};
}

// What a target's shuffle can do. A lane is the least that it moves.
struct Shuffle {
  int64_t lane_bytes = 0;
  int64_t window_bytes = 0;
  int64_t vector_bytes = 0;
};

// A step loads a window of the row, shuffles it, and stores a whole vector. Whatever the vector
// holds past the step's share is overwritten by the next step.
struct GatherPlan {
  std::vector<int64_t> offsets;
  int64_t unit = 0;

  Shuffle shuffle;
  int64_t step_units = 0;  // 0 if the units are copied one by one.
  int64_t step_count = 0;

  // For each step, where its window begins and a vector of lane indices. Whole factors such as 2
  // and -1 repeat the first step at a fixed distance, and then only that one is listed.
  std::vector<int32_t> windows;
  std::vector<uint8_t> patterns;
  int64_t window_stride = 0;

  // The bytes that the steps read and write, which may reach beyond the row. Where there is no room
  // for that, the first `inner_steps` stay inside it.
  int64_t read_begin = 0;
  int64_t read_end = 0;
  int64_t write_end = 0;
  int64_t inner_steps = 0;

  int64_t row_bytes() const { return std::ssize(offsets) * unit; }
};

class RowGather {
 public:
  using Rows = std::span<const std::byte* const>;
  using Loop = void (*)(const GatherPlan&, Rows, std::span<const std::byte>, std::byte*);

  // Output j is the `unit` bytes at `offsets[j]` bytes from a row's address.
  //
  // `may_stream` allows stores that bypass the cache, which spare the read of each line that an
  // ordinary store makes first. It promises that each output begins on a cache line.
  RowGather(SimdTarget target, std::vector<int64_t> offsets, int64_t unit, bool may_stream);

  int64_t row_bytes() const { return plan_.row_bytes(); }

  // Writes a row of output for each of `rows`, without gaps, from `out` on. Vector loads may pass
  // the bytes that a row needs, but stay within `readable`.
  void operator()(Rows rows, std::span<const std::byte> readable, std::byte* out) const {
    loop_(plan_, rows, readable, out);
  }

  // Each thread calls this after its last rows, so that other threads see streamed stores.
  void Finish() const;

 private:
  GatherPlan plan_;
  bool streams_;
  Loop loop_;
};

}  // namespace pten::cpu

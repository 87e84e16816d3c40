// Weighted sums along one axis of many rows: out[j] = the sum of weight[j][k] * in[source[j][k]].
//
// If each index of the axis stands for a run of at least a vector's worth of elements, a tap is a
// plain load. Otherwise the lanes run along the axis itself. Neighbouring outputs then read
// neighbouring inputs, so a tap is a load and a shuffle, planned once and replayed on every row.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "pten/backends/cpu/simd_target.h"
#include "pten/core/data_type.h"
#include "pten/kernels/cpu/engine/tiles.h"

namespace pten::cpu {

struct Tap {
  int64_t source;
  double weight;
};

// A step is one output of a blend of runs, or one vector of a blend of lanes.
struct BlendTable {
  int64_t steps = 0;
  int64_t taps = 0;

  // For each tap of each step, where it loads from, and its weight. In a blend of lanes the latter
  // is a vector of lane indices and a vector of weights.
  std::vector<int64_t> sources;
  std::vector<std::byte> operands;

  // Where each vector is stored. What it holds past its share is overwritten by the next.
  std::vector<int64_t> targets;

  // The steps from `tail_step` on would pass the end of the row. Their targets count from element
  // `tail_begin`, and they reach it through a buffer.
  int64_t tail_step = 0;
  int64_t tail_begin = 0;
  int64_t tail_length = 0;
};

class Blend {
 public:
  using Loop = void (*)(const BlendTable&, Patch from, Patch to, int64_t rows, int64_t run);

  // What a blend of lanes may touch beyond the pixels of a row.
  struct Room {
    int64_t readable = INT64_MAX;  // No load passes this element, so one may begin before the row.
    bool is_padded = true;         // Whether a vector may be stored past the row's end.
  };

  // `dtype` is float32 or float64.
  static int64_t LanesOf(SimdTarget target, DataType dtype);

  // `taps` lists `taps_each` for each output in turn. `dtype` is that of the result. If it is a
  // 16-bit float, the input is float32.
  static Blend OfRuns(SimdTarget target, DataType dtype, std::span<const Tap> taps,
                      int64_t taps_each);

  // For dense rows of float32 or float64 pixels, with `channels` elements each.
  static Blend OfLanes(SimdTarget target, DataType dtype, std::span<const Tap> taps,
                       int64_t taps_each, int64_t channels, Room room);

  // How many elements of a padded row a blend of lanes writes.
  int64_t written() const { return written_; }

  // The columns of the patches are the indices of the axis, and each holds `run` elements.
  void operator()(Patch from, Patch to, int64_t rows, int64_t run) const {
    loop_(table_, from, to, rows, run);
  }

 private:
  BlendTable table_;
  Loop loop_ = nullptr;
  int64_t written_ = 0;
};

}  // namespace pten::cpu

// Weighted sums along one axis of many rows: out[j] = the sum of weight[j][k] * in[source[j][k]].
//
// If each index of the axis stands for a run of at least a vector's worth of elements, a tap is a
// plain load. Otherwise the lanes run along the axis itself. Neighbouring outputs then read
// neighbouring inputs, so a tap is a load and a shuffle, planned once and replayed on every row.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/kernels/cpu/engine/tiles.h"
#include "pten/kernels/scratch.h"

namespace pten::cpu {

struct Tap {
  int64_t source;
  double weight;
};

// A step is one output of a blend of runs, or one vector of a blend of lanes.
struct BlendTable {
  int64_t steps = 0;
  int64_t taps = 0;
  bool may_stream = false;

  // For each tap of each step, where it loads from, and its weight. In a blend of lanes the latter
  // is a vector of lane indices and a vector of weights.
  Scratch<int64_t> sources;
  Scratch<std::byte> operands;

  // Where each vector is stored. What it holds past its share is overwritten by the next.
  Scratch<int64_t> targets;

  // The steps from `tail_step` on would pass the end of the row. Their targets count from element
  // `tail_begin`, and they reach it through a buffer.
  int64_t tail_step = 0;
  int64_t tail_begin = 0;
  int64_t tail_length = 0;
};

class Blend {
 public:
  // The columns of the patches are the indices of the axis, and each holds `run` elements.
  using Loop = void (*)(const BlendTable&, Patch from, Patch to, int64_t rows, int64_t run);

  // What a blend of lanes may touch beyond the pixels of a row.
  struct Room {
    int64_t readable = INT64_MAX;  // No load passes this element, so one may begin before the row.
    bool is_padded = true;         // Whether a vector may be stored past the row's end.
  };

  // `dtype` is float32 or float64.
  static int64_t LanesOf(SimdTarget target, DataType dtype);

  // `taps` lists `taps_each` for each output in turn. `dtype` is that of the result. If it is a
  // 16-bit float, the input is float32. `may_stream` allows stores that bypass the cache.
  static Blend OfRuns(const CPUContext& ctx, DataType dtype, std::span<const Tap> taps,
                      int64_t taps_each, bool may_stream);

  // For dense rows of float32 or float64 pixels, with `channels` elements each.
  static Blend OfLanes(const CPUContext& ctx, DataType dtype, std::span<const Tap> taps,
                       int64_t taps_each, int64_t channels, Room room);

  // How many elements of a padded row a blend of lanes writes.
  int64_t written() const { return written_; }

  // The tensors differ in size along `axis` alone, and a last axis after it has stride 1.
  void Apply(int axis, const DenseTensor& from, const DenseTensor& to) const;

 private:
  BlendTable table_;
  Loop loop_ = nullptr;
  int64_t written_ = 0;
};

}  // namespace pten::cpu

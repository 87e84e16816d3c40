// One launch of a reduction: what the host plans, and the kernels follow.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pten/backends/gpu/gpu_context.h"
#include "pten/core/data_type.h"
#include "pten/kernels/gpu/engine/divisor.h"
#include "pten/kernels/gpu/engine/reduce/axis_walk.h"

namespace pten::gpu {

inline constexpr int kMaxReduceThreads = 256;

// How a block's threads lie: `width` adjacent ones take adjacent outputs, `lanes` such runs share
// the terms of those outputs, and the block holds `groups` of these. With a width of 1, `lanes` is
// a power of two.
struct ThreadLayout {
  Divisor<int32_t> width;
  Divisor<int32_t> lanes;
  int groups = 1;

  __host__ __device__ int outputs() const { return width.value() * groups; }
};

struct ReducePass {
  // -1 past the last output.
  __device__ int DepthOf(int64_t index) const {
    if (index >= outputs.size()) return -1;
    return index < first_shallow ? depth : shallow_depth;
  }

  const std::byte* input = nullptr;
  std::byte* output = nullptr;
  DataType input_dtype = DataType::UNDEFINED;
  DataType output_dtype = DataType::UNDEFINED;
  ThreadLayout threads;

  // The terms of each output. Those of the last chunk of a long axis may be fewer.
  int depth = 0;
  int shallow_depth = 0;
  int64_t first_shallow = INT64_MAX;

  int64_t repeats = 1;  // How many times each total counts.
  int64_t divisor = 1;  // Of a sum, to make a mean.
  uint64_t flip = 0;    // For funcs::Least. Totals are flipped only while they are in registers.
  int64_t pack_stride = 0;  // In `output`, between the totals of one pack of columns.

  // In bytes.
  AxisWalk<int64_t, 1> outputs;  // From `output`.
  AxisWalk<int64_t, 1> firsts;   // From `input` to the first term of each output.
  AxisWalk<int32_t, 1> terms;    // From the first term.
};

// All that the engine knows of an operator, for one pair of dtypes.
struct ReduceKernels {
  using Launcher = void (*)(const GPUContext&, const ReducePass&);

  Launcher elements = nullptr;  // Any strides.

  // Only the common dtypes have these, which read packs.
  Launcher rows = nullptr;     // The terms of an output are adjacent.
  Launcher columns = nullptr;  // An output of the pass is an aligned pack of `column_pack` of them.
  int column_pack = 1;

  uint64_t flip = 0;
};

}  // namespace pten::gpu

// The launches that fold a list of tensors: what the host plans, and the kernels follow.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pten/backends/gpu/gpu_context.h"
#include "pten/kernels/gpu/engine/divisor.h"
#include "pten/kernels/gpu/engine/reduce/axis_walk.h"

namespace pten::gpu {

// As many tensors as go in a kernel's arguments without slowing its launch.
struct TensorBatch {
  static constexpr int kMaxTerms = 32;
  static constexpr int kMaxLayouts = 4;

  const std::byte* terms[kMaxTerms] = {};
  uint8_t layouts[kMaxTerms] = {};  // Tensors with the same strides share their offsets.
  int count = 0;
  AxisWalk<int64_t, kMaxLayouts> offsets;
  int64_t first = 0;  // The index to start from.

  // Totals pass from batch to batch in the compute type, and are rounded into `out` by the last.
  const std::byte* carry_in = nullptr;
  std::byte* carry_out = nullptr;
  std::byte* out = nullptr;
};

// Rows that each have their own list of terms. The tables are in device memory.
struct RowLists {
  struct Row {
    std::byte* out;
    int64_t first_term;  // Its terms end where those of the next row begin.
  };

  const Row* rows;
  const std::byte* const* terms;
  int64_t count;
  Divisor<int64_t> width;
};

// All that the engine knows of an operator, for one dtype.
struct FoldKernels {
  struct Launchers {
    void (*tensors)(const GPUContext&, const TensorBatch&) = nullptr;
    void (*rows)(const GPUContext&, const RowLists&) = nullptr;
  };

  Launchers elements;
  Launchers packs;  // These count in aligned packs. The rarer dtypes have none.
};

}  // namespace pten::gpu

// How a reduction is cut up. It depends on the shape and the strides alone, never on the card.
//
// A thread folds a short run of terms, and the threads of a block join their totals pairwise. If
// that cannot take all the terms of an output, they are cut into chunks, and the partial totals of
// the chunks are the terms of another pass. So the rounding error hardly grows with the size.
#pragma once

#include <cstdint>

#include "pten/kernels/gpu/engine/reduce/reduce_pass.h"
#include "pten/kernels/reduction.h"

namespace pten::gpu {

class ReducePlan {
 public:
  // The next pass over `reduction`, whose input has the dtype `from`.
  ReducePlan(const Reduction& reduction, DataType from, const ReduceKernels& kernels);

  // How many partial totals it leaves. None if it is the last.
  int64_t partials() const { return chunks_ > 1 ? chunks_ * outputs_ : 0; }

  // Launches the last pass. `to` is the dtype of the reduction's output.
  void Finish(const GPUContext& ctx, DataType to, int64_t divisor) const;

  // Launches any other, and returns what is left to do.
  Reduction Shorten(const GPUContext& ctx, const DenseTensor& partials) const;

 private:
  using Axes = Reduction::Axes;

  void LayOutRows();
  void LayOutColumns();
  bool HasPackedColumns() const;
  int LanesFor(int64_t terms, int64_t run) const;
  void SetThreads(int64_t width, int64_t lanes);
  void TakeTerms(size_t axes, int64_t per_load);
  void Launch(const GPUContext& ctx, ReducePass pass, Axes outputs) const;

  const Reduction& reduction_;
  const ReduceKernels& kernels_;
  int64_t element_size_;
  int64_t outputs_;
  int64_t terms_;
  ReduceKernels::Launcher launcher_;
  int pack_ = 1;  // Of columns.
  ReducePass pass_;
  Axes chunk_axes_;  // What the pass leaves of the reduced axes.
  int64_t chunks_ = 1;
};

}  // namespace pten::gpu

// Folds a list of tensors element by element, from left to right, in one pass over memory.
#pragma once

#include <vector>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/core/int_array.h"
#include "pten/kernels/cpu/engine/fold_loops.h"

namespace pten::cpu {

// `out` is allocated and contiguous, and may be an input. Each input is empty or has its shape.
void FoldTensors(const CPUContext& ctx, const FoldLoops& loops,
                 const std::vector<const DenseTensor*>& inputs, const DenseTensor& out);

// The same for contiguous inputs, of which some hold only a few rows, as ops::add_n_rows describes.
// `out` may be one of the others.
void FoldSelectedRows(const CPUContext& ctx, const FoldLoops& loops,
                      const std::vector<const DenseTensor*>& inputs, const DenseTensor& entries,
                      const IntArray& is_sparse, const DenseTensor& out);

}  // namespace pten::cpu

// Folds a list of tensors of which some hold only a few rows, one row of the result at a time.
#pragma once

#include <vector>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/core/int_array.h"
#include "pten/kernels/cpu/engine/reduce/fold_loops.h"

namespace pten::cpu {

// The arguments are those of ops::add_n_rows, contiguous. `out` is allocated, and may be an input
// that is not sparse.
void FoldSelectedRows(const CPUContext& ctx, const FoldLoops& loops,
                      const std::vector<const DenseTensor*>& inputs, const DenseTensor& entries,
                      const IntArray& is_sparse, const DenseTensor& out);

}  // namespace pten::cpu

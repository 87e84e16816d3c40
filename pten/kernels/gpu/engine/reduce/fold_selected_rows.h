// Folds a list of tensors of which some hold only a few rows. The host lists the terms of each row
// that has an entry, and the other rows are a fold of the dense tensors.
#pragma once

#include <vector>

#include "pten/backends/gpu/gpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/core/int_array.h"
#include "pten/kernels/gpu/engine/reduce/fold_pass.h"

namespace pten::gpu {

// The arguments are those of ops::add_n_rows, contiguous, with `entries` in host memory. `out` is
// allocated, and may be an input that is not sparse.
void FoldSelectedRows(const GPUContext& ctx, const FoldKernels& kernels,
                      const std::vector<const DenseTensor*>& inputs, const DenseTensor& entries,
                      const IntArray& is_sparse, const DenseTensor& out);

}  // namespace pten::gpu

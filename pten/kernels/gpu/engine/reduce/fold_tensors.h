// Folds a list of tensors element by element, from left to right. Each is read once, in batches
// whose addresses and strides are the arguments of a kernel.
#pragma once

#include <vector>

#include "pten/backends/gpu/gpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/kernels/gpu/engine/reduce/fold_pass.h"

namespace pten::gpu {

// `out` is allocated and contiguous, and may be an input. Each input is empty or has its shape.
void FoldTensors(const GPUContext& ctx, const FoldKernels& kernels,
                 const std::vector<const DenseTensor*>& inputs, const DenseTensor& out);

}  // namespace pten::gpu

// The reduction engine: any axes, strides and dtypes, for an operator that is given as its kernels.
#pragma once

#include "pten/backends/gpu/gpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/infermeta/reduce.h"
#include "pten/kernels/gpu/engine/reduce/reduce_pass.h"

namespace pten::gpu {

using ReduceKernelFinder = ReduceKernels (*)(DataType from, DataType to);

// Folds `x`, cast to the dtype of `out`, over `axes`. `out` is allocated and contiguous, with or
// without those axes. A sum of floats is divided by `divisor` before it is rounded.
void Reduce(const GPUContext& ctx, ReduceKernelFinder find_kernels, const DenseTensor& x,
            AxisSet axes, const DenseTensor& out, int64_t divisor = 1);

}  // namespace pten::gpu

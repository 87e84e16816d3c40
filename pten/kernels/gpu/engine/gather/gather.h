#pragma once

#include "pten/backends/gpu/gpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/kernels/gpu/engine/indices.h"

namespace pten::gpu {

// Queues the copy of the slices of `x` at `indices` to `out`, which is contiguous. Neither tensor
// is empty.
void Gather(const GPUContext& ctx, const DenseTensor& x, int axis, const Indices& indices,
            const DenseTensor& out);

}  // namespace pten::gpu

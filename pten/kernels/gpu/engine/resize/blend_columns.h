// Linear and cubic resizes in one kernel, with nothing between the axes but registers.
#pragma once

#include <span>

#include "pten/backends/gpu/gpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/kernels/gpu/engine/resize/tap_table.h"

namespace pten::gpu {

// `passes` are in the order of their axes, and `out` is contiguous. Returns false, having done
// nothing, if there are too many taps, or the tensors are too large or of another dtype.
bool BlendColumns(const GPUContext& ctx, const DenseTensor& x, std::span<const Pass> passes,
                  const DenseTensor& out);

}  // namespace pten::gpu

#pragma once

#include "pten/backends/gpu/gpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/kernels/funcs/resize_plan.h"

namespace pten::gpu {

// Resizes `axes`, of which there is at least one, by their taps. `x` holds floats or integers, and
// may have any strides. `out` is allocated, contiguous and not empty.
void ResizeSeparable(const GPUContext& ctx, const DenseTensor& x, const funcs::AxisPlans& axes,
                     funcs::IntegerRounding rounding, const DenseTensor& out);

}  // namespace pten::gpu

// Where the least or the greatest element of each line is.
#pragma once

#include "pten/backends/gpu/gpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/kernels/line_operands.h"
#include "pten/kernels/reduction.h"

namespace pten::gpu {

// The first of equals wins, and a NaN beats any number. `values` may be null.
void LocateExtremes(const GPUContext& ctx, Extreme extreme, const LineSearch& search,
                    const DenseTensor* values, const DenseTensor& indices);

}  // namespace pten::gpu

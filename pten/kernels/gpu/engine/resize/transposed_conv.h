#pragma once

#include <cstdint>

#include "pten/backends/gpu/gpu_context.h"
#include "pten/core/dense_tensor.h"

namespace pten::gpu {

// The depthwise convolution of funcs::TransposedTaps. `x` is [N, C, H, W] floats and `weight` is
// [C, 1, side, side], both with any strides. `out` is allocated, contiguous and not empty.
void UpsampleByWeight(const GPUContext& ctx, const DenseTensor& x, const DenseTensor& weight,
                      int64_t scale, const DenseTensor& out);

}  // namespace pten::gpu

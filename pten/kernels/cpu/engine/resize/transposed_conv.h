#pragma once

#include <cstdint>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"

namespace pten::cpu {

// The depthwise convolution of funcs::TransposedTaps. `x` is [N, C, H, W] floats and `weight` is
// [C, 1, side, side], both with any strides. `out` is allocated, contiguous and not empty.
void UpsampleByWeight(const CPUContext& ctx, const DenseTensor& x, const DenseTensor& weight,
                      int64_t scale, const DenseTensor& out);

}  // namespace pten::cpu

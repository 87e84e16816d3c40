#pragma once

#include <cstdint>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"

namespace pten::cpu {

// The depthwise transposed convolution of MXNet's bilinear UpSampling. `x` is [N, C, H, W] floats,
// `weight` is [C, 1, k, k] with k = 2 * scale - scale % 2, and the padding is scale / 2. Both may
// have any strides. `out` is allocated, contiguous and not empty.
void UpsampleByWeight(const CPUContext& ctx, const DenseTensor& x, const DenseTensor& weight,
                      int64_t scale, const DenseTensor& out);

}  // namespace pten::cpu

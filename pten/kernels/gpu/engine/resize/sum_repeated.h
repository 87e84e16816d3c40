#pragma once

#include <vector>

#include "pten/backends/gpu/gpu_context.h"
#include "pten/core/dense_tensor.h"

namespace pten::gpu {

// Grows each [N, C, H, W] input by whole factors to the shape of `out`, and adds them from left to
// right. Halves are added in float32, and rounded once. The inputs may have any strides. `out` is
// allocated, contiguous and not empty.
void SumRepeated(const GPUContext& ctx, const std::vector<const DenseTensor*>& inputs,
                 const DenseTensor& out);

}  // namespace pten::gpu

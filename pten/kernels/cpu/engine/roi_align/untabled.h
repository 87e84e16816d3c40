#pragma once

#include <cstdint>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/kernels/funcs/roi_align.h"

namespace pten::cpu {

// Pools one box with no scratch space, for when its tables would be too large. `image` and `result`
// are [1, H, W, C], and `corners` are in the type that they compute in.
void PoolUntabled(const CPUContext& ctx, const funcs::RoiGeometry& geometry,
                  const DenseTensor& image, const float* corners, const DenseTensor& result);
void PoolUntabled(const CPUContext& ctx, const funcs::RoiGeometry& geometry,
                  const DenseTensor& image, const double* corners, const DenseTensor& result);

}  // namespace pten::cpu

#pragma once

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/kernels/cpu/engine/resize/separable_tiling.h"
#include "pten/kernels/funcs/blend_result.h"

namespace pten::cpu {

// Takes each tile of `out` through all the passes, while it is in the cache.
//
// Both tensors are dense from the last resized axis on, and at most one axis follows that one.
// Their dtypes may differ.
void RunPasses(const CPUContext& ctx, const DenseTensor& x, Passes passes,
               funcs::IntegerRounding rounding, const DenseTensor& out);

}  // namespace pten::cpu

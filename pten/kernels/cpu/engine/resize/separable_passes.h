#pragma once

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/kernels/cpu/engine/resize/pass.h"
#include "pten/kernels/funcs/blend_result.h"

namespace pten::cpu {

// Whether the axes from the last resized one on are dense.
bool HasDenseRows(const DenseTensor& x, const Passes& passes);

// Sweeps the tensors in parts small enough to bound the scratch space. They may have any strides,
// and any dtypes that are blended as the same type.
void RunPasses(const CPUContext& ctx, const DenseTensor& x, const Passes& passes,
               funcs::IntegerRounding rounding, const DenseTensor& out);

}  // namespace pten::cpu

// Between a tensor's own dtype and the one in which it is blended. Both may have any strides.
#pragma once

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/kernels/funcs/blend_result.h"

namespace pten::cpu {

void ToBlendType(const CPUContext& ctx, const DenseTensor& from, DenseTensor to);

// Integers saturate. It may overwrite `from`.
void FromBlendType(const CPUContext& ctx, DenseTensor from, funcs::IntegerRounding rounding,
                   DenseTensor to);

}  // namespace pten::cpu

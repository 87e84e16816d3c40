// Where the least or the greatest element of each line is.
//
// Vectors lie along a long, packed line, and their lanes note where they saw their best. Otherwise
// each lane of a vector takes a line, and keeps its best element so far.
#pragma once

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/kernels/line_operands.h"
#include "pten/kernels/reduction.h"

namespace pten::cpu {

// The first of equals wins, and a NaN beats any number. `values` may be null.
void LocateExtremes(const CPUContext& ctx, Extreme extreme, const LineSearch& search,
                    const DenseTensor* values, const DenseTensor& indices);

}  // namespace pten::cpu

#pragma once

#include "pten/backends/cpu/cpu_context.h"
#include "pten/kernels/padding.h"

namespace pten::cpu {

// `PadByCopies`, a block at a time, so that the ends of rows are written while they are in the
// cache.
void Pad(const CPUContext& ctx, const DenseTensor& x, const Padding& padding,
         const DenseTensor& out);

}  // namespace pten::cpu

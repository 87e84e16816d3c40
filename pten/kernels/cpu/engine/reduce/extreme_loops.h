#pragma once

#include "pten/backends/cpu/cpu_context.h"
#include "pten/kernels/cpu/engine/reduce/fold_loops.h"
#include "pten/kernels/reduction.h"

namespace pten::cpu {

// For a result of `dtype`, which is not complex.
FoldLoops ExtremeLoopsFor(const CPUContext& ctx, Extreme extreme, DataType dtype);

}  // namespace pten::cpu

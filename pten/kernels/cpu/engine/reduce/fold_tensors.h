// Folds a list of tensors element by element, from left to right, in one pass over memory.
#pragma once

#include <vector>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/kernels/cpu/engine/reduce/fold_loops.h"

namespace pten::cpu {

// `out` is allocated and contiguous, and may be an input. Each input is empty or has its shape.
void FoldTensors(const CPUContext& ctx, const FoldLoops& loops,
                 const std::vector<const DenseTensor*>& inputs, const DenseTensor& out);

}  // namespace pten::cpu

// The reduction engine: any axes, strides and dtypes, for an operator that is given as its loops.
//
// Partial totals are joined pairwise, in a binary tree that the shape and strides fix. The rounding
// error follows the height of that tree, and threads take whole subtrees, so they change no bit.
#pragma once

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/infermeta/reduce.h"
#include "pten/kernels/cpu/engine/reduce/fold_loops.h"

namespace pten::cpu {

// Folds `x`, cast to the dtype of `out`, over `axes`. `out` is allocated and contiguous, with or
// without those axes.
void Reduce(const CPUContext& ctx, const FoldLoops& loops, const DenseTensor& x, AxisSet axes,
            const DenseTensor& out);

}  // namespace pten::cpu

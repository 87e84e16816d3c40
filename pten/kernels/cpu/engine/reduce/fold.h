// How an operator joins the reduction engine. It is a functor in funcs/reduce.h, and this kernel:
//
//   ctx.Alloc<T>(out);
//   Reduce(ctx, FoldLoopsFor<funcs::Product, T>(ctx), x, ReducedAxes(axis, x.dims().size()), *out);
#pragma once

#include "pten/backends/cpu/cpu_context.h"
#include "pten/kernels/cpu/engine/reduce/fold_loops.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/reduce/fold-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {

// For a result whose elements are `T`. The functor sees their compute type. `Input` may name the
// narrower type of the input, for loops that widen it as they read.
template <class Functor, class T, class Input = ComputeType<T>>
FoldLoops FoldLoopsFor(const CPUContext& ctx) {
  using Call = Functor(ComputeType<T>, Input);
  return PT_FOR_TARGET(ctx.simd_target(), Fold<Call>::Loops)();
}

}  // namespace pten::cpu

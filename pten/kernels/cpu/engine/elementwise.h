// The elementwise engine. An operator is a functor in funcs/elementwise.h and a registration:
//
//   PT_REGISTER_KERNEL(add, CPU, ALL_LAYOUT, pten::cpu::Binary<pten::funcs::Add>::Kernel, float) {
//     kernel->AcceptStrides();
//   }
#pragma once

#include "pten/kernels/cpu/engine/element_loop.h"
#include "pten/kernels/cpu/engine/tiles.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/elementwise-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {

// Allocates `out` and sets each element to `functor(inputs...)`. `In` are the inputs' element
// types. The functor sees their compute types, and returns the compute type of `out`.
template <class... In, class Functor, class... Tensors>
void Elementwise(const CPUContext& ctx, const Functor& functor, DenseTensor* out,
                 const Tensors&... inputs) {
  static_assert(sizeof...(In) == sizeof...(inputs) && sizeof...(In) < kMaxOperands);
  using Call = Functor(ComputeType<In>...);
  ctx.Alloc(out);
  const DenseTensor* const operands[] = {out, &inputs...};
  RunElementLoop(ctx, PT_FOR_TARGET(ctx.simd_target(), Loop<Call>::Run), &functor, operands);
}

template <class Functor>
struct Binary {
  template <class T, class Context>
  static void Kernel(const Context& ctx, const DenseTensor& x, const DenseTensor& y,
                     DenseTensor* out) {
    Elementwise<T, T>(ctx, Functor(), out, x, y);
  }
};

}  // namespace pten::cpu

// The elementwise engine. An operator is a functor in kernels/funcs and a registration, which
// costs one kernel for each dtype:
//
//   PT_REGISTER_ELEMENTWISE(add, pten::funcs::Add, pten::AllTypes)
#pragma once

#include <type_traits>

#include "pten/core/kernel_registry.h"
#include "pten/kernels/funcs/operand_type.h"
#include "pten/kernels/gpu/engine/element_loop.h"
#include "pten/kernels/gpu/engine/walk/map.h"

#define PT_REGISTER_ELEMENTWISE(name, Functor, ...) \
  PT_REGISTER_ELEMENTWISE_KERNEL(name, (::pten::gpu::KernelOf<Functor, T>()), __VA_ARGS__)

// For a kernel that makes its functor from attributes. `address` may name `T` and `Context`.
#define PT_REGISTER_ELEMENTWISE_KERNEL(name, address, ...)                                     \
  PT_DETAIL_REGISTER_KERNEL(PT_CONCAT(PtKernel_##name##_, __COUNTER__), name, GPU, ALL_LAYOUT, \
                            address, __VA_ARGS__) {                                            \
    kernel->AcceptStrides();                                                                   \
  }

namespace pten::gpu {

// Allocates `out` and sets each element to `functor(inputs...)`. `Out` and `In` are the types of
// the elements, and the functor sees their compute types.
template <class Out, class... In, class Functor, class... Tensors>
void Elementwise(const GPUContext& ctx, const Functor& functor, DenseTensor* out,
                 const Tensors&... inputs) {
  static_assert(sizeof...(In) == sizeof...(inputs));
  ctx.Alloc(out);
  const DenseTensor* const operands[] = {out, &inputs...};
  RunElementLoop(ctx, operands,
                 [&](const Walk& piece) { MapPiece<Out, In...>(ctx, functor, piece); });
}

// A functor that returns the compute type of its operands gives their dtype.
template <class T, class Result>
using StoredResult = std::conditional_t<std::is_same_v<Result, ComputeType<T>>, T, Result>;

template <class Functor, class T>
void UnaryKernel(const GPUContext& ctx, const DenseTensor& x, DenseTensor* out) {
  using Result = std::invoke_result_t<Functor, ComputeType<T>>;
  Elementwise<StoredResult<T, Result>, T>(ctx, Functor(), out, x);
}

template <class Functor, class T>
void BinaryKernel(const GPUContext& ctx, const DenseTensor& x, const DenseTensor& y,
                  DenseTensor* out) {
  using Result = std::invoke_result_t<Functor, ComputeType<T>, ComputeType<T>>;
  Elementwise<StoredResult<T, Result>, T, T>(ctx, Functor(), out, x, y);
}

template <class Functor, class T>
constexpr auto KernelOf() {
  using Operand = funcs::OperandType<Functor, T>;
  if constexpr (std::is_invocable_v<Functor, ComputeType<Operand>>) {
    return &UnaryKernel<Functor, Operand>;
  } else {
    return &BinaryKernel<Functor, Operand>;
  }
}

// Calls `visitor` with a type that holds the bits of `dtype`, and needs no more alignment.
template <class Visitor>
void VisitElementBits(DataType dtype, const Visitor& visitor) {
  if (dtype == DataType::COMPLEX64) return visitor(TypeTag<complex64>());
  VisitBits(ElementSize(dtype), [&]<class Bits>(TypeTag<Bits>) {
    visitor(TypeTag<std::conditional_t<sizeof(Bits) == sizeof(complex128), complex128, Bits>>());
  });
}

}  // namespace pten::gpu

namespace pten {

// `Elementwise` on inputs that are all of `T`. Each backend has it, so that they can share a
// kernel.
template <class T, class Functor, class... Tensors>
void MapElements(const GPUContext& ctx, const Functor& functor, DenseTensor* out,
                 const Tensors&... inputs) {
  using Operand = funcs::OperandType<Functor, T>;
  using Result = std::invoke_result_t<Functor, funcs::Each<Tensors, ComputeType<Operand>>...>;
  gpu::Elementwise<gpu::StoredResult<Operand, Result>, funcs::Each<Tensors, Operand>...>(
      ctx, functor, out, inputs...);
}

}  // namespace pten

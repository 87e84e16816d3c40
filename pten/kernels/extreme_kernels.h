// The kernels that find the least or the greatest elements, for every backend. Its `Engine` has:
//
//   // Folds `x`, cast to the dtype of `out`, over `axes`.
//   static void Fold(ctx, Extreme, x, axes, out);
//
//   // Finds the first extreme or NaN of each line. `values` may be null.
//   static void Locate(ctx, Extreme, const LineSearch&, const DenseTensor* values, indices);
#pragma once

#include "pten/core/dense_tensor.h"
#include "pten/core/kernel_registry.h"
#include "pten/infermeta/reduce.h"
#include "pten/kernels/line_operands.h"
#include "pten/kernels/reduction.h"

namespace pten {

// With a result of bools, the least is `all` and the greatest is `any`.
template <class Context, class Engine, Extreme kExtreme>
void ExtremeKernel(const Context& ctx, const DenseTensor& x, const IntArray& axis, bool /*keepdim*/,
                   DenseTensor* out) {
  ctx.Alloc(out);
  Engine::Fold(ctx, kExtreme, x, ReducedAxes(axis, x.dims().size()), *out);
}

template <class Context, class Engine, Extreme kExtreme>
void ExtremeWithIndexKernel(const Context& ctx, const DenseTensor& x, const IntArray& axis,
                            bool /*keepdim*/, DenseTensor* values, DenseTensor* indices) {
  if (values != nullptr) ctx.Alloc(values);
  ctx.Alloc(indices);
  if (x.numel() > 0) Engine::Locate(ctx, kExtreme, LineSearch(ctx, x, axis), values, *indices);
}

template <class Context, class Engine, Extreme kExtreme>
void ArgExtremeKernel(const Context& ctx, const DenseTensor& x, const IntArray& axis, bool keepdim,
                      DataType /*dtype*/, DenseTensor* out) {
  ExtremeWithIndexKernel<Context, Engine, kExtreme>(ctx, x, axis, keepdim, nullptr, out);
}

using OrderedTypes = TypeList<bool, IntegerTypes, FloatTypes>;

}  // namespace pten

#define PT_REGISTER_EXTREME_KERNELS(backend, Engine)                                         \
  PT_DETAIL_EXTREME_KERNELS(backend, Engine, min, max, ExtremeKernel, OrderedTypes)          \
  PT_DETAIL_EXTREME_KERNELS(backend, Engine, all, any, ExtremeKernel, AllTypes)              \
  PT_DETAIL_EXTREME_KERNELS(backend, Engine, argmin, argmax, ArgExtremeKernel, OrderedTypes) \
  PT_DETAIL_EXTREME_KERNELS(backend, Engine, min_with_index, max_with_index,                 \
                            ExtremeWithIndexKernel, OrderedTypes)

#define PT_DETAIL_EXTREME_KERNELS(backend, Engine, least, greatest, function, Types) \
  PT_DETAIL_EXTREME_KERNEL(backend, Engine, least, kMin, function, Types)            \
  PT_DETAIL_EXTREME_KERNEL(backend, Engine, greatest, kMax, function, Types)

#define PT_DETAIL_EXTREME_KERNEL(backend, Engine, name, extreme, function, Types)           \
  PT_DETAIL_REGISTER_KERNEL(PtKernel_##name, name, backend, ALL_LAYOUT,                     \
                            (&::pten::function<Context, Engine, ::pten::Extreme::extreme>), \
                            ::pten::Types) {                                                \
    kernel->InputAt(0).AcceptStrides();                                                     \
  }

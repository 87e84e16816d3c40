// Kernels that hand their work to one of a backend's engines. A backend brings `Copy`, `Join` and
// `Pad` into namespace pten, where its context finds them.
#pragma once

#include <vector>

#include "pten/core/kernel_registry.h"
#include "pten/infermeta/elementwise.h"
#include "pten/infermeta/rearrange.h"
#include "pten/kernels/join_plan.h"
#include "pten/kernels/padding.h"

namespace pten {

template <class Context>
void AssignKernel(const Context& ctx, const DenseTensor& x, DenseTensor* out) {
  ctx.Alloc(out);
  Copy(ctx, x, *out);
}

template <class Context>
void StackKernel(const Context& ctx, const std::vector<const DenseTensor*>& x, int axis,
                 DenseTensor* out) {
  ctx.Alloc(out);
  if (out->numel() == 0) return;
  const JoinPlan plan(x, NormalizeAxis(axis, out->dims().size()), *out);
  if (plan.irregular.size() < plan.bands.size()) Join(ctx, plan, *out);
  for (const auto& [from, to] : plan.irregular) Copy(ctx, *from, to);
}

// The two differ only in the shape of the result.
template <class Context>
void ConcatKernel(const Context& ctx, const std::vector<const DenseTensor*>& x,
                  const IntArray& axis, DenseTensor* out) {
  StackKernel(ctx, x, static_cast<int>(axis[0]), out);
}

template <class Context>
void PadKernel(const Context& ctx, const DenseTensor& x, const IntArray& pad, PadMode mode,
               const Scalar& value, DataLayout data_format, bool pad_from_left_axis,
               DenseTensor* out) {
  const DDim none = DDim::Filled(x.dims().size(), 0);
  Padding padding = {none, none, mode, value};
  const int64_t* width = pad.begin();
  for (const int64_t axis : PaddedAxes(x.meta(), pad, data_format, pad_from_left_axis)) {
    padding.before[static_cast<int>(axis)] = *width++;
    padding.after[static_cast<int>(axis)] = *width++;
  }
  ctx.Alloc(out);
  Pad(ctx, x, padding, *out);
}

}  // namespace pten

#define PT_REGISTER_COPY_KERNELS(backend)                                                \
  PT_REGISTER_KERNEL_FOR_ALL_DTYPES(assign, backend, ALL_LAYOUT, ::pten::AssignKernel) { \
    kernel->AcceptStrides();                                                             \
  }                                                                                      \
  PT_REGISTER_KERNEL_FOR_ALL_DTYPES(pad, backend, ALL_LAYOUT, ::pten::PadKernel) {       \
    kernel->AcceptStrides();                                                             \
  }                                                                                      \
  PT_REGISTER_KERNEL_FOR_ALL_DTYPES(concat, backend, ALL_LAYOUT, ::pten::ConcatKernel) { \
    kernel->InputAt(0).AcceptStrides();                                                  \
  }                                                                                      \
  PT_REGISTER_KERNEL_FOR_ALL_DTYPES(stack, backend, ALL_LAYOUT, ::pten::StackKernel) {   \
    kernel->InputAt(0).AcceptStrides();                                                  \
  }

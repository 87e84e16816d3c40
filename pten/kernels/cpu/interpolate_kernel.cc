#include "pten/core/kernel_registry.h"
#include "pten/infermeta/resize.h"
#include "pten/kernels/cpu/engine/resize_nearest.h"

namespace pten::cpu {

template <class Context>
void InterpolateKernel(const Context& ctx, const DenseTensor& x, const InterpolateOptions& options,
                       DenseTensor* out) {
  ctx.Alloc(out);
  ResizeNearest(ctx, x, funcs::MakeNearestAxes(x.meta(), options, out->meta()), *out);
}

}  // namespace pten::cpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(interpolate, CPU, ALL_LAYOUT, pten::cpu::InterpolateKernel) {
  kernel->InputAt(0).AcceptStrides();
}

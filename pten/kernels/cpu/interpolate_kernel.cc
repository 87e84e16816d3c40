#include "pten/kernels/interpolate_kernel.h"

#include "pten/core/kernel_registry.h"
#include "pten/infermeta/resize.h"
#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/cpu/engine/resize/resize_nearest.h"
#include "pten/kernels/cpu/engine/resize/resize_separable.h"
#include "pten/kernels/cpu/engine/resize_bytes/resize_bytes.h"

namespace pten::cpu {

template <class Context>
void InterpolateKernel(const Context& ctx, const DenseTensor& x, const InterpolateOptions& options,
                       DenseTensor* out) {
  Interpolator<Context>{Copy, Packed, ResizeNearest, ResizeSeparable, ResizeBytes}.Run(
      ctx, x, options, out);
}

}  // namespace pten::cpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(interpolate, CPU, ALL_LAYOUT, pten::cpu::InterpolateKernel) {
  kernel->InputAt(0).AcceptStrides();
}

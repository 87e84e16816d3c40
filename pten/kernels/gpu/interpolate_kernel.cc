#include "pten/kernels/interpolate_kernel.h"

#include "pten/core/kernel_registry.h"
#include "pten/infermeta/resize.h"
#include "pten/kernels/gpu/engine/copy.h"
#include "pten/kernels/gpu/engine/resize/resize_nearest.h"
#include "pten/kernels/gpu/engine/resize/resize_separable.h"
#include "pten/kernels/gpu/engine/resize_bytes/resize_bytes.h"

namespace pten::gpu {

template <class Context>
void InterpolateKernel(const Context& ctx, const DenseTensor& x, const InterpolateOptions& options,
                       DenseTensor* out) {
  Interpolator<Context>{Copy, Packed, ResizeNearest, ResizeSeparable, ResizeBytes}.Run(
      ctx, x, options, out);
}

}  // namespace pten::gpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(interpolate, GPU, ALL_LAYOUT, pten::gpu::InterpolateKernel) {
  kernel->InputAt(0).AcceptStrides();
}

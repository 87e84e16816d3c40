#include "pten/kernels/upsampling_kernel.h"

#include "pten/core/kernel_registry.h"
#include "pten/kernels/gpu/engine/resize/resize_nearest.h"
#include "pten/kernels/gpu/engine/resize/resize_separable.h"
#include "pten/kernels/gpu/engine/resize/sum_repeated.h"
#include "pten/kernels/gpu/engine/resize/transposed_conv.h"

namespace pten::gpu {

template <class Context>
void UpsamplingKernel(const Context& ctx, const std::vector<const DenseTensor*>& inputs,
                      const IntArray& /*scale*/, InterpolateMode sample_type,
                      MultiInputMode multi_input_mode, DenseTensor* out) {
  Upsampler<Context>{ResizeNearest, SumRepeated, ResizeSeparable, UpsampleByWeight}.Run(
      ctx, inputs, sample_type, multi_input_mode, out);
}

}  // namespace pten::gpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(upsampling, GPU, ALL_LAYOUT, pten::gpu::UpsamplingKernel) {
  kernel->InputAt(0).AcceptStrides();
}

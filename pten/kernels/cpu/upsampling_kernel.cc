#include "pten/kernels/upsampling_kernel.h"

#include <algorithm>
#include <vector>

#include "pten/core/ceil_div.h"
#include "pten/core/kernel_registry.h"
#include "pten/infermeta/elementwise.h"
#include "pten/kernels/cpu/engine/resize/resize_nearest.h"
#include "pten/kernels/cpu/engine/resize/resize_separable.h"
#include "pten/kernels/cpu/engine/resize/transposed_conv.h"
#include "pten/kernels/lookup.h"
#include "pten/kernels/views.h"

namespace pten::cpu {
namespace {

using Inputs = std::vector<const DenseTensor*>;

// Sums are taken a block at a time, so that the terms meet in the cache and scratch stays small.
constexpr int64_t kBlockElements = 1 << 16;

// Adds from left to right. Halves are added in float32, and rounded once.
void SumBlock(const CPUContext& ctx, const std::vector<DenseTensor>& terms, DenseTensor out) {
  const DataType dtype = out.dtype();
  const bool widens = IsFloating(dtype) && SizeOf(dtype) < sizeof(float);
  const MetaTensor meta(widens ? DataType::FLOAT32 : dtype, out.dims());
  DenseTensor sum = widens ? DenseTensor(ctx.allocator(), meta) : out;
  const DenseTensor addend(ctx.allocator(), meta);
  for (const DenseTensor& term : terms) {
    DenseTensor x = term;
    if (widens) {
      x = DenseTensor(ctx.allocator(), MetaTensor(meta.dtype(), term.dims()));
      KernelFor<ops::cast>(ctx, dtype)(ctx, term, meta.dtype(), &x);
    }
    const bool is_first = &term == terms.data();
    ResizeNearest(ctx, x, RepeatingAxes(x, out), is_first ? sum : addend);
    if (!is_first) KernelFor<ops::add>(ctx, meta.dtype())(ctx, sum, addend, &sum);
  }
  if (widens) KernelFor<ops::cast>(ctx, meta.dtype())(ctx, sum, dtype, &out);
}

void SumRepeated(const CPUContext& ctx, const Inputs& inputs, const DenseTensor& out) {
  const int64_t batch = out.dims()[0];
  const int64_t channels = out.dims()[1];
  const int64_t planes = std::max<int64_t>(kBlockElements / (out.dims()[2] * out.dims()[3]), 1);
  const int64_t block_images = std::max<int64_t>(planes / channels, 1);
  const int64_t blocks_per_image = CeilDiv(channels, planes);
  const int64_t blocks = CeilDiv(batch, block_images) * blocks_per_image;
  ctx.ParallelFor(blocks, 1, [&](int64_t begin, int64_t end) {
    for (int64_t block = begin; block < end; ++block) {
      const auto part = [&](const DenseTensor& tensor) {
        return Narrow(Narrow(tensor, 0, block / blocks_per_image * block_images, block_images), 1,
                      block % blocks_per_image * planes, planes);
      };
      std::vector<DenseTensor> terms;
      terms.reserve(inputs.size());
      for (const DenseTensor* x : inputs) terms.push_back(part(*x));
      SumBlock(ctx, terms, part(out));
    }
  });
}

}  // namespace

template <class Context>
void UpsamplingKernel(const Context& ctx, const Inputs& inputs, const IntArray& /*scale*/,
                      InterpolateMode sample_type, MultiInputMode multi_input_mode,
                      DenseTensor* out) {
  Upsampler<Context>{ResizeNearest, SumRepeated, ResizeSeparable, UpsampleByWeight}.Run(
      ctx, inputs, sample_type, multi_input_mode, out);
}

}  // namespace pten::cpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(upsampling, CPU, ALL_LAYOUT, pten::cpu::UpsamplingKernel) {
  kernel->InputAt(0).AcceptStrides();
}

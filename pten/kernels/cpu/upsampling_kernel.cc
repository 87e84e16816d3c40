#include "pten/kernels/upsampling_kernel.h"

#include <algorithm>
#include <vector>

#include "pten/core/ceil_div.h"
#include "pten/core/kernel_registry.h"
#include "pten/infermeta/elementwise.h"
#include "pten/kernels/cpu/engine/resize/resize_nearest.h"
#include "pten/kernels/cpu/engine/resize/resize_separable.h"
#include "pten/kernels/cpu/engine/resize/transposed_conv.h"
#include "pten/kernels/cpu/engine/scratch_budget.h"
#include "pten/kernels/lookup.h"
#include "pten/kernels/views.h"

namespace pten::cpu {
namespace {

using Inputs = std::vector<const DenseTensor*>;

// Sums are taken a block at a time, so that the terms meet in the cache and scratch stays small.
constexpr int64_t kBlockElements = 1 << 15;
constexpr int64_t kMaxBlocksAtOnce = 16;

// The pixels of an input that cover a block of the result. Repeated, they have the shape `grown`,
// in which the block begins at `margin`.
struct Cover {
  DenseTensor pixels;
  DDim grown;
  DDim margin = {0, 0, 0, 0};
};

Cover CoverOf(const DenseTensor& x, const DDim& out_dims, const BoxGrid::Cell& block) {
  auto [first, dims] = block;
  Cover cover = {.pixels = {}, .grown = dims};
  for (const int axis : {2, 3}) {
    const int64_t factor = out_dims[axis] / x.dims()[axis];
    const int64_t repeats = std::min(factor, dims[axis]);
    cover.margin[axis] = repeats - std::min(factor - first[axis] % factor, repeats);
    first[axis] /= factor;
    dims[axis] = CeilDiv(cover.margin[axis] + dims[axis], repeats);
    cover.grown[axis] = dims[axis] * repeats;
  }
  cover.pixels = Box(x, first, dims);
  return cover;
}

// Adds from left to right. Halves are added in float32, and rounded once.
void SumBlock(const CPUContext& ctx, const Inputs& inputs, const DenseTensor& out,
              const BoxGrid::Cell& block) {
  const bool widens = IsFloating(out.dtype()) && SizeOf(out.dtype()) < sizeof(float);
  const DataType dtype = widens ? DataType::FLOAT32 : out.dtype();
  DenseTensor target = Box(out, block.first, block.dims);
  target.Resize(block.dims);
  DenseTensor sum;
  for (const DenseTensor* const& x : inputs) {
    auto [pixels, grown, margin] = CoverOf(*x, out.dims(), block);
    if (widens) {
      DenseTensor widened(ctx.allocator(), {dtype, pixels.dims()});
      KernelFor<ops::cast>(ctx, out.dtype())(ctx, pixels, dtype, &widened);
      pixels = widened;
    }
    const DenseTensor repeated(ctx.allocator(), {dtype, grown});
    ResizeNearest(ctx, pixels, RepeatingAxes(pixels, repeated), repeated);
    const DenseTensor term = Box(repeated, margin, block.dims);
    if (&x == inputs.data()) {
      sum = term;
    } else {
      DenseTensor next = widens ? sum : target;
      KernelFor<ops::add>(ctx, dtype)(ctx, sum, term, &next);
      sum = next;
    }
  }
  if (widens) KernelFor<ops::cast>(ctx, dtype)(ctx, sum, out.dtype(), &target);
}

void SumRepeated(const CPUContext& ctx, const Inputs& inputs, const DenseTensor& out) {
  const BoxGrid blocks(out.dims(), InnermostBox(out.dims(), kBlockElements));
  const int64_t grain = GrainForAtMost(ctx, kMaxBlocksAtOnce, blocks.size());
  ctx.ParallelFor(blocks.size(), grain, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) SumBlock(ctx, inputs, out, blocks[i]);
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

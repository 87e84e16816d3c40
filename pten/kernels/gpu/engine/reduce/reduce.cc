#include "pten/kernels/gpu/engine/reduce/reduce.h"

#include "pten/kernels/gpu/engine/copy.h"
#include "pten/kernels/gpu/engine/reduce/reduce_plan.h"
#include "pten/kernels/reduction.h"

namespace pten::gpu {
namespace {

// The terms have the dtype `from`, and are cast to `as`. The output has the dtype `to`.
void RunPasses(const GPUContext& ctx, ReduceKernelFinder find_kernels, const Reduction& reduction,
               DataType from, DataType as, DataType to, int64_t divisor) {
  const ReduceKernels kernels = find_kernels(from, as);
  const ReducePlan plan(reduction, from, kernels);
  if (plan.partials() == 0) return plan.Finish(ctx, to, divisor);
  const DataType total = ComputeDataType(to);
  const DenseTensor partials(ctx.allocator(), MetaTensor(total, {plan.partials()}));
  RunPasses(ctx, find_kernels, plan.Shorten(ctx, partials), total, total, to, divisor);
}

// A pass in which no output has a term.
void FillWithIdentity(const GPUContext& ctx, const ReduceKernels& kernels, const DenseTensor& out,
                      int64_t divisor) {
  ReducePass pass;
  pass.input = pass.output = out.unchecked_data();
  pass.input_dtype = pass.output_dtype = out.dtype();
  pass.divisor = divisor;
  pass.flip = kernels.flip;
  pass.threads.groups = kMaxReduceThreads;
  pass.outputs.Append(out.numel(), {ElementSize(out.dtype())});
  kernels.elements(ctx, pass);
}

}  // namespace

void Reduce(const GPUContext& ctx, ReduceKernelFinder find_kernels, const DenseTensor& x,
            AxisSet axes, const DenseTensor& out, int64_t divisor) {
  if (out.numel() == 0) return;
  const DataType to = out.dtype();
  if (x.numel() == 0) return FillWithIdentity(ctx, find_kernels(to, to), out, divisor);
  ReduceDistinct(
      ctx.allocator(), x, axes, out,
      [&](const Reduction& reduction) {
        RunPasses(ctx, find_kernels, reduction, x.dtype(), to, to, divisor);
      },
      [&](const DenseTensor& distinct, const DenseTensor& all) { Copy(ctx, distinct, all); });
}

}  // namespace pten::gpu

#include "pten/kernels/gpu/engine/reduce/reduce.h"

#include "pten/kernels/gpu/engine/copy.h"
#include "pten/kernels/gpu/engine/reduce/reduce_plan.h"
#include "pten/kernels/reduction.h"

namespace pten::gpu {
namespace {

// The terms have the dtype `from`, and are cast to `as`. The output has the dtype `to`.
void RunPasses(const GPUContext& ctx, ReduceKernelFinder find_kernels, const Reduction& reduction,
               DataType from, DataType as, DataType to) {
  const ReduceKernels kernels = find_kernels(from, as);
  const ReducePlan plan(reduction, from, kernels);
  if (plan.partials() == 0) return plan.Finish(ctx, to);
  const DataType total = ComputeDataType(to);
  const DenseTensor partials(ctx.allocator(), MetaTensor(total, {plan.partials()}));
  RunPasses(ctx, find_kernels, plan.Shorten(ctx, partials), total, total, to);
}

// A pass in which no output has a term.
void FillWithIdentity(const GPUContext& ctx, const ReduceKernels& kernels, const DenseTensor& out) {
  ReducePass pass;
  pass.input = pass.output = out.unchecked_data();
  pass.input_dtype = pass.output_dtype = out.dtype();
  pass.threads.groups = kMaxReduceThreads;
  pass.outputs.Append(out.numel(), {ElementSize(out.dtype())});
  kernels.elements(ctx, pass);
}

}  // namespace

void Reduce(const GPUContext& ctx, ReduceKernelFinder find_kernels, const DenseTensor& x,
            AxisSet axes, const DenseTensor& out) {
  if (out.numel() == 0) return;
  const DataType to = out.dtype();
  if (x.numel() == 0) return FillWithIdentity(ctx, find_kernels(to, to), out);
  ReduceDistinct(
      ctx.allocator(), x, axes, out,
      [&](const Reduction& reduction) {
        RunPasses(ctx, find_kernels, reduction, x.dtype(), to, to);
      },
      [&](const DenseTensor& distinct, const DenseTensor& all) { Copy(ctx, distinct, all); });
}

}  // namespace pten::gpu

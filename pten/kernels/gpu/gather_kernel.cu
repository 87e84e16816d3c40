#include "pten/core/kernel_registry.h"
#include "pten/infermeta/indexing.h"
#include "pten/kernels/gpu/engine/copy.h"
#include "pten/kernels/gpu/engine/gather/gather.h"
#include "pten/kernels/gpu/engine/gather/gather_direct.h"
#include "pten/kernels/gpu/engine/gather/gather_staged.h"

namespace pten::gpu {
namespace {

// Whether the indices would fetch much of x, in crumbs. A broadcast is left alone, since its copy
// could be far larger than it is.
bool RepaysPacking(const DenseTensor& x, const GatherView& view, const DenseTensor& out) {
  return !x.is_contiguous() && view.run_bytes < kSectorBytes && x.numel() / 4 <= out.numel() &&
         x.numel() <= view.Span() * view.unit / ElementSize(x.dtype());
}

}  // namespace

void Gather(const GPUContext& ctx, const DenseTensor& x, int axis, const Indices& indices,
            const DenseTensor& out) {
  const GatherView view(x, axis, out.data());
  if (RepaysPacking(x, view, out)) {
    Gather(ctx, Packed(ctx, x), axis, indices, out);
  } else if (x.is_contiguous() && GatherBands::Suit(view, indices)) {
    GatherStaged(ctx, view, indices, out);
  } else {
    GatherDirect(ctx, view, indices, out);
  }
}

template <class Context>
void GatherKernel(const Context& ctx, const DenseTensor& x, const DenseTensor& index,
                  const IntArray& axis, DenseTensor* out) {
  const int along = NormalizeAxis(axis[0], x.dims().size());
  ctx.Alloc(out);
  WithCheckedIndices(ctx, index, x.dims(), along, [&](const Indices& indices) {
    // Only a bad index gives an empty x a result that is not.
    if (out->numel() != 0 && x.numel() != 0) Gather(ctx, x, along, indices, *out);
  });
}

template <class Context>
void IndexSelectKernel(const Context& ctx, const DenseTensor& x, const DenseTensor& index, int axis,
                       DenseTensor* out) {
  GatherKernel(ctx, x, index, axis, out);
}

}  // namespace pten::gpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(gather, GPU, ALL_LAYOUT, pten::gpu::GatherKernel) {
  kernel->InputAt(0).AcceptStrides();
  kernel->InputAt(1).SetBackend(pten::Backend::UNDEFINED);
}
PT_REGISTER_KERNEL_FOR_ALL_DTYPES(index_select, GPU, ALL_LAYOUT, pten::gpu::IndexSelectKernel) {
  kernel->InputAt(0).AcceptStrides();
  kernel->InputAt(1).SetBackend(pten::Backend::UNDEFINED);
}

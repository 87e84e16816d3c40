#include "pten/core/kernel_registry.h"
#include "pten/infermeta/elementwise.h"
#include "pten/infermeta/repeat.h"
#include "pten/kernels/gpu/engine/copy.h"
#include "pten/kernels/gpu/engine/walk/walk.h"

namespace pten::gpu {

template <class Context>
void AssignKernel(const Context& ctx, const DenseTensor& x, DenseTensor* out) {
  ctx.Alloc(out);
  Copy(ctx, x, *out);
}

template <class Context>
void TileKernel(const Context& ctx, const DenseTensor& x, const IntArray& /*repeat_times*/,
                DenseTensor* out) {
  ctx.Alloc(out);
  if (out->numel() == 0) return;
  Copy(ctx, Walk({out->unchecked_data(), x.unchecked_data()}, TileAxes(x, *out)), x.dtype());
}

}  // namespace pten::gpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(assign, GPU, ALL_LAYOUT, pten::gpu::AssignKernel) {
  kernel->AcceptStrides();
}
PT_REGISTER_KERNEL_FOR_ALL_DTYPES(tile, GPU, ALL_LAYOUT, pten::gpu::TileKernel) {
  kernel->AcceptStrides();
}

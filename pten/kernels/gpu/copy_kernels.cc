#include "pten/kernels/copy_kernels.h"

#include "pten/infermeta/repeat.h"
#include "pten/kernels/gpu/engine/copy.h"
#include "pten/kernels/gpu/engine/join.h"
#include "pten/kernels/gpu/engine/walk/walk.h"

namespace pten {

// NOLINTBEGIN(misc-unused-using-decls): argument-dependent lookup uses them.
using gpu::Copy;
using gpu::Join;
// NOLINTEND(misc-unused-using-decls)

inline void Pad(const GPUContext& ctx, const DenseTensor& x, const Padding& padding,
                const DenseTensor& out) {
  PadByCopies(ctx, x, padding, out);
}

namespace gpu {

template <class Context>
void TileKernel(const Context& ctx, const DenseTensor& x, const IntArray& /*repeat_times*/,
                DenseTensor* out) {
  ctx.Alloc(out);
  if (out->numel() == 0) return;
  Copy(ctx, Walk({out->unchecked_data(), x.unchecked_data()}, TileAxes(x, *out)), x.dtype());
}

}  // namespace gpu
}  // namespace pten

PT_REGISTER_COPY_KERNELS(GPU)
PT_REGISTER_KERNEL_FOR_ALL_DTYPES(tile, GPU, ALL_LAYOUT, pten::gpu::TileKernel) {
  kernel->AcceptStrides();
}

#include <utility>

#include "pten/core/kernel_registry.h"
#include "pten/infermeta/repeat.h"
#include "pten/kernels/cpu/engine/copy.h"

namespace pten::cpu {

// One broadcast copy. Each axis of `out` is two: which repeat, and the place within it. The first
// has stride 0 in `x`.
template <class Context>
void TileKernel(const Context& ctx, const DenseTensor& x, const IntArray& /*repeat_times*/,
                DenseTensor* out) {
  ctx.Alloc(out);
  if (out->numel() == 0) return;
  const int64_t element_size = ElementSize(x.dtype());
  TileGrid::Axes axes;
  for (int axis = out->meta().rank() - 1, own = x.meta().rank() - 1; axis >= 0; --axis, --own) {
    if (out->dims()[axis] == 1) continue;
    const int64_t size = own >= 0 ? x.dims()[own] : 1;
    const int64_t repeats = out->dims()[axis] / size;
    const int64_t stride = out->strides()[axis] * element_size;
    if (size > 1) axes.push_back({size, {stride, x.strides()[own] * element_size}});
    if (repeats > 1) axes.push_back({repeats, {size * stride, 0}});
  }
  Copy(ctx, x, *out, std::move(axes));
}

}  // namespace pten::cpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(tile, CPU, ALL_LAYOUT, pten::cpu::TileKernel) {
  kernel->AcceptStrides();
}

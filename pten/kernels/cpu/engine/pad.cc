#include "pten/kernels/cpu/engine/pad.h"

#include <algorithm>

#include "pten/kernels/cpu/engine/tiles.h"
#include "pten/kernels/views.h"

namespace pten::cpu {
namespace {

// With its source, it fits in the L2 cache.
constexpr int64_t kBlockBytes = 192 << 10;

bool Crops(const Padding& padding) {
  const auto is_negative = [](int64_t margin) { return margin < 0; };
  return std::ranges::any_of(padding.before, is_negative) ||
         std::ranges::any_of(padding.after, is_negative);
}

// Blocks of such an input would each read all of its cache lines.
bool IsTransposed(const DenseTensor& x, const DenseTensor& interior) {
  WalkAxes axes = BroadcastAxes({{&interior, &x}});
  axes.Merge();
  return axes.Tightest(1) != 0;
}

}  // namespace

void Pad(const CPUContext& ctx, const DenseTensor& x, const Padding& padding,
         const DenseTensor& out) {
  const int64_t capacity = kBlockBytes / ElementSize(x.dtype());
  if (out.numel() <= capacity || x.numel() == 0 || Crops(padding) ||
      IsTransposed(x, Interior(out, padding))) {
    return PadByCopies(ctx, x, padding, out);
  }

  // A block has the whole of the axes after `cut`, and pads those. The rest are padded at the end.
  Padding outer = padding;
  DDim block = x.dims();
  int cut = x.dims().size() - 1;
  int64_t slice = 1;
  for (; slice * out.dims()[cut] <= capacity; slice *= out.dims()[cut--]) outer.Clear(cut);
  if (outer.before == padding.before && outer.after == padding.after) {
    return PadByCopies(ctx, x, padding, out);
  }
  Padding inner = padding;
  for (int axis = 0; axis <= cut; ++axis) {
    inner.Clear(axis);
    block[axis] = axis < cut ? 1 : CeilDiv(block[cut], CeilDiv(block[cut], capacity / slice));
  }

  const DenseTensor body = Interior(out, outer);
  const BoxGrid grid(x.dims(), block);
  ctx.ParallelFor(grid.size(), 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const auto [first, dims] = grid[i];
      DDim padded = body.dims();
      std::copy_n(dims.begin(), cut + 1, padded.begin());
      PadByCopies(ctx, Box(x, first, dims), inner, Box(body, first, padded));
    }
  });
  FillMargins(ctx, outer, out);
}

}  // namespace pten::cpu

#include "pten/kernels/cpu/engine/copy.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/copy-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {
namespace {

int64_t TileCapacity(DataType dtype) { return kTileBytes / ElementSize(dtype); }

void CopyTiles(const CPUContext& ctx, const TileGrid& grid, DataType dtype) {
  const PatchCopier copy = PatchCopierFor(ctx.simd_target(), SizeOf(dtype));
  ctx.ParallelFor(grid.size(), grid.grain(), [&](int64_t begin, int64_t end) {
    grid.ForEach(begin, end,
                 [&](const Tile& tile) { copy(tile.operands[1], tile.operands[0], tile.extent); });
  });
}

}  // namespace

PatchCopier PatchCopierFor(SimdTarget target, size_t element_size) {
  switch (element_size) {
    case 1:
      return PT_FOR_TARGET(target, CopyPatch<1>);
    case 2:
      return PT_FOR_TARGET(target, CopyPatch<2>);
    case 4:
      return PT_FOR_TARGET(target, CopyPatch<4>);
    case 8:
      return PT_FOR_TARGET(target, CopyPatch<8>);
    default:
      return PT_FOR_TARGET(target, CopyPatch<16>);
  }
}

void Copy(const CPUContext& ctx, const DenseTensor& from, const DenseTensor& to) {
  if (to.numel() == 0) return;
  const DenseTensor* const operands[] = {&to, &from};
  CopyTiles(ctx, TileGrid(operands, TileCapacity(to.dtype())), to.dtype());
}

void Copy(const CPUContext& ctx, const DenseTensor& from, const DenseTensor& to,
          const WalkAxes& axes) {
  const DenseTensor* const operands[] = {&to, &from};
  CopyTiles(ctx, TileGrid(operands, axes, TileCapacity(to.dtype())), to.dtype());
}

}  // namespace pten::cpu

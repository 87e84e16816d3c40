#include <cstring>

#include "pten/core/kernel_registry.h"
#include "pten/infermeta/indexing.h"
#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/cpu/engine/indices.h"
#include "pten/kernels/index_views.h"
#include "pten/kernels/views.h"

namespace pten::cpu {
namespace {

// The tile's operands are the result, the start of each element's line in arr, and the indices.
using TakeLoop = void (*)(const Tile& tile, int64_t axis_size, int64_t axis_stride);

template <int64_t kSize, class Index>
void TakeTile(const Tile& tile, int64_t axis_size, int64_t axis_stride) {
  const Patch out = tile.operands[0];
  const Patch arr = tile.operands[1];
  const Patch indices = tile.operands[2];
  const auto [rows, cols] = tile.extent;
  const auto source = [&](int64_t row, int64_t col) {
    const Index index = *reinterpret_cast<const Index*>(indices.at(row, col));
    return arr.at(row, col) + funcs::WrapIndex(index, axis_size) * axis_stride;
  };
  if (indices.col_stride == 0 && out.col_stride == kSize && arr.col_stride == kSize) {
    for (int64_t row = 0; row < rows; ++row) std::memcpy(out.at(row), source(row, 0), cols * kSize);
    return;
  }
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t col = 0; col < cols; ++col) std::memcpy(out.at(row, col), source(row, col), kSize);
  }
}

template <class Index>
TakeLoop TakeLoopFor(int64_t element_size) {
  if (element_size == 1) return TakeTile<1, Index>;
  if (element_size == 2) return TakeTile<2, Index>;
  if (element_size == 4) return TakeTile<4, Index>;
  return element_size == 8 ? TakeTile<8, Index> : TakeTile<16, Index>;
}

}  // namespace

template <class Context>
void TakeAlongAxisKernel(const Context& ctx, const DenseTensor& arr, const DenseTensor& indices,
                         int axis, bool /*broadcast*/, DenseTensor* out) {
  const int along = NormalizeAxis(axis, arr.dims().size());
  const DenseTensor distinct = DistinctIndices(ctx, indices, along);
  const Indices checked(ctx, distinct, arr.dims(), along);
  ctx.Alloc(out);
  if (out->numel() == 0) return;
  const int64_t size = ElementSize(arr.dtype());
  const TakeLoop take =
      indices.dtype() == DataType::INT64 ? TakeLoopFor<int64_t>(size) : TakeLoopFor<int32_t>(size);
  const TileGrid grid({{out, &arr, &distinct}},
                      TakeAxes(arr.meta(), distinct.meta(), along, out->meta()), kTileBytes / size);
  // An element that is fetched from anywhere costs as much as several that are not.
  ctx.ParallelFor(grid.size(), CeilDiv(grid.grain(), 4), [&](int64_t begin, int64_t end) {
    grid.ForEach(begin, end, [&](const Tile& tile) {
      take(tile, checked.axis_size(), ByteStride(arr, along));
    });
  });
}

}  // namespace pten::cpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(take_along_axis, CPU, ALL_LAYOUT,
                                  pten::cpu::TakeAlongAxisKernel) {
  pten::AcceptIndexedOperands(kernel);
}

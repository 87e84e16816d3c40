#include <algorithm>
#include <atomic>
#include <cstring>

#include "pten/core/kernel_registry.h"
#include "pten/infermeta/indexing.h"
#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/cpu/engine/indices.h"
#include "pten/kernels/cpu/engine/prefetch.h"
#include "pten/kernels/index_views.h"
#include "pten/kernels/views.h"

namespace pten::cpu {
namespace {

// The tile's operands are the result, the start of each element's line in arr, and the indices.
// Returns false at an index that is out of range.
using TakeLoop = bool (*)(const Tile& tile, int64_t axis_size, int64_t axis_stride);

// From one contiguous line, by adjacent indices.
template <int64_t kSize, class Index>
bool TakeFromLine(const std::byte* line, int64_t axis_size, const Index* indices, int64_t count,
                  std::byte* out) {
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) {
    int64_t index = indices[i];
    if (!WrapIfFits(&index, axis_size)) return false;
    std::memcpy(out + i * kSize, line + index * kSize, kSize);
  }
  return true;
}

template <int64_t kSize, class Index>
bool TakeTile(const Tile& tile, int64_t axis_size, int64_t axis_stride) {
  const auto [out, arr, indices, unused] = tile.operands;
  const auto [rows, cols] = tile.extent;
  const bool rows_are_runs =
      out.col_stride == kSize && arr.col_stride == kSize && indices.col_stride == 0;
  const bool rows_are_lines = out.col_stride == kSize && arr.col_stride == 0 &&
                              indices.col_stride == sizeof(Index) && axis_stride == kSize;
  // A line is read in no order that the hardware could follow. If most of it is, ask for the next.
  const int64_t line_bytes = axis_size * kSize;
  const int64_t prefetched =
      line_bytes <= std::min(cols * kCacheLine / 2, kTileBytes / 4) ? line_bytes : 0;
  for (int64_t row = 0; row < rows; ++row) {
    if (rows_are_lines) {
      Prefetch(arr.at(row), arr.row_stride, prefetched);
      const auto* list = reinterpret_cast<const Index*>(indices.at(row));
      if (!TakeFromLine<kSize>(arr.at(row), axis_size, list, cols, out.at(row))) return false;
      continue;
    }
    for (int64_t col = 0; col < cols; ++col) {
      int64_t index = *reinterpret_cast<const Index*>(indices.at(row, col));
      if (!WrapIfFits(&index, axis_size)) return false;
      const std::byte* from = arr.at(row, col) + index * axis_stride;
      if (rows_are_runs) {
        std::memcpy(out.at(row), from, cols * kSize);
        break;
      }
      std::memcpy(out.at(row, col), from, kSize);
    }
  }
  return true;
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
  // Nobody sees a new result after an error, so its indices are checked only as they are used.
  const bool is_empty = out->numel() == 0 || arr.numel() == 0;
  if (out->has_allocation() || is_empty) CheckIndices(ctx, distinct, arr.dims(), along);
  ctx.Alloc(out);
  if (is_empty) return;

  const int64_t size = ElementSize(arr.dtype());
  const TakeLoop take =
      indices.dtype() == DataType::INT64 ? TakeLoopFor<int64_t>(size) : TakeLoopFor<int32_t>(size);
  const TileGrid grid({{out, &arr, &distinct}},
                      TakeAxes(arr.meta(), distinct.meta(), along, out->meta()), kTileBytes / size);
  std::atomic<bool> all_fit = true;
  // An element that is fetched from anywhere costs as much as several that are not.
  ctx.ParallelFor(grid.size(), CeilDiv(grid.grain(), 4), [&](int64_t begin, int64_t end) {
    grid.ForEach(begin, end, [&](const Tile& tile) {
      if (!take(tile, arr.dims()[along], ByteStride(arr, along))) all_fit = false;
    });
  });
  if (!all_fit) CheckIndices(ctx, distinct, arr.dims(), along);
}

}  // namespace pten::cpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(take_along_axis, CPU, ALL_LAYOUT,
                                  pten::cpu::TakeAlongAxisKernel) {
  pten::AcceptIndexedOperands(kernel);
}

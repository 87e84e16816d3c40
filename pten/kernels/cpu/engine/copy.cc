#include "pten/kernels/cpu/engine/copy.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "pten/kernels/cpu/engine/streaming.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/copy-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {
namespace {

bool HasPatchCopier(int64_t size) {
  return size <= 16 && std::has_single_bit(static_cast<size_t>(size));
}

// A PatchCopier for elements of any size.
class TileCopier {
 public:
  TileCopier(SimdTarget target, int64_t size)
      : copy_patch_(HasPatchCopier(size) ? PatchCopierFor(target, static_cast<size_t>(size))
                                         : nullptr),
        copy_runs_(PT_FOR_TARGET(target, CopyRuns)),
        size_(size) {}

  void operator()(Patch from, Patch to, Extent extent) const {
    copy_patch_ != nullptr ? copy_patch_(from, to, extent) : copy_runs_(from, to, extent, size_);
  }

 private:
  PatchCopier copy_patch_;
  void (*copy_runs_)(Patch from, Patch to, Extent extent, int64_t bytes);
  int64_t size_;
};

// A source whose rows are not ready to stream is packed in a buffer, where a repeat finds it again.
void StreamTiles(SimdTarget target, int64_t size, const TileGrid& grid, int64_t begin,
                 int64_t end) {
  const TileCopier copy(target, size);
  const Streamer streamer(target);
  alignas(kCacheLine) std::byte buffer[kTileBytes];
  Patch buffered;
  Extent buffered_extent;
  grid.ForEach(begin, end, [&](const Tile& tile) {
    const Patch to = tile.operands[0];
    Patch from = tile.operands[1];
    const Extent extent = tile.extent;
    const int64_t row_bytes = extent.cols * size;
    const int64_t rows_in_run = to.row_stride == row_bytes ? extent.rows : 1;
    if (to.col_stride != size || !Streamer::Suits(to.data, rows_in_run * row_bytes)) {
      return copy(from, to, extent);
    }
    if (from.col_stride != size || !Streamer::Suits(to.data, row_bytes)) {
      const Patch packed = {buffer, row_bytes, size};
      if (from != buffered || extent != buffered_extent) copy(from, packed, extent);
      buffered = std::exchange(from, packed);
      buffered_extent = extent;
    }
    const int64_t step = from.row_stride == row_bytes ? rows_in_run : 1;
    for (int64_t row = 0; row < extent.rows; row += step) {
      streamer.Copy(from.at(row), to.at(row), step * row_bytes);
    }
  });
}

// Fills a long packed run with x86's string store, which writes whole cache lines without reading
// them first and yet leaves them in the cache. Returns false, having done nothing, for other walks.
bool FillByStringStore([[maybe_unused]] const CPUContext& ctx,
                       [[maybe_unused]] const DenseTensor& from,
                       [[maybe_unused]] const DenseTensor& to,
                       [[maybe_unused]] const WalkAxes& axes) {
#if HWY_ARCH_X86_64
  constexpr int64_t kWord = sizeof(uint64_t);
  const int64_t size = ElementSize(to.dtype());
  const int64_t bytes = axes[0].size * size;
  const bool is_fill = axes.size() == 1 && axes[0].strides[0] == size && axes[0].strides[1] == 0;
  if (!is_fill || size > kWord || bytes < 2 * kGrainBytes) return false;

  std::byte line[kCacheLine];
  for (int64_t i = 0; i < kCacheLine; ++i) line[i] = from.unchecked_data()[i & (size - 1)];
  std::byte* const first = to.unchecked_data();
  std::ranges::copy(line, first);
  std::ranges::copy(line, first + bytes - kCacheLine);

  const int64_t head = BytesToCacheLine(first);
  uint64_t word = 0;
  std::memcpy(&word, line + head % kWord, kWord);
  ctx.ParallelFor((bytes - head) / kWord, kGrainBytes / kWord, [&](int64_t begin, int64_t end) {
    std::byte* target = first + head + begin * kWord;
    int64_t count = end - begin;
    asm volatile("rep stosq" : "+D"(target), "+c"(count) : "a"(word) : "memory");
  });
  return true;
#else
  return false;
#endif
}

// If the innermost axis is short and packed, removes it, so that its elements move as one and a
// tile reaches an axis further. Returns the size of what moves as one.
int64_t FoldInnermostAxis(int64_t element_size, WalkAxes* axes) {
  constexpr int64_t kLongestRun = 256;
  constexpr int64_t kFewRuns = 64;
  const WalkAxis inner = (*axes)[0];
  const int64_t bytes = inner.size * element_size;
  if (inner.strides[0] != element_size || inner.strides[1] != element_size) return element_size;
  const bool tiles_are_small =
      axes->size() > 2 && bytes <= kLongestRun && (*axes)[1].size < kFewRuns;
  if (!HasPatchCopier(bytes) && !tiles_are_small) return element_size;
  axes->begin()->size = 1;
  axes->Merge();
  return bytes;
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
  // Planning a walk would take longer than this.
  const int64_t bytes = to.numel() * ElementSize(to.dtype());
  if (bytes <= kTileBytes && from.numel() == to.numel() && from.is_contiguous() &&
      to.is_contiguous()) {
    std::memmove(to.unchecked_data(), from.unchecked_data(), static_cast<size_t>(bytes));
    return;
  }
  Copy(ctx, from, to, BroadcastAxes({{&to, &from}}));
}

void Copy(const CPUContext& ctx, const DenseTensor& from, const DenseTensor& to,
          const WalkAxes& axes) {
  const DenseTensor* const operands[] = {&to, &from};
  const int64_t element_size = ElementSize(to.dtype());
  WalkAxes folded = axes;
  folded.Merge();
  if (FillByStringStore(ctx, from, to, folded)) return;
  const int64_t size = FoldInnermostAxis(element_size, &folded);
  // A transposition waits for its scattered loads, and gains nothing from streaming.
  const bool transposes = folded.Tightest(1) != 0;
  const bool streams = !transposes && IsWorthStreaming(ctx, to, {{&from}});
  const bool has_long_rows = !transposes && folded[0].size * size >= kCacheLine;
  const int64_t tile_bytes = has_long_rows && !streams ? kDirectTileBytes : kTileBytes;
  const TileGrid grid(operands, folded, tile_bytes / size);
  const TileCopier copy(ctx.simd_target(), size);
  ctx.ParallelFor(grid.size(), CeilDiv(grid.grain() * element_size, size),
                  [&](int64_t begin, int64_t end) {
                    if (streams) return StreamTiles(ctx.simd_target(), size, grid, begin, end);
                    grid.ForEach(begin, end, [&](const Tile& tile) {
                      copy(tile.operands[1], tile.operands[0], tile.extent);
                    });
                  });
}

}  // namespace pten::cpu

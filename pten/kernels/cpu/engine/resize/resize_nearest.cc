// Two tables say where the output comes from: one for the units of a row, which RowGather turns
// into shuffles, and one for the rows of a plane. Both are made once and serve every plane. An
// output that would need long tables is cut into tiles, each with its own.
#include "pten/kernels/cpu/engine/resize/resize_nearest.h"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <utility>

#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/cpu/engine/footprint.h"
#include "pten/kernels/cpu/engine/outer_grain.h"
#include "pten/kernels/cpu/engine/row_gather.h"
#include "pten/kernels/cpu/engine/streaming.h"
#include "pten/kernels/nearest_geometry.h"
#include "pten/kernels/scratch.h"

namespace pten::cpu {
namespace {

using Axis = NearestGeometry::Axis;

// These bound the tables, of which each thread may have its own.
constexpr int64_t kMaxTileUnits = 4096;
constexpr int64_t kMaxTileRows = 4096;
constexpr int64_t kMaxShuffledBytes = 32 << 10;
constexpr int64_t kMaxRowBytes = 1 << 20;

// Small planes are listed together, up to this many rows, to share the cost of a call.
constexpr int64_t kGroupRows = 512;

// Some consecutive indices of an axis of the output.
struct Range {
  int64_t first;
  int64_t count;
};

// Cuts an axis into nearly equal ranges.
struct Cut {
  Cut(int64_t axis_size, int64_t most)
      : size(axis_size),
        step(size <= most ? size : CeilDiv(size, CeilDiv(size, most))),
        parts(size <= most ? 1 : CeilDiv(size, step)) {}

  Range operator[](int64_t part) const { return {part * step, std::min(step, size - part * step)}; }

  int64_t size;
  int64_t step;
  int64_t parts;
};

// The offsets in the input of a box of the output, which grows an axis at a time, innermost first.
class OffsetTable {
 public:
  OffsetTable(const CPUContext& ctx, int64_t capacity) : table_(ctx, capacity) { table_[0] = 0; }

  Offsets offsets() const { return table_; }
  int64_t highest() const { return highest_; }

  // Lays the table down once for each index of `range`, moved by that index's offset.
  void Extend(const Axis& axis, Range range) {
    int64_t* const table = table_.data();
    const int64_t inner = size_;
    const int64_t stride = axis.stride;
    const int64_t origin = axis.OffsetOf(range.first);
    for (int64_t i = 0; i < inner; ++i) table[i] += origin;

    const int64_t start = table[0];
    int64_t* next = table + inner;
    int64_t highest_shift = 0;
    axis.source.ForEach(range.first + 1, range.first + range.count, [&](int64_t source) {
      const int64_t shift = source * stride - origin;
      highest_shift = std::max(highest_shift, shift);
      *next++ = start + shift;
      for (int64_t i = 1; i < inner; ++i) *next++ = table[i] + shift;
    });
    highest_ += origin + highest_shift;
    size_ *= range.count;
  }

 private:
  Scratch<int64_t> table_;
  int64_t size_ = 1;
  int64_t highest_ = 0;
};

// Where it can, makes the batch a part of the planes, so that small images are listed together.
NearestGeometry WithImagesAsPlanes(NearestGeometry g) {
  const bool images_adjoin = g.out_batch_stride == g.rows_per_batch() * g.row_units() * g.unit;
  if (images_adjoin && (g.plane.size == 1 || g.batch.stride == g.plane.size * g.plane.stride)) {
    if (g.plane.size == 1) g.plane.stride = g.batch.stride;
    g.plane.size *= std::exchange(g.batch.size, 1);
  }
  return g;
}

class Resizer {
 public:
  Resizer(const CPUContext& ctx, const DenseTensor& x, const NearestGeometry& geometry,
          const DenseTensor& out)
      : ctx_(ctx),
        g_(WithImagesAsPlanes(geometry)),
        input_(x.unchecked_data()),
        input_end_(std::to_address(BytesOf(x).end())),
        output_(out.unchecked_data()),
        may_stream_(out.numel() >= x.numel() && IsWorthStreaming(ctx, out, {{&x}})),
        row_bytes_(g_.row_units() * g_.unit),
        channels_(g_.channel.size, MostUnits()),
        widths_(g_.width.size, std::max<int64_t>(MostUnits() / g_.channel.size, 1)),
        heights_(g_.height.size, kMaxTileRows),
        depths_(g_.depth.size, std::max<int64_t>(kMaxTileRows / g_.height.size, 1)),
        groups_(g_.plane.size, std::max<int64_t>(kGroupRows / g_.height.size / g_.depth.size, 1)) {}

  void Run() const {
    const int64_t tiles = channels_.parts * widths_.parts * heights_.parts * depths_.parts;
    const int64_t tile_bytes = g_.batch.size * g_.rows_per_batch() * row_bytes_ / tiles;
    // Threads share out the tiles if there are enough, and else the rows of each.
    const int64_t grain = tiles == 1 ? 1 : OuterGrain(ctx_, tiles, tile_bytes);
    ctx_.ParallelFor(tiles, grain, [&](int64_t begin, int64_t end) {
      for (int64_t tile = begin; tile < end; ++tile) {
        int64_t rest = tile;
        const auto next = [&](const Cut& cut) {
          return cut[std::exchange(rest, rest / cut.parts) % cut.parts];
        };
        RunTile({next(channels_), next(widths_), next(heights_), next(depths_)});
      }
    });
  }

 private:
  // It spans all the planes. If it has several indices of one axis, it has all of the axis before,
  // so its units are adjacent in the output, and so are its rows.
  struct Tile {
    Range channel, width, height, depth;
  };

  int64_t MostUnits() const {
    const int64_t most_bytes = g_.unit < kCacheLine ? kMaxShuffledBytes : kMaxRowBytes;
    return std::clamp<int64_t>(most_bytes / g_.unit, 1, kMaxTileUnits);
  }

  void RunTile(const Tile& tile) const {
    OffsetTable units(ctx_, tile.channel.count * tile.width.count);
    units.Extend(g_.channel, tile.channel);
    units.Extend(g_.width, tile.width);

    const int64_t group_rows = tile.height.count * tile.depth.count * groups_.step;
    OffsetTable rows(ctx_, group_rows);
    rows.Extend(g_.height, tile.height);
    rows.Extend(g_.depth, tile.depth);
    rows.Extend(g_.plane, {0, groups_.step});

    const int64_t image_rows = tile.height.count * tile.depth.count * g_.plane.size;
    const int64_t group_stride = groups_.step * g_.depth.size * g_.height.size * row_bytes_;

    std::byte* output = output_ +
                        (tile.depth.first * g_.height.size + tile.height.first) * row_bytes_ +
                        (tile.width.first * g_.channel.size + tile.channel.first) * g_.unit;
    const RowGather gather(ctx_, units.offsets(), g_.unit, g_.batch.size * image_rows, may_stream_);
    // One gather writes adjacent rows, which parts of rows are not.
    const int64_t most_rows = gather.row_bytes() == row_bytes_ ? group_rows : 1;

    const int64_t grain = RoundUp(CeilDiv(kGrainBytes, gather.row_bytes()), 2);  // Keeps pairs.
    ctx_.ParallelFor(g_.batch.size * image_rows, grain, [&](int64_t row, int64_t end) {
      while (row < end) {
        const int64_t image = row / image_rows;
        const int64_t in_image = row % image_rows;
        const int64_t group = in_image / group_rows;
        const int64_t first = in_image % group_rows;
        const int64_t count =
            std::min({most_rows, end - row, image_rows - in_image, group_rows - first});
        const std::byte* base =
            input_ + image * g_.batch.stride + group * groups_.step * g_.plane.stride;
        gather({base, rows.offsets().subspan(first, count), rows.highest()}, input_end_,
               output + image * g_.out_batch_stride + group * group_stride + first * row_bytes_);
        row += count;
      }
      gather.Finish();
    });
  }

  const CPUContext& ctx_;
  const NearestGeometry g_;
  const std::byte* input_;
  const std::byte* input_end_;
  std::byte* output_;
  bool may_stream_;  // Not if the output shrinks, since reading then sets the pace.
  int64_t row_bytes_;
  Cut channels_, widths_, heights_, depths_;
  Cut groups_;  // Of planes.
};

}  // namespace

void ResizeNearest(const CPUContext& ctx, const DenseTensor& x, const funcs::NearestAxes& axes,
                   const DenseTensor& out) {
  if (out.numel() == 0) return;
  const NearestGeometry g(x, axes, out);
  const bool scattered = g.channel.size > 1 || (g.unit < 16 && std::abs(g.width.stride) > g.unit);
  if (!scattered) return Resizer(ctx, x, g, out).Run();
  const auto resize = [&](const DenseTensor& from, const DenseTensor& to) {
    Resizer(ctx, from, NearestGeometry(from, axes, to), to).Run();
  };
  const auto copy = [&](const DenseTensor& from, const DenseTensor& to) { Copy(ctx, from, to); };
  ResizeScattered(ctx.allocator(), x, g, out, resize, copy);
}

}  // namespace pten::cpu

#include "pten/kernels/cpu/engine/resize/resize_nearest.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <vector>

#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/cpu/engine/row_gather.h"
#include "pten/kernels/nearest_geometry.h"

namespace pten::cpu {
namespace {

// These bound the tables, however long an axis is. A longer row is done in strips.
constexpr int64_t kMaxStripUnits = 8192;
constexpr int64_t kMaxStripBytes = 1 << 20;
constexpr int64_t kMaxTabledRows = 1 << 16;

// Lists the input row of each output row, in order.
class RowCursor {
 public:
  RowCursor(const NearestGeometry& geometry, std::span<const int64_t> height_offsets,
            const std::byte* input, int64_t first_row)
      : geometry_(geometry),
        height_offsets_(height_offsets),
        input_(input),
        h_(first_row % geometry.height.size),
        d_(first_row / geometry.height.size % geometry.depth.size),
        c_(first_row / geometry.height.size / geometry.depth.size % geometry.plane.size),
        n_(first_row / geometry.rows_per_batch()) {}

  void Fill(std::span<const std::byte*> rows) {
    const NearestGeometry& g = geometry_;
    while (!rows.empty()) {
      const std::byte* slice =
          input_ + n_ * g.batch.stride + c_ * g.plane.stride + g.depth.OffsetOf(d_);
      const auto count = static_cast<size_t>(std::min(std::ssize(rows), g.height.size - h_));
      const auto h = static_cast<size_t>(h_);
      if (height_offsets_.empty()) {
        for (size_t i = 0; i < count; ++i) {
          rows[i] = slice + g.height.OffsetOf(static_cast<int64_t>(h + i));
        }
      } else {
        for (size_t i = 0; i < count; ++i) rows[i] = slice + height_offsets_[h + i];
      }
      rows = rows.subspan(count);
      h_ += static_cast<int64_t>(count);
      if (Wraps(h_, g.height) && Wraps(++d_, g.depth) && Wraps(++c_, g.plane)) ++n_;
    }
  }

 private:
  static bool Wraps(int64_t& index, const NearestGeometry::Axis& axis) {
    if (index < axis.size) return false;
    index = 0;
    return true;
  }

  const NearestGeometry& geometry_;
  std::span<const int64_t> height_offsets_;
  const std::byte* input_;
  int64_t h_, d_, c_, n_;
};

class Resizer {
 public:
  Resizer(const CPUContext& ctx, const DenseTensor& x, const NearestGeometry& geometry,
          const DenseTensor& out)
      : ctx_(ctx),
        g_(geometry),
        input_(x.unchecked_data()),
        readable_(BytesOf(x)),
        output_(out.unchecked_data()),
        rows_(g_.batch.size * g_.rows_per_batch()),
        row_bytes_(g_.row_units() * g_.unit) {
    if (g_.height.size > kMaxTabledRows) return;
    height_offsets_.resize(static_cast<size_t>(g_.height.size));
    for (int64_t h = 0; int64_t & offset : height_offsets_) offset = g_.height.OffsetOf(h++);
  }

  void Run() const {
    const int64_t most_units = std::clamp<int64_t>(kMaxStripBytes / g_.unit, 1, kMaxStripUnits);
    const int64_t strips = CeilDiv(g_.row_units(), most_units);
    const int64_t strip_units = CeilDiv(g_.row_units(), strips);
    // Threads share out the strips or the rows, whichever there are more of.
    ctx_.ParallelFor(strips, rows_ >= strips ? strips : 1, [&](int64_t begin, int64_t end) {
      for (int64_t strip = begin; strip < end; ++strip) {
        const int64_t first = strip * strip_units;
        if (first < g_.row_units()) RunStrip(first, std::min(strip_units, g_.row_units() - first));
      }
    });
  }

 private:
  static constexpr int64_t kBatchRows = 256;

  void RunStrip(int64_t first_unit, int64_t units) const {
    std::vector<int64_t> offsets(static_cast<size_t>(units));
    int64_t w = first_unit / g_.channel.size;
    int64_t c = first_unit % g_.channel.size;
    // Offsets count from the strip's first pixel, so they stay small in a row of any length.
    const int64_t origin = g_.width.OffsetOf(w);
    for (int64_t& offset : offsets) {
      offset = g_.width.OffsetOf(w) - origin + c * g_.channel.stride;
      if (++c == g_.channel.size) c = 0, ++w;
    }
    std::byte* output = output_ + first_unit * g_.unit;
    const auto row_starts = std::bit_cast<int64_t>(output) | row_bytes_ | g_.out_batch_stride;
    const bool may_stream = rows_ * row_bytes_ >= kStreamingBytes && row_starts % kCacheLine == 0;
    const RowGather gather(ctx_.simd_target(), std::move(offsets), g_.unit, may_stream);
    ctx_.ParallelFor(
        rows_, CeilDiv(kGrainBytes, gather.row_bytes()),
        [&](int64_t begin, int64_t end) { RunRows(gather, input_ + origin, output, begin, end); });
  }

  void RunRows(const RowGather& gather, const std::byte* input, std::byte* output, int64_t row,
               int64_t end) const {
    // One gather writes adjacent rows. Those of a strip are not, nor those of spaced-out images.
    const int64_t most_rows = gather.row_bytes() == row_bytes_ ? kBatchRows : 1;
    const bool images_adjoin = g_.out_batch_stride == g_.rows_per_batch() * row_bytes_;
    const int64_t run_rows = images_adjoin ? rows_ : g_.rows_per_batch();

    RowCursor cursor(g_, height_offsets_, input, row);
    std::array<const std::byte*, kBatchRows> sources;
    while (row < end) {
      const int64_t in_run = row % run_rows;
      const int64_t count = std::min({most_rows, end - row, run_rows - in_run});
      const std::span batch(sources.data(), static_cast<size_t>(count));
      cursor.Fill(batch);
      std::byte* target = output + row / run_rows * g_.out_batch_stride + in_run * row_bytes_;
      gather(batch, readable_, target);
      row += count;
    }
    gather.Finish();
  }

  const CPUContext& ctx_;
  const NearestGeometry g_;
  const std::byte* input_;
  std::span<const std::byte> readable_;
  std::byte* output_;
  int64_t rows_;
  int64_t row_bytes_;
  std::vector<int64_t> height_offsets_;
};

}  // namespace

void ResizeNearest(const CPUContext& ctx, const DenseTensor& x, const funcs::NearestAxes& axes,
                   const DenseTensor& out) {
  if (out.numel() == 0) return;
  const auto resize = [&](const DenseTensor& from, const DenseTensor& to) {
    Resizer(ctx, from, NearestGeometry(from, axes, to), to).Run();
  };
  const NearestGeometry g(x, axes, out);
  const bool scattered = g.channel.size > 1 || (g.unit < 16 && std::abs(g.width.stride) > g.unit);
  const auto copy = [&](const DenseTensor& from, const DenseTensor& to) { Copy(ctx, from, to); };
  scattered ? ResizeScattered(ctx.allocator(), x, g, out, resize, copy) : resize(x, out);
}

}  // namespace pten::cpu

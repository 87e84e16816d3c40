// The two passes are fused. A thread filters each input row that its output rows need, once, into
// a ring that stays in the cache, and blends from there. Tables cover one band of rows and one
// strip of columns at a time, so they stay small however large the image is.
#include "pten/kernels/cpu/engine/resize_bytes/passes.h"

#include <algorithm>
#include <optional>

#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/resize_bytes/blend.h"
#include "pten/kernels/cpu/engine/resize_bytes/filter.h"
#include "pten/kernels/cpu/engine/row_gather.h"
#include "pten/kernels/cpu/engine/scratch_budget.h"

namespace pten::cpu {
namespace {

constexpr int64_t kBandTaps = 1 << 15;
constexpr int64_t kStripTaps = 1 << 16;
constexpr int64_t kMinStripOutputs = 16;
constexpr int64_t kMaxStripOutputs = 4096;

// About 5 microseconds of work, and enough rows to be worth filling the ring for.
constexpr int64_t kGrainTaps = 1 << 17;
constexpr int64_t kMinGrainRows = 8;

// Beside its values, a row of the ring has two addresses and a weight.
constexpr int64_t kRingRowOverhead = 20;

int64_t TapsOf(const funcs::ByteResize& resize) {
  return resize.height.most_taps() + resize.width.most_taps();
}

// A bound on the tables and the ring of a strip. At worst, each output has a group of its own.
int64_t StripBytes(const funcs::ByteResize& resize, int64_t outputs) {
  constexpr int64_t kSlotBytes = 72;
  constexpr int64_t kTapBytes = 6;
  return kGroupSlots * RoundUp(outputs, kMinStripOutputs) *
         (kSlotBytes + kTapBytes * TapsOf(resize));
}

// The output rows [begin, end) of every image.
struct Band {
  Band(const CPUContext& ctx, const funcs::ByteAxis& height, int64_t first_row, int64_t end_row)
      : begin(first_row),
        size(end_row - first_row),
        taps(ctx, height, first_row, end_row),
        sources(ctx, taps, height.in) {}

  int64_t begin;
  int64_t size;
  ByteTapTable taps;
  SourceRows sources;
};

// One strip of one band.
class Block {
 public:
  Block(const CPUContext& ctx, const funcs::ByteResize& resize, const ByteImages& x,
        std::span<const std::byte> readable, const ResizedRows& out, const Band& band,
        int64_t begin, int64_t end)
      : ctx_(ctx),
        resize_(resize),
        x_(x),
        readable_(readable),
        out_(out),
        band_(band),
        begin_(begin),
        size_(end - begin),
        blend_step_(RowBlend::StepOf(ctx.simd_target())),
        filter_(ctx, resize, {x.channels, x.pixel_stride, x.channel_stride, begin, end},
                blend_step_),
        ring_rows_(band.taps.taps() + kFilterRows - 1) {
    if (filter_.output_slots().back() >= size_ || size_ < blend_step_) {
      squeeze_.emplace(ctx, filter_.output_slots(), 1, x.count() * band.size);
    }
  }

  void Run(int64_t ring_budget) const {
    const int64_t filter_taps = resize_.width.most_taps() * band_.sources.size() / band_.size;
    const int64_t row_taps = filter_.slots() * (filter_taps + band_.taps.taps());
    const int64_t rows = x_.count() * band_.size;
    const int64_t ring_bytes = (ring_rows_ + 1) * (filter_.row_bytes() + kRingRowOverhead);
    const int64_t grain = std::max(
        {kMinGrainRows, kGrainTaps / row_taps, GrainWithin(ctx_, rows, ring_bytes, ring_budget)});
    ctx_.ParallelFor(rows, grain, [&](int64_t begin, int64_t end) { RunRows(begin, end); });
  }

 private:
  void RunRows(int64_t row, int64_t end) const {
    const RowBlend blend(ctx_, resize_, band_.taps);
    const int64_t row_bytes = filter_.row_bytes();
    const ByteImages* images = std::get_if<ByteImages>(&out_);
    const Scratch<std::byte> memory(
        ctx_, ring_rows_ * row_bytes + filter_.slots() + (images != nullptr ? 0 : size_));
    const std::span blended = memory.subspan(ring_rows_ * row_bytes, filter_.slots());
    const std::span for_sink = memory.subspan(ring_rows_ * row_bytes + filter_.slots());
    // Twice round the ring, so that the rows of any taps are adjacent here.
    const Scratch<std::byte*> ring(ctx_, 2 * ring_rows_);
    for (int64_t i = 0; i < ring_rows_; ++i)
      ring[i] = ring[ring_rows_ + i] = &memory[i * row_bytes];

    while (row < end) {
      const int64_t index = row / band_.size;
      const std::byte* image = x_.image(index);
      std::byte* target = images != nullptr ? images->image(index) + begin_ : for_sink.data();
      const int64_t target_stride = images != nullptr ? images->row_stride : 0;
      int64_t y = row % band_.size;
      const int64_t end_y = std::min(band_.size, y + end - row);
      row += end_y - y;
      const int64_t origin = band_.sources.first_of(y);
      for (int64_t next = origin; y < end_y; ++y) {
        const int64_t first = band_.sources.first_of(y);
        const int64_t count = band_.taps[y].count;
        for (; next < first + count; next += kFilterRows) {
          filter_(RowsFrom(image, next, &ring[(next - origin) % ring_rows_]), readable_);
        }
        const BlendTaps taps = {&ring[(first - origin) % ring_rows_], band_.taps.weights(y), count};
        std::byte* out = target + (band_.begin + y) * target_stride;
        if (squeeze_) {
          blend(taps, filter_.slots(), blended.data());
          (*squeeze_)(blended, out);
        } else {
          blend(taps, size_, out);
        }
        if (images == nullptr) std::get<RowSink>(out_)(index, band_.begin + y, begin_, for_sink);
      }
    }
  }

  FilterRows RowsFrom(const std::byte* image, int64_t first_source, std::byte* const* ring) const {
    const auto source = [&](int64_t i) {
      return image + band_.sources[first_source + i] * x_.row_stride;
    };
    FilterRows rows;
    for (int r = 0; r < kFilterRows; ++r) {
      rows.sources[r] = source(r);
      rows.upcoming[r] = source(kFilterRows + r);
      rows.filtered[r] = ring[r];
    }
    return rows;
  }

  const CPUContext& ctx_;
  const funcs::ByteResize& resize_;
  const ByteImages& x_;
  std::span<const std::byte> readable_;
  const ResizedRows& out_;
  const Band& band_;
  int64_t begin_;
  int64_t size_;
  int64_t blend_step_;
  RowFilter filter_;
  int64_t ring_rows_;
  std::optional<RowGather> squeeze_;  // For rows that have empty slots, or are shorter than a step.
};

}  // namespace

int64_t LeastBudget(const funcs::ByteResize& resize) {
  return StripBytes(resize, kMinStripOutputs);
}

void FilterAndBlend(const CPUContext& ctx, const funcs::ByteResize& resize, const ByteImages& x,
                    std::span<const std::byte> readable, const ResizedRows& out, int64_t budget) {
  const int64_t band_rows = CeilDiv(kBandTaps, resize.height.most_taps());
  const int64_t outputs = resize.width.out * x.channels;
  const int64_t most = std::clamp(kStripTaps / TapsOf(resize), kMinStripOutputs, kMaxStripOutputs);
  const int64_t unit = std::holds_alternative<RowSink>(out) ? x.channels : 1;
  const int64_t strip_size = RoundUp(CeilDiv(outputs, CeilDiv(outputs, most)), unit);
  const int64_t strips = CeilDiv(outputs, strip_size);
  const int64_t strip_bytes = StripBytes(resize, strip_size);

  for (int64_t y = 0; y < resize.height.out; y += band_rows) {
    const Band band(ctx, resize.height, y, std::min(y + band_rows, resize.height.out));
    // Threads share out the strips or the grains of rows, whichever there are more of.
    const bool shares_rows = x.count() * band.size / kMinGrainRows >= strips;
    const int64_t grain = shares_rows ? strips : GrainWithin(ctx, strips, strip_bytes, budget);
    ctx.ParallelFor(strips, grain, [&](int64_t first, int64_t end) {
      for (int64_t i = first * strip_size; first < end; ++first, i += strip_size) {
        Block(ctx, resize, x, readable, out, band, i, std::min(i + strip_size, outputs))
            .Run(budget - strip_bytes);
      }
    });
  }
}

}  // namespace pten::cpu

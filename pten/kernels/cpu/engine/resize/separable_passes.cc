#include "pten/kernels/cpu/engine/resize/separable_passes.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/outer_grain.h"
#include "pten/kernels/cpu/engine/resize/blend_conversion.h"
#include "pten/kernels/cpu/engine/row_gather.h"
#include "pten/kernels/scratch.h"
#include "pten/kernels/views.h"

namespace pten::cpu {
namespace {

// Keeps the tables of one axis in the cache. A longer axis is done in slabs.
constexpr int64_t kMaxTableEntries = 1 << 14;

// Planning shuffles costs about as much as blending so many elements one at a time.
constexpr int64_t kLeastRowsForLanes = 4;

// So many taps take some microseconds to list.
constexpr int64_t kGrainEntries = 1 << 10;

// Memory for the tiles of one thread. A pass reads one buffer and writes the other.
class TileBuffers {
 public:
  TileBuffers(const CPUContext& ctx, DataType dtype, int64_t lanes)
      : ctx_(ctx), dtype_(dtype), lanes_(lanes) {}

  // Dense, except that the axes from `row_axis` on take at least `row_length` elements.
  DenseTensor Next(const DDim& dims, int row_axis = 0, int64_t row_length = 0) {
    DDim strides = dims;
    int64_t size = 1;
    for (int axis = dims.size() - 1; axis >= 0; --axis) {
      strides[axis] = size;
      size *= dims[axis];
      if (axis == row_axis && size < row_length) size = RoundUp(row_length, lanes_);
    }
    std::swap(next_, previous_);
    // The last load of a blend of lanes may pass the end.
    const MetaTensor needed(dtype_, {size + lanes_});
    if (next_.numel() < needed.numel()) next_ = DenseTensor(ctx_.allocator(), needed);
    DenseTensor tensor = next_;
    tensor.mutable_meta()->set_dims(dims, strides);
    return tensor;
  }

 private:
  const CPUContext& ctx_;
  DataType dtype_;
  int64_t lanes_;
  DenseTensor next_, previous_;
};

// What one pass does for the tiles at one position along its axis.
struct Segment {
  int64_t first_input = 0;
  int64_t inputs = 0;
  Blend blend;
};

class Resizer {
 public:
  Resizer(const CPUContext& ctx, const DenseTensor& x, const Passes& passes,
          funcs::IntegerRounding rounding, const DenseTensor& out)
      : ctx_(ctx),
        x_(x),
        passes_(passes),
        rounding_(rounding),
        out_(out),
        dtype_(funcs::BlendTypeOf(x.dtype())),
        lanes_(Blend::LanesOf(ctx.simd_target(), dtype_)),
        stages_input_(x.dtype() != dtype_ || HasRowsShorterThanAVector(passes[0])),
        stages_output_(passes.back().along_lanes ? out.dtype() != dtype_ : IsInteger(out.dtype())),
        tile_(ChooseTile(x.dims(), out.dims(), passes, {stages_input_, stages_output_})) {
    ListSegments();
  }

  void Run() const {
    const BoxGrid tiles(out_.dims(), tile_);
    ctx_.ParallelFor(tiles.size(), 1, [&](int64_t begin, int64_t end) {
      TileBuffers buffers(ctx_, dtype_, lanes_);
      for (int64_t i = begin; i < end; ++i) RunTile(tiles[i], buffers);
    });
  }

 private:
  int64_t ChannelsAfter(const Pass& pass) const {
    return pass.axis + 1 < x_.dims().size() ? x_.dims()[pass.axis + 1] : 1;
  }
  int64_t RowLength(const Pass& pass, int64_t first_input) const {
    return (x_.dims()[pass.axis] - first_input) * ChannelsAfter(pass);
  }

  bool HasRowsShorterThanAVector(const Pass& pass) const {
    return pass.along_lanes && RowLength(pass, 0) < lanes_;
  }
  bool WritesOut(const Pass& pass) const { return &pass == &passes_.back() && !stages_output_; }

  void ListSegments() {
    int64_t entries = 0;
    for (size_t i = 0; i < passes_.size(); ++i) {
      const int64_t size = out_.dims()[passes_[i].axis];
      first_segments_[i + 1] = first_segments_[i] + CeilDiv(size, tile_[passes_[i].axis]);
      entries += size * passes_[i].taps;
    }
    const int64_t count = first_segments_[passes_.size()];
    segments_.resize(static_cast<size_t>(count));
    const int64_t grain = CeilDiv(count * kGrainEntries, entries);
    ctx_.ParallelFor(count, grain, [&](int64_t begin, int64_t end) {
      size_t i = 0;
      for (int64_t s = begin; s < end; ++s) {
        while (s >= first_segments_[i + 1]) ++i;
        segments_[static_cast<size_t>(s)] = MakeSegment(passes_[i], s - first_segments_[i]);
      }
    });
  }

  Segment MakeSegment(const Pass& pass, int64_t position) const {
    const int64_t first = position * tile_[pass.axis];
    const int64_t count = std::min(tile_[pass.axis], out_.dims()[pass.axis] - first);
    const Scratch<Tap> taps(ctx_, count * pass.taps);
    pass.list_taps(pass.first_output + first, taps);
    int64_t low = INT64_MAX;
    int64_t high = 0;
    for (const Tap& tap : taps) low = std::min(low, tap.source), high = std::max(high, tap.source);
    for (Tap& tap : taps) tap.source -= low;

    const DataType dtype = WritesOut(pass) ? out_.dtype() : dtype_;
    const int64_t inputs = high - low + 1;
    if (!pass.along_lanes) {
      const bool may_stream = WritesOut(pass) && std::ssize(BytesOf(out_)) >= kStreamingBytes;
      return {low, inputs, Blend::OfRuns(ctx_, dtype, taps, pass.taps, may_stream)};
    }
    Blend::Room room = {.is_padded = !WritesOut(pass)};
    if (&pass == passes_.data() && !stages_input_) room.readable = RowLength(pass, low);
    return {low, inputs, Blend::OfLanes(ctx_, dtype, taps, pass.taps, ChannelsAfter(pass), room)};
  }

  void RunTile(const BoxGrid::Cell& tile, TileBuffers& buffers) const {
    const auto segment = [&](size_t i) -> const Segment& {
      const int axis = passes_[i].axis;
      return segments_[static_cast<size_t>(first_segments_[i] + tile.first[axis] / tile_[axis])];
    };
    auto [first, dims] = tile;
    const DenseTensor target = Box(out_, first, dims);
    for (size_t i = 0; i < passes_.size(); ++i) {
      first[passes_[i].axis] = segment(i).first_input;
      dims[passes_[i].axis] = segment(i).inputs;
    }

    DenseTensor from = Box(x_, first, dims);
    if (stages_input_) {
      const DenseTensor staged = buffers.Next(dims);
      ToBlendType(ctx_, from, staged);
      from = staged;
    }
    for (size_t i = 0; i < passes_.size(); ++i) {
      const Pass& pass = passes_[i];
      const Blend& blend = segment(i).blend;
      if (WritesOut(pass)) return blend.Apply(pass.axis, from, target);
      dims[pass.axis] = target.dims()[pass.axis];
      DenseTensor to = buffers.Next(dims, pass.axis, blend.written());
      blend.Apply(pass.axis, from, to);
      from = std::move(to);
    }
    FromBlendType(ctx_, from, rounding_, target);
  }

  const CPUContext& ctx_;
  const DenseTensor& x_;
  const Passes& passes_;
  const funcs::IntegerRounding rounding_;
  const DenseTensor& out_;
  const DataType dtype_;
  const int64_t lanes_;
  const bool stages_input_;
  const bool stages_output_;
  const DDim tile_;
  std::vector<Segment> segments_;  // Pass by pass.
  std::array<int64_t, kMaxRank + 1> first_segments_ = {};
};

void RunInSlabs(const CPUContext& ctx, const DenseTensor& x, const Passes& passes,
                funcs::IntegerRounding rounding, const DenseTensor& out) {
  for (size_t i = 0; i < passes.size(); ++i) {
    const Pass& pass = passes[i];
    int64_t entries = pass.taps;
    if (pass.along_lanes) {
      entries *= out.strides()[pass.axis] * static_cast<int64_t>(std::clamp(pass.step, 1.0, 16.0));
    }
    const int64_t size = out.dims()[pass.axis];
    const int64_t slabs = CeilDiv(size, std::max<int64_t>(kMaxTableEntries / entries, 1));
    if (slabs == 1) continue;

    const int64_t slab = CeilDiv(size, slabs);
    const int64_t count = CeilDiv(size, slab);
    const int64_t bytes = std::max(out.numel() / count * int64_t{sizeof(float)}, kGrainBytes);
    return ctx.ParallelFor(count, OuterGrain(ctx, count, bytes), [&](int64_t begin, int64_t end) {
      for (int64_t first = begin * slab; first < end * slab; first += slab) {
        Passes part = passes;
        part[i].first_output += first;
        RunInSlabs(ctx, x, part, rounding, Narrow(out, pass.axis, first, slab));
      }
    });
  }
  Resizer(ctx, x, passes, rounding, out).Run();
}

}  // namespace

void RunPasses(const CPUContext& ctx, const DenseTensor& x, Passes passes,
               funcs::IntegerRounding rounding, const DenseTensor& out) {
  Pass& innermost = *std::ranges::max_element(passes, {}, &Pass::axis);
  const int64_t channels = out.strides()[innermost.axis];
  const int64_t rows = out.numel() / out.dims()[innermost.axis] / channels;
  innermost.along_lanes =
      rows >= kLeastRowsForLanes &&
      channels < Blend::LanesOf(ctx.simd_target(), funcs::BlendTypeOf(x.dtype()));
  OrderPasses(&passes);
  RunInSlabs(ctx, x, passes, rounding, out);
}

}  // namespace pten::cpu

#include "pten/kernels/cpu/engine/separable_passes.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/blend_conversion.h"
#include "pten/kernels/cpu/engine/outer_grain.h"
#include "pten/kernels/cpu/engine/scratch.h"
#include "pten/kernels/cpu/engine/views.h"

namespace pten::cpu {
namespace {

// Bounds the tables of one axis to about a megabyte. A longer axis is done in slabs.
constexpr int64_t kMaxTableEntries = 1 << 16;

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
      if (axis == row_axis && size < row_length) size = CeilDiv(row_length, lanes_) * lanes_;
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

// Runs `blend` along `axis`, in as few calls as the strides allow.
void Apply(const Blend& blend, int axis, const DenseTensor& from, const DenseTensor& to) {
  const DDim& dims = to.dims();
  int64_t run = 1;
  int last = dims.size() - 1;
  for (; last > axis; run *= dims[last--]) {
    if (dims[last] > 1 && (from.strides()[last] != run || to.strides()[last] != run)) break;
  }

  struct Loop {
    int64_t count, from_stride, to_stride;
  };
  const auto loop_over = [&](int i) {
    const auto stride_of = [i](const DenseTensor& tensor) {
      return tensor.dims()[i] > 1
                 ? tensor.strides()[i] * static_cast<int64_t>(SizeOf(tensor.dtype()))
                 : 0;
    };
    return Loop{dims[i], stride_of(from), stride_of(to)};
  };
  absl::InlinedVector<Loop, kMaxRank> loops = {{1, 0, 0}};  // Innermost first.
  int64_t count = 1;
  for (int i = last; i >= 0; --i) {
    if (i == axis || dims[i] == 1) continue;
    const Loop loop = loop_over(i);
    Loop& inner = loops.back();
    count *= loop.count;
    if (inner.count == 1) {
      inner = loop;
    } else if (loop.from_stride == inner.count * inner.from_stride &&
               loop.to_stride == inner.count * inner.to_stride) {
      inner.count *= loop.count;
    } else {
      loops.push_back(loop);
    }
  }

  const Loop rows = loops[0];
  const Loop columns = loop_over(axis);
  for (int64_t call = 0; call < count / rows.count; ++call) {
    Patch source = {from.unchecked_data(), rows.from_stride, columns.from_stride};
    Patch target = {to.unchecked_data(), rows.to_stride, columns.to_stride};
    for (int64_t rest = call; const Loop& loop : std::span(loops).subspan(1)) {
      source.data += rest % loop.count * loop.from_stride;
      target.data += rest % loop.count * loop.to_stride;
      rest /= loop.count;
    }
    blend(source, target, rows.count, run);
  }
}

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
        stages_input_(x.dtype() != dtype_ ||
                      std::ranges::any_of(passes,
                                          [&](const Pass& pass) {
                                            return pass.along_lanes && RowLength(pass, 0) < lanes_;
                                          })),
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
    ctx_.ParallelFor(count, CeilDiv(count * kGrainEntries, entries),
                     [&](int64_t begin, int64_t end) {
                       size_t i = 0;
                       for (int64_t segment = begin; segment < end; ++segment) {
                         while (segment >= first_segments_[i + 1]) ++i;
                         segments_[static_cast<size_t>(segment)] =
                             MakeSegment(passes_[i], segment - first_segments_[i]);
                       }
                     });
  }

  Segment MakeSegment(const Pass& pass, int64_t position) const {
    const int64_t first = position * tile_[pass.axis];
    const int64_t count = std::min(tile_[pass.axis], out_.dims()[pass.axis] - first);
    const Scratch<Tap> taps(ctx_, count * pass.taps);
    for (int64_t j = 0; j < count; ++j) {
      Tap* own = taps.data() + j * pass.taps;
      Tap* last = own + pass.list(pass.first_output + first + j, own) - 1;
      // Spare taps share the last one. With a weight of 0, they would turn infinity into NaN.
      const int64_t copies = own + pass.taps - last;
      if (copies == 1) continue;
      std::fill_n(last, copies, Tap{last->source, last->weight / static_cast<double>(copies)});
    }
    int64_t low = INT64_MAX;
    int64_t high = 0;
    for (const Tap& tap : taps) low = std::min(low, tap.source), high = std::max(high, tap.source);
    for (Tap& tap : taps) tap.source -= low;

    const SimdTarget target = ctx_.simd_target();
    const DataType dtype = WritesOut(pass) ? out_.dtype() : dtype_;
    if (!pass.along_lanes)
      return {low, high - low + 1, Blend::OfRuns(target, dtype, taps, pass.taps)};
    Blend::Room room = {.is_padded = !WritesOut(pass)};
    if (&pass == passes_.data() && !stages_input_) room.readable = RowLength(pass, low);
    return {low, high - low + 1,
            Blend::OfLanes(target, dtype, taps, pass.taps, ChannelsAfter(pass), room)};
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
      if (WritesOut(pass)) return Apply(blend, pass.axis, from, target);
      dims[pass.axis] = target.dims()[pass.axis];
      DenseTensor to = buffers.Next(dims, pass.axis, blend.written());
      Apply(blend, pass.axis, from, to);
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
  innermost.along_lanes = out.strides()[innermost.axis] <
                          Blend::LanesOf(ctx.simd_target(), funcs::BlendTypeOf(x.dtype()));
  OrderPasses(&passes);
  RunInSlabs(ctx, x, passes, rounding, out);
}

}  // namespace pten::cpu

#include "pten/kernels/cpu/engine/reduce/locate.h"

#include <absl/container/fixed_array.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/reduce/accumulator.h"
#include "pten/kernels/cpu/engine/reduce/extreme_loops.h"
#include "pten/kernels/cpu/engine/reduce/locate_loops.h"
#include "pten/kernels/scratch.h"

namespace pten::cpu {
namespace {

constexpr int64_t kMaxLines = 512;  // In a tile.

// Shorter lines are faster when they are transposed.
constexpr int64_t kLongLine = 48;

// Longer ones are faster when they are folded first, which reads two streams at once.
constexpr int64_t kMaxSearchedRow = 16 << 10;

// A tile of lines: each row of the patch is one.
struct LineTile {
  Patch input;
  int64_t count;
  int64_t first_output;
};

// to[i * stride] = the element of line i at positions[i].
template <size_t kSize>
void Pick(const LineTile& tile, const int64_t* positions, std::byte* to, int64_t stride) {
  const Patch input = tile.input;
  for (int64_t i = 0, count = tile.count; i < count; ++i) {
    std::memcpy(to + i * stride * int64_t{kSize}, input.at(i, positions[i]), kSize);
  }
}

template <class From, class To>
void CopyIndices(const From* from, int64_t count, To* to, int64_t stride = 1) {
  for (int64_t i = 0; i < count; ++i) to[i * stride] = static_cast<To>(from[i]);
}

// The axis that a tile's lines lie along: the innermost that fills a vector, or else the longest.
size_t PickLineAxis(const WalkAxes& axes) {
  size_t best = 0;
  for (size_t a = 1; a < axes.size() && axes[best].size < kMaxLanes; ++a) {
    if (axes[a].size > axes[best].size) best = a;
  }
  return best;
}

bool PrefersRows(const LineSearch& search, const WalkAxis& lines) {
  if (lines.size < kMaxLanes) return search.length > lines.size;
  return search.length >= kLongLine && std::abs(search.stride) <= std::abs(lines.strides[0]);
}

// What the loops see. A lane that races needs room for a step.
DataType TermType(DataType dtype, bool by_rows) {
  if (IsFloating(dtype)) return ComputeDataType(dtype);
  if (!by_rows && SizeOf(dtype) < 4) return DataType::INT32;
  return dtype == DataType::BOOL ? DataType::UINT8 : dtype;
}

class Locator {
 public:
  Locator(const CPUContext& ctx, Extreme extreme, const LineSearch& search,
          const DenseTensor* values, const DenseTensor& indices)
      : ctx_(ctx),
        search_(search),
        values_(values),
        indices_(indices),
        line_axis_(PickLineAxis(search.lines)),
        lines_(search.lines[line_axis_]),
        by_rows_(PrefersRows(search, lines_)),
        term_type_(TermType(search.input.dtype(), by_rows_)),
        codec_(ctx.simd_target(), search.input.dtype(), term_type_),
        fold_(ExtremeLoopsFor(ctx, extreme, term_type_)),
        search_rows_(RowSearcherFor(ctx.simd_target(), term_type_)),
        race_(ColumnRacerFor(ctx.simd_target(), term_type_)) {
    by_rows_ ? CutRows() : CutColumns();
  }

  void Run() const {
    const int64_t tiles = CountTiles();
    const int64_t segments = CeilDiv(search_.length, depth_);
    const int64_t grain = CeilDiv(kGrainBytes, width_ * depth_ * codec_.term_size());
    if (segments == 1) {
      return ctx_.ParallelFor(tiles, grain, [&](int64_t begin, int64_t end) {
        int64_t positions[kMaxLines];
        for (int64_t index = begin; index < end; ++index) {
          const LineTile tile = TileAt(index);
          Search(tile.input, {tile.count, search_.length}, positions);
          Write(tile, positions);
        }
      });
    }

    const Scratch<int64_t> winners(ctx_, tiles * segments * width_);
    ctx_.ParallelFor(tiles * segments, grain, [&](int64_t begin, int64_t end) {
      for (int64_t task = begin; task < end; ++task) {
        const int64_t index = task % tiles;
        const int64_t segment = task / tiles;
        const LineTile tile = TileAt(index);
        const int64_t first = segment * depth_;
        int64_t* const positions = winners.data() + (index * segments + segment) * width_;
        Search(tile.input.Sub(0, first), {tile.count, std::min(depth_, search_.length - first)},
               positions);
        for (int64_t i = 0; i < tile.count; ++i) positions[i] += first;
      }
    });
    ctx_.ParallelFor(tiles, CeilDiv(kGrainBytes, segments * width_ * kCacheLine),
                     [&](int64_t begin, int64_t end) {
                       const Scratch<std::byte> finalists(ctx_,
                                                          segments * width_ * codec_.input_size());
                       for (int64_t index = begin; index < end; ++index) {
                         RunFinal(TileAt(index), winners.data() + index * segments * width_,
                                  segments, finalists.data());
                       }
                     });
  }

 private:
  // A tile stays in the L2 cache, for the tiles of any lines that lie between its elements.
  void CutRows() {
    const int64_t step_bytes =
        std::clamp(std::abs(search_.stride), codec_.input_size(), kCacheLine);
    depth_ = std::min(search_.length, 2 * kGrainBytes / step_bytes);
    width_ = std::clamp<int64_t>(kGrainBytes / 2 / (depth_ * step_bytes), 1,
                                 std::min(lines_.size, kMaxLines));
  }

  // The result is exact, so the cuts may depend on the threads.
  void CutColumns() {
    width_ = kMaxLines;
    if (std::abs(search_.stride) < std::abs(lines_.strides[0])) {  // One transposition takes all.
      width_ = std::clamp(codec_.capacity() / search_.length / kMaxLanes * kMaxLanes, kMaxLanes,
                          kMaxLines);
    }
    width_ = std::min(width_, lines_.size);
    const int64_t threads = ctx_.num_threads();
    const int64_t segments = threads == 1 ? 1 : CeilDiv(4 * threads, CountTiles());
    const int64_t least = kGrainBytes / (width_ * codec_.input_size());
    depth_ = std::clamp<int64_t>(CeilDiv(search_.length, segments), least, INT32_MAX);
    depth_ = std::min(depth_, search_.length);
  }

  int64_t StepOf(size_t axis) const { return axis == line_axis_ ? width_ : 1; }

  int64_t CountTiles() const {
    int64_t tiles = 1;
    for (size_t a = 0; a < search_.lines.size(); ++a)
      tiles *= CeilDiv(search_.lines[a].size, StepOf(a));
    return tiles;
  }

  LineTile TileAt(int64_t index) const {
    LineTile tile = {{search_.input.unchecked_data(), lines_.strides[0], search_.stride}, 1, 0};
    for (size_t a = 0; a < search_.lines.size(); ++a) {
      const WalkAxis axis = search_.lines[a];
      const int64_t count = CeilDiv(axis.size, StepOf(a));
      const int64_t first = index % count * StepOf(a);
      index /= count;
      tile.input.data += first * axis.strides[0];
      tile.first_output += first * axis.strides[1];
      if (a == line_axis_) tile.count = std::min(width_, axis.size - first);
    }
    return tile;
  }

  // The winners of the segments are gathered into lines of their own, and searched in turn.
  void RunFinal(const LineTile& tile, const int64_t* winners, int64_t segments,
                std::byte* memory) const {
    const Patch finalists = {memory, codec_.input_size(), width_ * codec_.input_size()};
    for (int64_t s = 0; s < segments; ++s)
      PickElements(tile, winners + s * width_, finalists.at(0, s), 1);
    int64_t positions[kMaxLines];
    Search(finalists, {tile.count, segments}, positions);
    for (int64_t i = 0; i < tile.count; ++i) positions[i] = winners[positions[i] * width_ + i];
    Write(tile, positions);
  }

  void Search(Patch lines, Extent extent, int64_t* positions) const {
    if (!by_rows_) return SearchColumns(Transposed(lines), {extent.cols, extent.rows}, positions);
    if (codec_.ReadsInPlace(lines.col_stride) && codec_.term_size() > 1 &&
        extent.cols <= kMaxSearchedRow) {
      return search_rows_({lines.data, lines.row_stride, extent}, fold_.flip, positions);
    }
    if (extent.cols <= codec_.capacity()) return SearchRows(lines, extent, positions);
    for (int64_t i = 0; i < extent.rows; ++i)
      positions[i] = SearchLongRow(lines.Sub(i, 0), extent.cols);
  }

  TermRows Load(Patch patch, Extent extent, TotalsBuffer* buffer) const {
    if (codec_.ReadsInPlace(patch.col_stride)) return {patch.data, patch.row_stride, extent};
    return {codec_.Load(patch, extent, buffer->data), extent.cols * codec_.term_size(), extent};
  }

  void SearchRows(Patch rows, Extent extent, int64_t* positions) const {
    TotalsBuffer buffer;
    const int64_t batch = codec_.capacity() / extent.cols;
    for (int64_t row = 0; row < extent.rows; row += batch) {
      const Extent part = {std::min(batch, extent.rows - row), extent.cols};
      search_rows_(Load(rows.Sub(row, 0), part, &buffer), fold_.flip, positions + row);
    }
  }

  // Each piece is folded, and only the one that wins is searched.
  int64_t SearchLongRow(Patch row, int64_t length) const {
    const int64_t piece = codec_.capacity();
    const int64_t pieces = CeilDiv(length, piece);
    const int64_t size = codec_.term_size();
    const Patch by_piece = {row.data, piece * row.col_stride, row.col_stride};
    const auto length_of = [&](int64_t i) { return std::min(piece, length - i * piece); };

    absl::FixedArray<int64_t> memory(static_cast<size_t>(pieces));
    auto* const extremes = reinterpret_cast<std::byte*>(memory.data());
    int64_t done = 0;
    if (codec_.ReadsInPlace(row.col_stride)) {
      done = length / piece;
      fold_.rows(row.data, by_piece.row_stride, {done, piece}, extremes);
    }
    for (TotalsBuffer buffer; done < pieces; ++done) {
      const TermRows terms = Load(by_piece.Sub(done, 0), {1, length_of(done)}, &buffer);
      fold_.rows(terms.first, terms.stride, terms.extent, extremes + done * size);
    }

    int64_t winner = 0;
    int64_t position = 0;
    search_rows_({extremes, 0, {1, pieces}}, fold_.flip, &winner);
    SearchRows(by_piece.Sub(winner, 0), {1, length_of(winner)}, &position);
    return winner * piece + position;
  }

  void SearchColumns(Patch steps, Extent extent, int64_t* positions) const {
    TotalsBuffer buffer;
    TotalsBuffer best;
    TotalsBuffer best_steps;
    const int64_t batch =
        codec_.ReadsInPlace(steps.col_stride) ? kMaxArrays : codec_.capacity() / extent.cols;
    for (int64_t row = 0; row < extent.rows; row += batch) {
      const Extent part = {std::min(batch, extent.rows - row), extent.cols};
      race_(Load(steps.Sub(row, 0), part, &buffer), row, fold_.flip, {best.data, best_steps.data});
    }
    if (codec_.term_size() == sizeof(int32_t)) {
      CopyIndices(reinterpret_cast<const int32_t*>(best_steps.data), extent.cols, positions);
    } else {
      CopyIndices(reinterpret_cast<const int64_t*>(best_steps.data), extent.cols, positions);
    }
  }

  void PickElements(const LineTile& tile, const int64_t* positions, std::byte* to,
                    int64_t stride) const {
    const int64_t size = codec_.input_size();
    (size == 1   ? Pick<1>
     : size == 2 ? Pick<2>
     : size == 4 ? Pick<4>
                 : Pick<8>)(tile, positions, to, stride);
  }

  void Write(const LineTile& tile, const int64_t* positions) const {
    const auto first_in = [&](const DenseTensor& output) {
      return output.unchecked_data() + tile.first_output * ElementSize(output.dtype());
    };
    const int64_t stride = lines_.strides[1];
    if (values_ != nullptr) PickElements(tile, positions, first_in(*values_), stride);
    if (indices_.dtype() == DataType::INT32) {
      CopyIndices(positions, tile.count, reinterpret_cast<int32_t*>(first_in(indices_)), stride);
    } else {
      CopyIndices(positions, tile.count, reinterpret_cast<int64_t*>(first_in(indices_)), stride);
    }
  }

  const CPUContext& ctx_;
  const LineSearch& search_;
  const DenseTensor* const values_;
  const DenseTensor& indices_;
  const size_t line_axis_;
  const WalkAxis lines_;
  const bool by_rows_;  // Whether vectors lie along the lines, or else across them.
  const DataType term_type_;
  const TotalsCodec codec_;
  const FoldLoops fold_;
  const RowSearcher search_rows_;
  const ColumnRacer race_;
  int64_t width_ = 1;  // The lines of a tile.
  int64_t depth_ = 1;  // The length of a segment of them.
};

}  // namespace

void LocateExtremes(const CPUContext& ctx, Extreme extreme, const LineSearch& search,
                    const DenseTensor* values, const DenseTensor& indices) {
  Locator(ctx, extreme, search, values, indices).Run();
}

}  // namespace pten::cpu

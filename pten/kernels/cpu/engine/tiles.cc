#include "pten/kernels/cpu/engine/tiles.h"

#include <algorithm>
#include <cstdlib>

#include "pten/core/ceil_div.h"

namespace pten::cpu {
namespace {

// When transposing, the least width of a tile: a cache line even of bytes.
constexpr int64_t kTransposedCols = 64;

// The rows that a transposition takes at once, at most.
constexpr int64_t kSquareSide = 16;

// With fewer elements, a tile takes longer to find than to fill.
constexpr int64_t kSmallTile = 64;

}  // namespace

TileGrid::TileGrid(std::span<const DenseTensor* const> operands, int64_t capacity)
    : TileGrid(operands, BroadcastAxes(operands), capacity) {}

TileGrid::TileGrid(std::span<const DenseTensor* const> operands, WalkAxes axes, int64_t capacity) {
  axes.Merge();
  for (size_t a = 0; a < std::max<size_t>(axes.size(), 2); ++a) axes_.push_back({axes[a]});
  const bool transposes = MoveTransposedAxisToRows(axes);
  Axis& cols = axes_[0];
  Axis& rows = axes_[1];
  const int64_t widest = transposes ? std::max(kTransposedCols, capacity / rows.size) : capacity;
  // A transposed tile takes a little more in place of leaving a sliver.
  const bool takes_all = cols.size <= std::min(capacity, widest + kTransposedCols / 2);
  cols.step = takes_all ? cols.size : widest / kTransposedCols * kTransposedCols;
  rows.step = std::min(rows.size, capacity / cols.step);
  if (transposes && rows.step < rows.size && rows.step > kSquareSide) {
    rows.step -= rows.step % kSquareSide;
  }
  if (cols.size * rows.size < kSmallTile) PickLongerRows(capacity);
  for (const Axis& axis : axes_) size_ *= CeilDiv(axis.size, axis.step);

  int64_t element_bytes = 0;
  for (size_t k = 0; k < operands.size(); ++k) {
    origins_[k] = operands[k]->unchecked_data();
    element_bytes += ElementSize(operands[k]->dtype());
  }
  grain_ = CeilDiv(kGrainBytes, cols.step * axes_[row_axis_].step * element_bytes);
  const bool tiles_interleave = row_axis_ > 1;
  WalkRepeatsFirst();
  if (!tiles_interleave) return;
  // A vector load may span the gaps between a tile's rows, so one thread takes all that fill them.
  int64_t interleaved = 1;
  for (size_t a = 0; a < row_axis_; ++a) interleaved *= CeilDiv(axes_[a].size, axes_[a].step);
  grain_ = RoundUp(grain_, interleaved);
}

// If an input is closer-packed along another axis than along the columns, that axis gives the rows.
bool TileGrid::MoveTransposedAxisToRows(const WalkAxes& axes) {
  for (size_t k = 1; k < kMaxOperands; ++k) {
    auto* tightest = axes_.begin() + axes.Tightest(k);
    if (tightest != axes_.begin()) {
      std::rotate(axes_.begin() + 1, tightest, tightest + 1);
      return true;
    }
  }
  return false;
}

// Of [N, 2, 3], the rows are a stretch of N. The walk still takes the 2 first, so the tiles that
// share cache lines follow each other, and together they are within `capacity`.
void TileGrid::PickLongerRows(int64_t capacity) {
  int64_t inner = axes_[0].size * axes_[1].size;
  for (size_t a = 2; a < axes_.size() && inner < capacity; inner *= axes_[a++].size) {
    const int64_t step = std::min(axes_[a].size, capacity / inner);
    if (step <= axes_[row_axis_].step) continue;
    axes_[row_axis_].step = 1;
    axes_[a].step = step;
    row_axis_ = a;
  }
}

// An input that repeats along an outer axis would have left the cache by the next repeat. Walking
// that axis first reads each of its tiles once. It is not worth it for an input narrower than the
// output, such as a mask, because the other operands are then read in pieces.
void TileGrid::WalkRepeatsFirst() {
  for (size_t k = 1; k < kMaxOperands; ++k) {
    if (std::abs(axes_[0].strides[k]) < std::abs(axes_[0].strides[0])) continue;
    int64_t bytes = 0;
    size_t a = 0;
    for (; a < axes_.size() && axes_[a].strides[k] != 0; ++a) {
      bytes = std::abs(axes_[a].strides[k]) * axes_[a].size;
    }
    if (a == axes_.size() || axes_[a].size == 1 || bytes < kGrainBytes) continue;
    std::rotate(axes_.begin(), axes_.begin() + a, axes_.begin() + a + 1);
    col_axis_ = 1;
    row_axis_ = row_axis_ == a ? 0 : row_axis_ + (row_axis_ < a ? 1 : 0);
    return;
  }
}

void TileGrid::ForEach(int64_t begin, int64_t end, FunctionRef<void(const Tile&)> visit) const {
  std::array<int64_t, size_t{2}* kMaxRank> index = {};
  for (size_t a = 0, rest = static_cast<size_t>(begin); rest != 0; ++a) {
    const auto count = static_cast<size_t>(CeilDiv(axes_[a].size, axes_[a].step));
    index[a] = static_cast<int64_t>(rest % count) * axes_[a].step;
    rest /= count;
  }

  const Axis& cols = axes_[col_axis_];
  const Axis& rows = axes_[row_axis_];
  std::array<std::byte*, kMaxOperands> corners = origins_;
  const auto move = [&](const Axis& axis, int64_t distance) {
    for (size_t k = 0; k < kMaxOperands; ++k) corners[k] += distance * axis.strides[k];
  };
  for (size_t a = 0; begin != 0 && a < axes_.size(); ++a) move(axes_[a], index[a]);

  const auto take_next = [&](Tile* tile) {
    tile->extent = {std::min(rows.step, rows.size - index[row_axis_]),
                    std::min(cols.step, cols.size - index[col_axis_])};
    for (size_t k = 0; k < kMaxOperands; ++k) {
      tile->operands[k] = {corners[k], rows.strides[k], cols.strides[k]};
    }
    for (size_t a = 0; a < axes_.size(); ++a) {
      const Axis& axis = axes_[a];
      const int64_t next = index[a] + axis.step < axis.size ? index[a] + axis.step : 0;
      move(axis, next - index[a]);
      index[a] = next;
      if (next != 0) break;
    }
  };

  // Each tile is described one visit early. Copying fields that have just been written would wait
  // for every store before them, which are those of the last visit and may have missed the cache.
  std::array<Tile, 2> tiles;
  take_next(&tiles[begin % 2]);
  for (int64_t t = begin; t < end; ++t) {
    if (t + 1 < end) take_next(&tiles[(t + 1) % 2]);
    visit(tiles[t % 2]);
  }
}

}  // namespace pten::cpu

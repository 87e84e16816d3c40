#include "pten/kernels/cpu/engine/tiles.h"

#include <algorithm>
#include <cstdlib>

#include "pten/core/ceil_div.h"

namespace pten::cpu {
namespace {

// When transposing, the least width of a tile: a cache line even of bytes.
constexpr int64_t kTransposedCols = 64;

// With fewer elements, a tile takes longer to find than to fill.
constexpr int64_t kSmallTile = 64;

TileGrid::Axes BroadcastAxes(std::span<const DenseTensor* const> operands) {
  const DDim& dims = operands[0]->dims();
  TileGrid::Axes axes;
  for (int from_end = 1; from_end <= dims.size(); ++from_end) {
    TileGrid::Axis axis = {dims[dims.size() - from_end]};
    if (axis.size == 1) continue;
    for (size_t k = 0; k < operands.size(); ++k) {
      const MetaTensor& meta = operands[k]->meta();
      const int own = meta.rank() - from_end;
      if (own < 0 || meta.dims()[own] == 1) continue;
      axis.strides[k] = meta.strides()[own] * ElementSize(meta.dtype());
    }
    axes.push_back(axis);
  }
  return axes;
}

}  // namespace

TileGrid::TileGrid(std::span<const DenseTensor* const> operands, int64_t capacity)
    : TileGrid(operands, BroadcastAxes(operands), capacity) {}

TileGrid::TileGrid(std::span<const DenseTensor* const> operands, Axes axes, int64_t capacity) {
  MergeAxes(axes);
  const bool transposes = MoveTransposedAxisToRows();
  Axis& cols = axes_[0];
  Axis& rows = axes_[1];
  const int64_t widest = transposes ? std::max(kTransposedCols, capacity / rows.size) : capacity;
  cols.step = std::min(cols.size, widest / kTransposedCols * kTransposedCols);
  rows.step = std::min(rows.size, capacity / cols.step);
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

// Into the output's memory order, and merged where every operand allows.
void TileGrid::MergeAxes(Axes& axes) {
  std::sort(axes.begin(), axes.end(), [](const Axis& a, const Axis& b) {
    return std::abs(a.strides[0]) < std::abs(b.strides[0]);
  });
  for (const Axis& axis : axes) {
    const auto continues = [&](int64_t inner_stride, int64_t stride) {
      return stride == inner_stride * axes_.back().size;
    };
    if (!axes_.empty() && std::equal(axes_.back().strides.begin(), axes_.back().strides.end(),
                                     axis.strides.begin(), continues)) {
      axes_.back().size *= axis.size;
    } else {
      axes_.push_back(axis);
    }
  }
  if (axes_.size() < 2) axes_.resize(2);
}

// If an input is closer-packed along another axis than along the columns, that axis gives the rows.
bool TileGrid::MoveTransposedAxisToRows() {
  for (size_t k = 1; k < kMaxOperands; ++k) {
    auto* tightest = axes_.begin();
    for (auto* axis = axes_.begin() + 1; axis != axes_.end(); ++axis) {
      const int64_t stride = std::abs(axis->strides[k]);
      if (stride != 0 && stride < std::abs(tightest->strides[k])) tightest = axis;
    }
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
  for (int64_t t = begin; t < end; ++t) {
    Tile tile;
    tile.extent = {std::min(rows.step, rows.size - index[row_axis_]),
                   std::min(cols.step, cols.size - index[col_axis_])};
    for (size_t k = 0; k < kMaxOperands && origins_[k] != nullptr; ++k) {
      int64_t offset = 0;
      for (size_t a = 0; a < axes_.size(); ++a) offset += index[a] * axes_[a].strides[k];
      tile.operands[k] = {origins_[k] + offset, rows.strides[k], cols.strides[k]};
    }
    visit(tile);
    for (size_t a = 0; a < axes_.size() && (index[a] += axes_[a].step) >= axes_[a].size; ++a) {
      index[a] = 0;
    }
  }
}

}  // namespace pten::cpu

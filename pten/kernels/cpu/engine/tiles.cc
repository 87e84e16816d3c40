#include "pten/kernels/cpu/engine/tiles.h"

#include <algorithm>
#include <cstdlib>

#include "pten/core/ceil_div.h"

namespace pten::cpu {
namespace {

// When transposing, the least width of a tile: a cache line even of bytes.
constexpr int64_t kTransposedCols = 64;

}  // namespace

TileGrid::TileGrid(std::span<const DenseTensor* const> operands, int64_t capacity) {
  CollectAxes(operands);
  const bool transposes = PickRowAxis();
  Axis& cols = axes_[0];
  Axis& rows = axes_[1];
  const int64_t widest = transposes ? std::max(kTransposedCols, capacity / rows.size) : capacity;
  cols.step = std::min(cols.size, widest / kTransposedCols * kTransposedCols);
  rows.step = std::min(rows.size, capacity / cols.step);
  for (const Axis& axis : axes_) size_ *= CeilDiv(axis.size, axis.step);

  int64_t element_bytes = 0;
  for (size_t k = 0; k < operands.size(); ++k) {
    origins_[k] = operands[k]->unchecked_data();
    element_bytes += static_cast<int64_t>(SizeOf(operands[k]->dtype()));
  }
  grain_ = CeilDiv(kGrainBytes, cols.step * rows.step * element_bytes);
}

// In the output's memory order, without axes of size 1, and merged where every operand allows.
void TileGrid::CollectAxes(std::span<const DenseTensor* const> operands) {
  const DDim& dims = operands[0]->dims();
  decltype(axes_) sorted;
  for (int from_end = 1; from_end <= dims.size(); ++from_end) {
    Axis axis = {dims[dims.size() - from_end]};
    if (axis.size == 1) continue;
    for (size_t k = 0; k < operands.size(); ++k) {
      const MetaTensor& meta = operands[k]->meta();
      const int own = meta.rank() - from_end;
      if (own < 0 || meta.dims()[own] == 1) continue;
      axis.strides[k] = meta.strides()[own] * static_cast<int64_t>(SizeOf(meta.dtype()));
    }
    sorted.push_back(axis);
  }
  std::sort(sorted.begin(), sorted.end(), [](const Axis& a, const Axis& b) {
    return std::abs(a.strides[0]) < std::abs(b.strides[0]);
  });

  for (const Axis& axis : sorted) {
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
bool TileGrid::PickRowAxis() {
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

void TileGrid::ForEach(int64_t begin, int64_t end, FunctionRef<void(const Tile&)> visit) const {
  std::array<int64_t, kMaxRank> index = {};
  for (size_t a = 0, rest = static_cast<size_t>(begin); rest != 0; ++a) {
    const auto count = static_cast<size_t>(CeilDiv(axes_[a].size, axes_[a].step));
    index[a] = static_cast<int64_t>(rest % count) * axes_[a].step;
    rest /= count;
  }

  const Axis& cols = axes_[0];
  const Axis& rows = axes_[1];
  for (int64_t t = begin; t < end; ++t) {
    Tile tile;
    tile.extent = {std::min(rows.step, rows.size - index[1]),
                   std::min(cols.step, cols.size - index[0])};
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

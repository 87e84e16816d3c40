#include "pten/kernels/cpu/engine/reduce/reduce_plan.h"

#include <algorithm>

#include "pten/core/ceil_div.h"

namespace pten::cpu {
namespace {

// With fewer elements than this, a call to a loop costs more than gathering them.
constexpr int64_t kWorthACall = 32;

// Small enough for any TotalsCodec, and for a band's totals to stay in the L1 cache.
constexpr int64_t kBandElements = 512;

// A block is read down its columns, which is fast while it spans little of the L1 cache.
constexpr int64_t kMaxBlockRowBytes = 512;
constexpr int64_t kMaxBlockBytes = 8 << 10;

// Long leaves spare work on partial totals. The limits are for accuracy, and for sharing out.
constexpr int64_t kMaxBands = kMaxArrays * kMaxRun / 2;
constexpr int64_t kMaxLeafBytes = 4 * kGrainBytes;

// Memory is slow to start a stream, so a large input has longer leaves, as long as it has this
// many.
constexpr int64_t kEnoughLeaves = 32;

}  // namespace

ReducePlan::ReducePlan(const Reduction& reduction, const TotalsCodec& codec)
    : input_(reduction.input), output_(reduction.output), repeats_(reduction.repeats) {
  for (const Reduction::Axis& axis : reduction.kept) kept_.push_back({axis});
  for (const Reduction::Axis& axis : reduction.reduced) reduced_.push_back({axis});
  if (kept_.size() < 2) kept_.resize(2);
  if (reduced_.empty()) reduced_.resize(1);
  rows_ = PickAxis(kept_, 1, kept_[0].size);
  depth_ = PickAxis(reduced_, 0, kept_[0].size * kept_[rows_].size);
  ChooseSteps(codec);
  for (const Axis& axis : kept_) tiles_ *= CeilDiv(axis.size, axis.step);
  for (const Axis& axis : reduced_) leaves_ *= CeilDiv(axis.size, axis.step);
}

// From `first` on, the innermost axis that is worth a call when each of its steps has `breadth`
// elements, or else the longest.
size_t ReducePlan::PickAxis(const Axes& axes, size_t first, int64_t breadth) {
  size_t best = first;
  for (size_t a = first + 1; a < axes.size() && axes[best].size * breadth < kWorthACall; ++a) {
    if (axes[a].size > axes[best].size) best = a;
  }
  return best;
}

void ReducePlan::ChooseSteps(const TotalsCodec& codec) {
  Axis& cols = kept_[0];
  Axis& rows = kept_[rows_];
  Axis& depth = reduced_[depth_];
  const int64_t size = codec.input_size();
  const int64_t capacity = codec.capacity();
  int64_t bytes = size;
  for (const Axis& axis : kept_) bytes *= axis.size;
  for (const Axis& axis : reduced_) bytes *= axis.size;
  const int64_t leaf = std::clamp(bytes / kEnoughLeaves, kGrainBytes, kMaxLeafBytes) / size;
  // A deep tile is a small one, so that there are enough of them to share out.
  const int64_t outputs = std::clamp<int64_t>(leaf / depth.size, 1, capacity);

  const bool depth_is_inner = depth.size > 1 && (cols.size == 1 || depth.stride < cols.stride);
  cols.step = std::min(cols.size, depth_is_inner ? outputs : capacity);
  rows.step = std::clamp<int64_t>(outputs / cols.step, 1, rows.size);

  const bool is_tiny = depth_is_inner ? cols.step * depth.size < 2 * kWorthACall
                                      : cols.step < 2 * kWorthACall && depth.size <= kMaxRun;
  const bool has_small_blocks =
      !depth_is_inner && codec.ReadsInPlace(cols.stride) && cols.step == cols.size &&
      depth.size <= 2 * kMaxRun && cols.size * codec.total_size() >= kMinBlockRowBytes &&
      cols.size * size <= kMaxBlockRowBytes && depth.size * depth.stride <= kMaxBlockBytes;
  if (rows.step > 1 && has_small_blocks) {
    direction_ = Direction::kByBlock;
    depth.step = depth.size;
  } else if (rows.step > 1 && is_tiny) {
    direction_ = Direction::kWholeTile;
    depth.step = kMaxRun;
  } else if (depth_is_inner) {
    direction_ = Direction::kAlongDepth;
    depth.step = codec.ReadsInPlace(depth.stride) ? RoundUp(leaf, capacity) : capacity;
  } else {
    // Several steps of the depth make one array if they are adjacent, or short enough to gather.
    if (depth.stride == cols.step * size || cols.step < kWorthACall) {
      band_ = std::max<int64_t>(kBandElements / cols.step, 1);
    }
    depth.step = band_ * std::min(kMaxBands, kMaxLeafBytes / (band_ * cols.step * size));
  }
  depth.step = std::min(depth.step, depth.size);
}

ReducePlan::OutputTile ReducePlan::TileAt(int64_t index) const {
  const Axis& cols = kept_[0];
  const Axis& rows = kept_[rows_];
  OutputTile tile = {
      index, {}, {input_, rows.stride, cols.stride}, {output_, rows.out_stride, cols.out_stride}};
  for (const Axis& axis : kept_) {
    const int64_t count = CeilDiv(axis.size, axis.step);
    const int64_t first = index % count * axis.step;
    index /= count;
    tile.input.data += first * axis.stride;
    tile.output.data += first * axis.out_stride;
    if (&axis == &cols) tile.extent.cols = std::min(axis.step, axis.size - first);
    if (&axis == &rows) tile.extent.rows = std::min(axis.step, axis.size - first);
  }
  return tile;
}

ReducePlan::Leaf ReducePlan::LeafAt(int64_t index) const {
  Leaf leaf = {0, 0};
  for (const Axis& axis : reduced_) {
    const int64_t count = CeilDiv(axis.size, axis.step);
    const int64_t first = index % count * axis.step;
    index /= count;
    leaf.offset += first * axis.stride;
    if (&axis == &reduced_[depth_]) leaf.depth = std::min(axis.step, axis.size - first);
  }
  return leaf;
}

}  // namespace pten::cpu

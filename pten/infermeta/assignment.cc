#include "pten/infermeta/assignment.h"

#include <algorithm>

#include "pten/core/check.h"
#include "pten/infermeta/shape.h"

namespace pten {

MetaTensor BroadcastValue(MetaTensor value, const DDim& dims) {
  DDim strides = DDim::Filled(dims.size(), 0);
  for (int own = 0, axis = dims.size() - value.rank(); own < value.rank(); ++own, ++axis) {
    const int64_t size = value.dims()[own];
    if (size == 1 || size == kUnknownDim) continue;
    PT_CHECK(axis >= 0 && (dims[axis] == size || dims[axis] == kUnknownDim), kInvalidArgument,
             "a value of shape {} does not broadcast to shape {}", value.dims(), dims);
    strides[axis] = value.strides()[own];
  }
  value.set_dims(dims, strides);
  return value;
}

MetaTensor ScatteredPart(const MetaTensor& x, const IntArray& axes, const IntArray& starts,
                         const IntArray& ends, const IntArray& strides,
                         const IntArray& decrease_axis, const IntArray& none_axes) {
  MetaTensor sliced;
  StridedSliceInferMeta(x, axes, starts, ends, strides, decrease_axis, &sliced);
  PT_CHECK(std::ranges::is_sorted(none_axes) && (none_axes.empty() || none_axes[0] >= 0),
           kInvalidArgument, "none_axes {} must ascend from 0 or more", none_axes);

  // Paddle may count past the last axis, for a None at the end of an index.
  IntArray positions;
  for (const int64_t axis : none_axes) {
    const int64_t dropped = std::ranges::count_if(
        decrease_axis, [&](int64_t other) { return NormalizeAxis(other, x.rank()) < axis; });
    positions.push_back(std::min<int64_t>(axis, x.rank()) - dropped + std::ssize(positions));
  }
  MetaTensor part;
  UnsqueezeInferMeta(sliced, positions, &part);
  return part;
}

void SliceScatterInferMeta(const MetaTensor& x, const MetaTensor& value, const IntArray& axes,
                           const IntArray& starts, const IntArray& ends, const IntArray& strides,
                           const IntArray& decrease_axis, const IntArray& none_axes,
                           MetaTensor* out) {
  BroadcastValue(value,
                 ScatteredPart(x, axes, starts, ends, strides, decrease_axis, none_axes).dims());
  out->share_meta(x);
}

}  // namespace pten

// slice, strided_slice and transpose: views that pick and order indices.
#include <algorithm>
#include <bitset>
#include <utility>

#include "pten/core/check.h"
#include "pten/infermeta/view.h"

namespace pten {
namespace {

using AxisSet = std::bitset<kMaxRank>;

// Normalises `axes[i]` and adds it to `seen`, which must not have it yet.
int ClaimAxis(const char* name, const IntArray& axes, size_t i, int rank, AxisSet* seen) {
  PT_CHECK(axes.known(i), kInvalidArgument, "{} must be known to infer a shape", name);
  PT_CHECK(axes[i] >= -rank && axes[i] < rank, kOutOfRange,
           "axis {} in {} {} is out of range for x of rank {}", axes[i], name, axes, rank);
  const int axis = NormalizeAxis(axes[i], rank);
  PT_CHECK(!(*seen)[static_cast<size_t>(axis)], kInvalidArgument, "{} {} names axis {} twice", name,
           axes, axis);
  (*seen)[static_cast<size_t>(axis)] = true;
  return axis;
}

struct Range {
  int64_t first;
  int64_t length;
};

// NumPy's rule for start:end:step on an axis of `size`.
Range Resolve(int64_t start, int64_t end, int64_t step, int64_t size) {
  const int64_t lowest = step > 0 ? 0 : -1;
  const auto bound = [&](int64_t index) {
    return std::clamp(index < 0 ? index + size : index, lowest, size + lowest);
  };
  const int64_t first = bound(start);
  const int64_t distance = bound(end) - first;
  if (step > 0 ? distance <= 0 : distance >= 0) return {0, 0};
  return {first, step == 1 ? distance : 1 + (distance + (step > 0 ? -1 : 1)) / step};
}

// Paddle's programs write x[-1] as a decreased slice from -1 to 0, or to 10000000 as "the end".
// Neither selects an element by the usual rule, the second once the axis is longer than that.
bool MeansLastElement(int64_t start, int64_t end, int64_t step) {
  return start == -1 && step == 1 && (end == 0 || end == 10'000'000);
}

// `steps` is null for steps of 1.
void InferSlice(const MetaTensor& x, const IntArray& axes, const IntArray& starts,
                const IntArray& ends, const IntArray* steps, const IntArray& decrease_axis,
                MetaTensor* out) {
  PT_CHECK(starts.size() == axes.size() && ends.size() == axes.size(), kInvalidArgument,
           "axes {}, starts {} and ends {} must have the same length", axes, starts, ends);
  AxisSet decreased;
  for (size_t i = 0; i < decrease_axis.size(); ++i) {
    ClaimAxis("decrease_axis", decrease_axis, i, x.rank(), &decreased);
  }

  DDim dims = x.dims();
  DDim strides = x.strides();
  int64_t offset = x.offset();
  AxisSet sliced;
  for (size_t i = 0; i < axes.size(); ++i) {
    const int axis = ClaimAxis("axes", axes, i, x.rank(), &sliced);
    const int64_t step = steps != nullptr ? (*steps)[i] : 1;
    const bool step_known = steps == nullptr || steps->known(i);
    PT_CHECK(step != 0 || !step_known, kInvalidArgument, "strides {} must not contain 0", *steps);
    if (dims[axis] == kUnknownDim || !starts.known(i) || !ends.known(i) || !step_known) {
      dims[axis] = kUnknownDim;
      continue;
    }
    const bool to_the_end =
        decreased[static_cast<size_t>(axis)] && MeansLastElement(starts[i], ends[i], step);
    const Range range = Resolve(starts[i], to_the_end ? dims[axis] : ends[i], step, dims[axis]);
    dims[axis] = range.length;
    if (x.numel() <= 0) continue;  // Its strides mean nothing, and could overflow.
    offset += range.first * strides[axis];
    if (range.length > 1) strides[axis] *= step;  // A step that is never taken could overflow.
  }

  if (decreased.any()) {
    const DDim all_dims = std::exchange(dims, {});
    const DDim all_strides = std::exchange(strides, {});
    for (int axis = 0; axis < x.rank(); ++axis) {
      if (decreased[static_cast<size_t>(axis)]) {
        PT_CHECK(all_dims[axis] == 1 || all_dims[axis] == kUnknownDim, kInvalidArgument,
                 "axis {} is in decrease_axis, so its length must be 1, but it is {}", axis,
                 all_dims[axis]);
      } else {
        dims.push_back(all_dims[axis]);
        strides.push_back(all_strides[axis]);
      }
    }
  } else {
    out->set_layout(x.layout());
  }
  out->set_dtype(x.dtype());
  out->set_dims(dims, strides);
  out->set_offset(out->numel() > 0 ? offset : 0);
}

}  // namespace

void SliceInferMeta(const MetaTensor& x, const IntArray& axes, const IntArray& starts,
                    const IntArray& ends, const IntArray& decrease_axis, MetaTensor* out) {
  InferSlice(x, axes, starts, ends, nullptr, decrease_axis, out);
}

void StridedSliceInferMeta(const MetaTensor& x, const IntArray& axes, const IntArray& starts,
                           const IntArray& ends, const IntArray& strides,
                           const IntArray& decrease_axis, MetaTensor* out) {
  PT_CHECK(strides.size() == axes.size(), kInvalidArgument,
           "axes {} and strides {} must have the same length", axes, strides);
  InferSlice(x, axes, starts, ends, &strides, decrease_axis, out);
}

void TransposeInferMeta(const MetaTensor& x, const IntArray& perm, MetaTensor* out) {
  PT_CHECK(perm.size() == static_cast<size_t>(x.rank()), kInvalidArgument,
           "perm {} must have one entry for each axis of x, which has shape {}", perm, x.dims());
  DDim dims;
  DDim strides;
  AxisSet used;
  for (size_t i = 0; i < perm.size(); ++i) {
    const int axis = ClaimAxis("perm", perm, i, x.rank(), &used);
    dims.push_back(x.dims()[axis]);
    strides.push_back(x.strides()[axis]);
  }
  out->set_dtype(x.dtype());
  out->set_dims(dims, strides);
  out->set_offset(x.offset());
  // Swapping spatial axes leaves the channels where they were.
  if (x.rank() > 0 && NormalizeAxis(perm[0], x.rank()) == 0 &&
      NormalizeAxis(perm[perm.size() - 1], x.rank()) == x.rank() - 1) {
    out->set_layout(x.layout());
  }
}

}  // namespace pten

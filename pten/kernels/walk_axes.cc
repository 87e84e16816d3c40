#include "pten/kernels/walk_axes.h"

#include <algorithm>
#include <cstdlib>

namespace pten {

void WalkAxes::Merge() {
  std::sort(begin(), end(), [](const WalkAxis& a, const WalkAxis& b) {
    return std::abs(a.strides[0]) < std::abs(b.strides[0]);
  });
  const auto continues = [](const WalkAxis& inner, const WalkAxis& outer) {
    return std::ranges::equal(inner.strides, outer.strides, [&](int64_t step, int64_t stride) {
      return stride == step * inner.size;
    });
  };
  size_t merged = 0;
  for (const WalkAxis& axis : *this) {
    if (merged > 0 && continues(axes_[merged - 1], axis)) {
      axes_[merged - 1].size *= axis.size;
    } else if (axis.size != 1) {
      axes_[merged++] = axis;
    }
  }
  size_ = merged;
}

size_t WalkAxes::Tightest(size_t operand) const {
  size_t tightest = 0;
  for (size_t axis = 1; axis < size_; ++axis) {
    const int64_t stride = std::abs(axes_[axis].strides[operand]);
    if (stride != 0 && stride < std::abs(axes_[tightest].strides[operand])) tightest = axis;
  }
  return tightest;
}

WalkAxes BroadcastAxes(std::span<const DenseTensor* const> operands) {
  const DDim& dims = operands[0]->dims();
  WalkAxes axes;
  for (int from_end = 1; from_end <= dims.size(); ++from_end) {
    WalkAxis axis = {dims[dims.size() - from_end]};
    for (size_t k = 0; k < operands.size(); ++k) {
      const MetaTensor& meta = operands[k]->meta();
      const int own = meta.rank() - from_end;
      if (own < 0 || meta.dims()[own] == 1) continue;
      axis.strides[k] = meta.strides()[own] * ElementSize(meta.dtype());
    }
    axes.Add(axis);
  }
  return axes;
}

WalkAxes TileAxes(const DenseTensor& x, const DenseTensor& out) {
  const int64_t element_size = ElementSize(x.dtype());
  WalkAxes axes;
  for (int axis = out.meta().rank() - 1, own = x.meta().rank() - 1; axis >= 0; --axis, --own) {
    if (out.dims()[axis] == 1) continue;
    const int64_t size = own >= 0 ? x.dims()[own] : 1;
    const int64_t repeats = out.dims()[axis] / size;
    const int64_t stride = out.strides()[axis] * element_size;
    if (size > 1) axes.Add({size, {stride, x.strides()[own] * element_size}});
    if (repeats > 1) axes.Add({repeats, {size * stride, 0}});
  }
  return axes;
}

}  // namespace pten

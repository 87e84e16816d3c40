// The leading axes of two tensors of matrices, broadcast, and merged where their strides allow.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "pten/core/dense_tensor.h"

namespace pten {

class Batches {
 public:
  // In elements.
  struct Offsets {
    int64_t x = 0;
    int64_t y = 0;
    int64_t out = 0;
  };
  struct Axis {
    int64_t size = 1;
    Offsets step = {};
  };

  // The result is contiguous and not empty, with `out_step` elements for each pair of matrices.
  Batches(const DenseTensor& x, const DenseTensor& y, int64_t out_step) {
    for (int from_end = 3; from_end <= std::max(x.dims().size(), y.dims().size()); ++from_end) {
      const auto size = [&](const DenseTensor& tensor) {
        return from_end <= tensor.dims().size() ? tensor.dims().at(-from_end) : 1;
      };
      const auto stride = [&](const DenseTensor& tensor) {
        return size(tensor) > 1 ? tensor.strides().at(-from_end) : 0;
      };
      const Axis axis = {std::max(size(x), size(y)), {stride(x), stride(y), out_step}};
      if (axis.size > 1) Append(axis);
      out_step *= axis.size;
    }
  }

  int64_t count() const {
    int64_t count = 1;
    for (const Axis& axis : axes_) count *= axis.size;
    return count;
  }

  Offsets operator[](int64_t index) const {
    Offsets offsets;
    for (const Axis& axis : axes_) {
      const int64_t i = index < axis.size ? index : index % axis.size;
      offsets.x += i * axis.step.x;
      offsets.y += i * axis.step.y;
      offsets.out += i * axis.step.out;
      if (i == index) break;
      index /= axis.size;
    }
    return offsets;
  }

  // Where no axis is left, these give one of size 1.
  Axis innermost() const { return axes_.empty() ? Axis() : axes_.front(); }
  Axis TakeInnermost() { return Take(axes_.begin()); }
  Axis TakeLongest() { return Take(std::ranges::max_element(axes_, {}, &Axis::size)); }

  void SwapInputs() {
    for (Axis& axis : axes_) std::swap(axis.step.x, axis.step.y);
  }

 private:
  void Append(const Axis& outer) {
    const Axis inner = axes_.empty() ? Axis() : axes_.back();
    if (inner.size > 1 && outer.step.x == inner.size * inner.step.x &&
        outer.step.y == inner.size * inner.step.y) {
      axes_.back().size *= outer.size;
    } else {
      axes_.push_back(outer);
    }
  }

  Axis Take(std::vector<Axis>::iterator position) {
    if (axes_.empty()) return {};
    const Axis axis = *position;
    axes_.erase(position);
    return axis;
  }

  std::vector<Axis> axes_;  // The innermost first.
};

}  // namespace pten

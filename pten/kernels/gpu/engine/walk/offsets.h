#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "pten/kernels/gpu/engine/divisor.h"
#include "pten/kernels/walk_axes.h"

namespace pten::gpu {

// From a flat index over some axes of a walk to the offset of each operand, in bytes. It belongs in
// a __grid_constant__ parameter, which a loop can index without a copy.
class Offsets {
 public:
  // The innermost comes first.
  void Add(const WalkAxis& axis) {
    if (count_ > 1) inner_[inner_rank_++] = outermost_;
    outermost_.size = Divisor<int32_t>(axis.size);
    for (size_t k = 0; k < kMaxOperands; ++k) {
      outermost_.strides[k] = static_cast<int32_t>(axis.strides[k]);
    }
    count_ *= outermost_.size.value();
  }

  int32_t count() const { return count_; }

  __device__ std::array<int32_t, kMaxOperands> At(int32_t index) const {
    std::array<int32_t, kMaxOperands> offsets = {};
#pragma unroll 1
    for (int axis = 0; axis < inner_rank_; ++axis) {
      const auto [outer, own] = inner_[axis].size.Divide(index);
      for (size_t k = 0; k < kMaxOperands; ++k) offsets[k] += own * inner_[axis].strides[k];
      index = outer;
    }
    for (size_t k = 0; k < kMaxOperands; ++k) offsets[k] += index * outermost_.strides[k];
    return offsets;
  }

 private:
  struct Axis {
    Divisor<int32_t> size;
    int32_t strides[kMaxOperands] = {};
  };

  int32_t count_ = 1;
  Axis outermost_;  // It needs no division, and most walks have no other.
  int inner_rank_ = 0;
  Axis inner_[WalkAxes::kCapacity];
};

}  // namespace pten::gpu

// From the number of an output element to where it goes, where its taps count from, and its entries
// in the tables. Layouts need no code of their own: batches and channels are axes without a table.
#pragma once

#include <cuda_runtime.h>

#include <array>
#include <cstdint>
#include <span>

#include "pten/core/dense_tensor.h"
#include "pten/kernels/gpu/engine/divisor.h"
#include "pten/kernels/gpu/engine/resize/tap_table.h"

namespace pten::gpu {

// Of one element, or what a step along an axis adds to it.
template <class Index>
struct BlendPosition {
  Index from;
  Index to;
  Index outputs[2];  // Its index on the axis of each pass.
};

class BlendShape {
 public:
  struct Axis {
    int64_t size;
    BlendPosition<int64_t> step;
  };

  // Walks `to` in row-major order. `from` differs from it on the axes of one or two `passes`.
  BlendShape(const MetaTensor& from, std::span<const Pass> passes, const MetaTensor& to);

  // Joined where they can be, and the innermost first.
  std::span<const Axis> axes() const { return {axes_.data(), rank_}; }

  // Whether each `lanes` elements in turn are adjacent in `to`, and at a multiple of `lanes`.
  bool StoresPacks(int lanes) const;

  // Whether they have the same taps too, and those read such elements.
  bool LoadsPacks(int lanes) const;

 private:
  std::array<Axis, kMaxRank> axes_ = {};
  size_t rank_ = 0;
  int64_t tap_stride_bits_ = 0;
};

// The number of elements from the lowest to the highest.
int64_t ReachOf(const MetaTensor& meta);

template <class Index>
class BlendWalk {
 public:
  explicit BlendWalk(const BlendShape& shape) {
    const auto narrow = [](int64_t value) { return static_cast<Index>(value); };
    for (const auto& [size, step] : shape.axes()) {
      axes_[rank_++] = {
          Divisor<Index>(size),
          {narrow(step.from), narrow(step.to), {narrow(step.outputs[0]), narrow(step.outputs[1])}}};
      count_ *= narrow(size);
    }
  }

  __host__ __device__ Index count() const { return count_; }

  __device__ BlendPosition<Index> operator[](Index element) const {
    BlendPosition<Index> position = {};
    const auto advance = [&](const Axis& axis) {
      const auto [rest, index] = axis.size.Divide(element);
      position.from += index * axis.step.from;
      position.to += index * axis.step.to;
      position.outputs[0] += index * axis.step.outputs[0];
      position.outputs[1] += index * axis.step.outputs[1];
      element = rest;
    };
#pragma unroll
    for (int i = 0; i < kUsualRank; ++i) advance(axes_[i]);
#pragma unroll 1
    for (int i = kUsualRank; i < rank_; ++i) advance(axes_[i]);
    return position;
  }

 private:
  // So many axes are walked without a loop. Those past the rank have size 1.
  static constexpr int kUsualRank = 3;

  struct Axis {
    Divisor<Index> size;
    BlendPosition<Index> step;
  };

  Axis axes_[kMaxRank] = {};
  int rank_ = 0;
  Index count_ = 1;
};

}  // namespace pten::gpu

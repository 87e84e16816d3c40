// A walk in the output's order, with a run for each thread. The two innermost axes make a plane,
// and the others count the planes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "pten/kernels/gpu/engine/walk/offsets.h"
#include "pten/kernels/gpu/engine/walk/run.h"
#include "pten/kernels/gpu/engine/walk/walk.h"

namespace pten::gpu {

class Sweep {
 public:
  // A run, and where its plane starts in each operand.
  struct Place {
    Run run;
    std::array<int32_t, kMaxOperands> planes;
  };

  // Over one piece, in runs of `lanes` elements, each of `out_size` bytes in the output.
  Sweep(const Walk& walk, int lanes, int64_t out_size);

  __host__ __device__ int32_t runs() const { return runs_; }

  // The run may be empty.
  template <int kLanes>
  __device__ Place At(int32_t index) const {
    const auto [plane, nth] = runs_per_plane_.Divide(index);
    const std::array<int32_t, kMaxOperands> offsets = planes_.At(plane);
    return {cut_.Nth<kLanes>(nth, plane_size_, origins_[0] + offsets[0]), offsets};
  }

  template <class T, int kLanes>
  __device__ Words<T, kLanes> Read(size_t operand, const Place& place) const {
    return gpu::Read<T, kLanes>(Start(operand, place), strides_[operand], place.run);
  }

  template <class T, int kLanes>
  __device__ void Write(const Words<T, kLanes>& words, const Place& place) const {
    gpu::Write<T, kLanes>(words, Start(0, place), strides_[0], place.run);
  }

 private:
  // A row of fewer runs loses too much at its ends, unless it shares them with the next.
  static constexpr int64_t kRunsInLongRow = 4;

  __device__ std::byte* Start(size_t operand, const Place& place) const {
    return origins_[operand] +
           (place.planes[operand] + strides_[operand].OffsetOf(place.run.row, place.run.col));
  }

  Walk::Origins origins_;
  std::array<PlaneStrides, kMaxOperands> strides_;
  Cut cut_;
  int32_t plane_size_;
  Divisor<int32_t> runs_per_plane_;
  int32_t runs_;
  Offsets planes_;
};

inline Sweep::Sweep(const Walk& walk, int lanes, int64_t out_size) : origins_(walk.origins) {
  const WalkAxis cols = walk.axes[0];
  const bool is_packed = cols.strides[0] == out_size;
  const auto is_aligned = [&](size_t axis) { return walk.IsAligned(0, axis, lanes * out_size); };
  // Gaps between the rows of the output may shift each within a pack. A long one is then a plane.
  const bool rows_shift =
      is_packed && walk.axes[1].strides[0] != cols.size * out_size && !is_aligned(1);
  const size_t plane_rank = rows_shift && cols.size >= kRunsInLongRow * lanes ? 1 : 2;
  const WalkAxis rows = plane_rank == 2 ? walk.axes[1] : WalkAxis();
  const Rows shape(cols.size);
  for (size_t k = 0; k < kMaxOperands; ++k) {
    strides_[k] = PlaneStrides(shape, rows.strides[k], cols.strides[k]);
  }
  for (size_t axis = plane_rank; axis < walk.axes.size(); ++axis) planes_.Add(walk.axes[axis]);

  cut_ = Cut(shape, out_size, is_packed && !is_aligned(plane_rank));
  plane_size_ = static_cast<int32_t>(rows.size * cols.size);
  runs_per_plane_ = Divisor<int32_t>(cut_.CountRuns(plane_size_, lanes));
  runs_ = runs_per_plane_.value() * planes_.count();
}

}  // namespace pten::gpu

// The walk over strided, broadcast tensors that copies and elementwise operators share.
//
// Axes that are adjacent in memory merge, and the rest is cut into rectangles that fit in the
// cache. Working in two dimensions keeps the inner loops long when the last axis is short, as in
// [N, 3], and keeps reads local when an input is transposed.
#pragma once

#include <absl/container/inlined_vector.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "pten/backends/cpu/cpu_allocator.h"
#include "pten/core/dense_tensor.h"
#include "pten/core/function_ref.h"
#include "pten/kernels/walk_axes.h"

namespace pten::cpu {

// About 5 microseconds of memory traffic: the least that is worth handing to another thread.
inline constexpr int64_t kGrainBytes = 128 << 10;

inline constexpr int64_t kCacheLine = kCpuAlignment;

// The most 32-bit lanes that any target has.
inline constexpr int64_t kMaxLanes = 16;

// Where a rectangle of elements lies. Strides are in bytes.
struct Patch {
  std::byte* data = nullptr;
  int64_t row_stride = 0;
  int64_t col_stride = 0;

  std::byte* at(int64_t row, int64_t col = 0) const {
    return data + row * row_stride + col * col_stride;
  }
  Patch Sub(int64_t row, int64_t col) const { return {at(row, col), row_stride, col_stride}; }
  bool operator==(const Patch&) const = default;
};

inline Patch Transposed(Patch patch) { return {patch.data, patch.col_stride, patch.row_stride}; }

struct Extent {
  int64_t rows = 0;
  int64_t cols = 0;

  bool operator==(const Extent&) const = default;
};

struct Tile {
  Extent extent;
  std::array<Patch, kMaxOperands> operands;
};

class TileGrid {
 public:
  // `operands` is the output, which is not empty, and then inputs that broadcast to its shape.
  // A tile has at most `capacity` elements.
  TileGrid(std::span<const DenseTensor* const> operands, int64_t capacity);

  // Walks `axes` in place of the operands' own, in any order.
  TileGrid(std::span<const DenseTensor* const> operands, WalkAxes axes, int64_t capacity);

  int64_t size() const { return size_; }

  // The tiles that make kGrainBytes.
  int64_t grain() const { return grain_; }

  void ForEach(int64_t begin, int64_t end, FunctionRef<void(const Tile&)> visit) const;

 private:
  struct Axis : WalkAxis {
    int64_t step = 1;  // How much of it one tile covers.
  };

  bool MoveTransposedAxisToRows(const WalkAxes& axes);
  void PickLongerRows(int64_t capacity);
  void WalkRepeatsFirst();

  // In the order of the walk, innermost first.
  absl::InlinedVector<Axis, kMaxRank> axes_;
  size_t col_axis_ = 0;
  size_t row_axis_ = 1;
  std::array<std::byte*, kMaxOperands> origins_ = {};
  int64_t size_ = 1;
  int64_t grain_ = 1;
};

}  // namespace pten::cpu

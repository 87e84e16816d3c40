// The axes along which a copy or an elementwise operator walks its strided, broadcast operands.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "pten/core/dense_tensor.h"

namespace pten {

// The output, and then the inputs.
inline constexpr size_t kMaxOperands = 4;

struct WalkAxis {
  int64_t size = 1;
  std::array<int64_t, kMaxOperands> strides = {};  // Of each operand, in bytes.
};

// None has size 1.
class WalkAxes {
 public:
  // `tile` makes two axes of each, and a copy may take a complex number as its two parts.
  static constexpr size_t kCapacity = 2 * kMaxRank + 1;

  void Add(const WalkAxis& axis) {
    if (axis.size != 1) axes_[size_++] = axis;
  }

  // Into the output's memory order, innermost first, and merged where every operand allows.
  void Merge();

  // Of merged axes, the one along which `operand` is closest packed. It is 0 unless transposed.
  size_t Tightest(size_t operand) const;

  size_t size() const { return size_; }
  WalkAxis* begin() { return axes_.data(); }
  WalkAxis* end() { return begin() + size_; }
  const WalkAxis* begin() const { return axes_.data(); }
  const WalkAxis* end() const { return begin() + size_; }

  // Past the last, the size is 1.
  WalkAxis operator[](size_t axis) const { return axis < size_ ? axes_[axis] : WalkAxis(); }

 private:
  std::array<WalkAxis, kCapacity> axes_;
  size_t size_ = 0;
};

// `operands` is the output, which is not empty, and then inputs that broadcast to its shape.
WalkAxes BroadcastAxes(std::span<const DenseTensor* const> operands);

// Those of `tile`, as one broadcast copy. Each axis of `out`, which is not empty, is two: which
// repeat, and the place within it. The first has stride 0 in `x`.
WalkAxes TileAxes(const DenseTensor& x, const DenseTensor& out);

}  // namespace pten

// Tensors as lines along one axis, which a kernel may treat independently of each other.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>

#include "pten/core/function_ref.h"
#include "pten/core/meta_tensor.h"
#include "pten/kernels/walk_axes.h"

namespace pten {

struct Lines {
  using Offsets = std::array<int64_t, kMaxOperands>;  // Of each operand, in bytes.

  // The lines along `axis` of the shape `dims`, which is not empty. The operands have its rank, and
  // the first decides the order of the lines. One that is null has strides of 0, as has any axis of
  // size 1.
  Lines(const DDim& dims, int axis, std::initializer_list<const MetaTensor*> operands);

  // Cuts the lines [begin, end) into runs of at most `most` that are `around[0].strides` apart.
  void ForEachRun(int64_t begin, int64_t end, int64_t most,
                  FunctionRef<void(const Offsets& first, int64_t lines)> visit) const;

  WalkAxis along;
  WalkAxes around;  // Merged.
  int64_t count = 1;
};

}  // namespace pten

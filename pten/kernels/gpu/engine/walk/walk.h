// The walk over strided, broadcast tensors that copies and elementwise operators share, as the host
// plans it. Its kernels index with 32 bits only: a larger walk is cut into pieces.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "pten/backends/gpu/gpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/core/function_ref.h"
#include "pten/kernels/walk_axes.h"

namespace pten::gpu {

struct Walk {
  using Origins = std::array<std::byte*, kMaxOperands>;

  // `operands` is the output, which is not empty, and then inputs that broadcast to its shape.
  explicit Walk(std::span<const DenseTensor* const> operands);

  // The axes may be in any order.
  Walk(const Origins& first_elements, const WalkAxes& any_axes);

  // Whether the address of `operand` is a multiple of `bytes` wherever the axes before `axis`
  // start.
  bool IsAligned(size_t operand, size_t axis, int64_t bytes) const;

  Origins origins;
  WalkAxes axes;  // Merged, and forwards in the output.
};

// Within a piece, no count or offset exceeds 2^30.
void ForEachPiece(const GPUContext& ctx, const Walk& walk, FunctionRef<void(const Walk&)> visit);

}  // namespace pten::gpu

#include "pten/kernels/gpu/engine/walk/walk.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "pten/core/ceil_div.h"
#include "pten/kernels/gpu/engine/pack.h"

namespace pten::gpu {
namespace {

// Half of what int32_t holds, so that a kernel may step once more past the end.
constexpr int64_t kMaxReach = (int64_t{1} << 30) - 1;

Walk::Origins OriginsOf(std::span<const DenseTensor* const> operands) {
  Walk::Origins origins = {};
  std::ranges::transform(operands, origins.begin(), &DenseTensor::unchecked_data);
  return origins;
}

void Advance(const WalkAxis& axis, int64_t steps, Walk::Origins* origins) {
  for (size_t k = 0; k < kMaxOperands; ++k) (*origins)[k] += steps * axis.strides[k];
}

// A bound on every index and offset along `axes`.
int64_t Reach(std::span<const WalkAxis> axes) {
  int64_t count = 1;
  std::array<int64_t, kMaxOperands> spans = {};
  for (const WalkAxis& axis : axes) {
    count *= axis.size;
    for (size_t k = 0; k < kMaxOperands; ++k) {
      spans[k] += (axis.size - 1) * std::abs(axis.strides[k]);
    }
  }
  return std::max(count - 1, std::ranges::max(spans));
}

void Split(const Walk& walk, int64_t max_reach, FunctionRef<void(const Walk&)> visit) {
  if (Reach(walk.axes) <= max_reach) return visit(walk);
  WalkAxes axes = walk.axes;
  WalkAxis& longest = *std::ranges::max_element(
      axes, {}, [](const WalkAxis& axis) { return Reach(std::span(&axis, 1)); });
  const int64_t size = longest.size;
  // The second half is aligned as the first is.
  const int64_t half = size > kPackBytes ? RoundUp(size / 2, kPackBytes) : size / 2;

  Walk::Origins origins = walk.origins;
  longest.size = half;
  Split(Walk(origins, axes), max_reach, visit);
  Advance(longest, half, &origins);
  longest.size = size - half;
  Split(Walk(origins, axes), max_reach, visit);
}

}  // namespace

Walk::Walk(std::span<const DenseTensor* const> operands)
    : Walk(OriginsOf(operands), BroadcastAxes(operands)) {}

Walk::Walk(const Origins& first_elements, const WalkAxes& any_axes)
    : origins(first_elements), axes(any_axes) {
  for (WalkAxis& axis : axes) {
    if (axis.strides[0] >= 0) continue;
    Advance(axis, axis.size - 1, &origins);
    for (int64_t& stride : axis.strides) stride = -stride;
  }
  axes.Merge();
}

bool Walk::IsAligned(size_t operand, size_t axis, int64_t bytes) const {
  for (; axis < axes.size(); ++axis) {
    if (axes[axis].strides[operand] % bytes != 0) return false;
  }
  return gpu::IsAligned(origins[operand], static_cast<size_t>(bytes));
}

void ForEachPiece(const GPUContext& ctx, const Walk& walk, FunctionRef<void(const Walk&)> visit) {
  // The pieces stand for 64-bit indices, so the option that tests those cuts every walk.
  Split(walk, ctx.wide_indices() ? std::min(kMaxReach, Reach(walk.axes) * 3 / 4) : kMaxReach,
        visit);
}

}  // namespace pten::gpu

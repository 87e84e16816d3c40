#include "pten/kernels/gpu/engine/element_loop.h"

#include <array>

#include "pten/kernels/gpu/engine/copy.h"
#include "pten/kernels/gpu/engine/walk/transpose.h"
#include "pten/kernels/scratch.h"

namespace pten::gpu {
namespace {

// With fewer columns, a sweep reads each of them in order, and needs no help.
constexpr int64_t kMinCols = 8;

// A smaller input is gathered from the cache in less time than a launch takes.
constexpr int64_t kMinBytes = 64 << 10;

// Points the walk at a copy of input `k`, if that pays. The copy is not broadcast.
Scratch<std::byte> Reorder(const GPUContext& ctx, size_t k, DataType dtype, Walk* walk) {
  int64_t bytes = ElementSize(dtype);
  if (walk->axes[0].size < kMinCols || !NeedsTiles(*walk, k, bytes)) return {};
  WalkAxes reordered = walk->axes;
  WalkAxes own;
  for (WalkAxis& axis : reordered) {
    if (axis.strides[k] == 0) continue;
    own.Add({axis.size, {bytes, axis.strides[k]}});
    axis.strides[k] = bytes;
    bytes *= axis.size;
  }
  if (bytes < kMinBytes) return {};

  Scratch<std::byte> copy(ctx, bytes);
  Copy(ctx, Walk({copy.data(), walk->origins[k]}, own), dtype);
  walk->origins[k] = copy.data();
  *walk = Walk(walk->origins, reordered);
  return copy;
}

}  // namespace

void RunElementLoop(const GPUContext& ctx, std::span<const DenseTensor* const> operands,
                    FunctionRef<void(const Walk&)> launch) {
  if (operands[0]->numel() == 0) return;
  Walk walk(operands);
  std::array<Scratch<std::byte>, kMaxOperands> copies;
  for (size_t k = 1; k < operands.size(); ++k) {
    copies[k] = Reorder(ctx, k, operands[k]->dtype(), &walk);
  }
  ForEachPiece(ctx, walk, launch);
}

}  // namespace pten::gpu

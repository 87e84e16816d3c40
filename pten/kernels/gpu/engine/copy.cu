#include "pten/kernels/gpu/engine/copy.h"
#include "pten/kernels/gpu/engine/walk/map.h"
#include "pten/kernels/gpu/engine/walk/transpose.h"

namespace pten::gpu {
namespace {

struct Identity {
  template <class T>
  __device__ T operator()(T x) const {
    return x;
  }
};

// Joins neighbouring elements of `size` bytes while both sides keep them together and aligned, and
// returns the new size. A pixel of four bytes then moves as one word.
int64_t JoinElements(int64_t size, Walk* walk) {
  for (; size < kPackBytes; size *= 2) {
    const WalkAxis inner = walk->axes[0];
    if (inner.size % 2 != 0 || inner.strides[0] != size || inner.strides[1] != size) break;
    if (!walk->IsAligned(0, 1, 2 * size) || !walk->IsAligned(1, 1, 2 * size)) break;
    *walk->axes.begin() = {inner.size / 2, {2 * size, 2 * size}};
  }
  walk->axes.Merge();
  return size;
}

}  // namespace

void Copy(const GPUContext& ctx, const DenseTensor& from, const DenseTensor& to) {
  if (to.numel() == 0) return;
  const DenseTensor* const operands[] = {&to, &from};
  Copy(ctx, Walk(operands), to.dtype());
}

void Copy(const GPUContext& ctx, const Walk& walk, DataType dtype) {
  Walk joined = walk;
  int64_t size = ElementSize(dtype);
  if (IsComplex(dtype)) {  // It may be aligned only as its parts are.
    size /= 2;
    joined.axes.Add({2, {size, size}});
    joined.axes.Merge();
  }
  size = JoinElements(size, &joined);

  ForEachPiece(ctx, joined, [&](const Walk& piece) {
    if (NeedsTiles(piece, 1, size)) return CopyInTiles(ctx, piece, size);
    VisitBits(size, [&]<class T>(TypeTag<T>) { MapPiece<T, T>(ctx, Identity(), piece); });
  });
}

}  // namespace pten::gpu

#include "pten/kernels/linalg_kernels.h"

#include <cstdint>

#include "pten/kernels/gpu/engine/copy.h"
#include "pten/kernels/gpu/engine/cublas.h"

namespace pten::gpu {
namespace {

// A borrowed complex number may be aligned only as its parts are, which is too little for cuBLAS.
bool IsAlignedToElement(const DenseTensor& tensor) {
  return reinterpret_cast<uintptr_t>(tensor.unchecked_data()) % SizeOf(tensor.dtype()) == 0;
}

// cuBLAS does not promise to take a negative step from one matrix to the next.
bool StepsBackwards(const DenseTensor& tensor) {
  for (int axis = 0; axis < tensor.dims().size(); ++axis) {
    if (tensor.dims()[axis] > 1 && tensor.strides()[axis] < 0) return true;
  }
  return false;
}

// `factor`, or a copy that cuBLAS can read. A batch axis that is broadcast stays so.
DenseTensor Readable(const GPUContext& ctx, const DenseTensor& factor) {
  if (Matrix::Of(factor).layout() && !StepsBackwards(factor) && IsAlignedToElement(factor)) {
    return factor;
  }
  DDim distinct = factor.dims();
  for (int axis = 0; axis < distinct.size() - 2; ++axis) {
    if (factor.strides()[axis] == 0) distinct[axis] = 1;
  }
  DenseTensor copy = Packed(ctx, Box(factor, DDim::Filled(distinct.size(), 0), distinct));
  DDim strides = copy.strides();
  for (int axis = 0; axis < distinct.size(); ++axis) {
    if (distinct[axis] == 1) strides[axis] = 0;
  }
  copy.mutable_meta()->set_dims(factor.dims(), strides);
  return copy;
}

void Multiply(const GPUContext& ctx, const Factors& factors, const DenseTensor& out) {
  const DenseTensor x = Readable(ctx, factors.x);
  const DenseTensor y = Readable(ctx, factors.y);
  if (IsAlignedToElement(out)) return MultiplyWithCublas(ctx, {x, y}, out);
  const DenseTensor aligned(ctx.allocator(), {out.dtype(), out.dims()});
  MultiplyWithCublas(ctx, {x, y}, aligned);
  Copy(ctx, aligned, out);
}

}  // namespace
}  // namespace pten::gpu

PT_REGISTER_LINALG_KERNELS(GPU, pten::gpu::Multiply)

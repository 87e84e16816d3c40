// Tensors in the shape that an engine wants. Nothing is checked.
#pragma once

#include <algorithm>
#include <cstdint>

#include "pten/core/dense_tensor.h"
#include "pten/kernels/cpu/engine/copy.h"

namespace pten::cpu {

// `count` indices of `axis` from `first`, or as many as there are.
inline DenseTensor Narrow(DenseTensor tensor, int axis, int64_t first, int64_t count) {
  MetaTensor& meta = *tensor.mutable_meta();
  DDim dims = meta.dims();
  dims[axis] = std::min(count, dims[axis] - first);
  meta.set_offset(meta.offset() + first * meta.strides()[axis]);
  meta.set_dims(dims, meta.strides());
  return tensor;
}

// Axis i of the view is axis `order[i]` of the tensor.
inline DenseTensor Permuted(DenseTensor tensor, const DDim& order) {
  DDim dims;
  DDim strides;
  for (const int64_t axis : order) {
    dims.push_back(tensor.dims()[static_cast<int>(axis)]);
    strides.push_back(tensor.strides()[static_cast<int>(axis)]);
  }
  tensor.mutable_meta()->set_dims(dims, strides);
  return tensor;
}

// A contiguous copy.
inline DenseTensor Packed(const CPUContext& ctx, const DenseTensor& tensor) {
  DenseTensor packed(ctx.allocator(), {tensor.dtype(), tensor.dims()});
  Copy(ctx, tensor, packed);
  return packed;
}

}  // namespace pten::cpu

#pragma once

#include "pten/core/dense_tensor.h"

namespace pten {

// A view in which `axis` runs backwards.
inline DenseTensor Reversed(DenseTensor tensor, int axis) {
  MetaTensor& meta = *tensor.mutable_meta();
  if (meta.numel() == 0 || meta.dims()[axis] == 1) return tensor;  // Its stride may be anything.
  DDim strides = meta.strides();
  meta.set_offset(meta.offset() + (meta.dims()[axis] - 1) * strides[axis]);
  strides[axis] = -strides[axis];
  meta.set_dims(meta.dims(), strides);
  return tensor;
}

}  // namespace pten

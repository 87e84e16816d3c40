// What the kernels of roi_align have in common.
#pragma once

#include <cuda_runtime.h>

#include <cmath>
#include <cstdint>

#include "pten/core/float16.h"
#include "pten/kernels/funcs/roi_align.h"

namespace pten::gpu {

// A batch of boxes. `corners` and `out` point at the first, and `x` at its image. Strides are in
// elements.
template <class Element, class T = ComputeType<Element>>
struct Pooling {
  __host__ __device__ int64_t bins() const { return geometry.rows.bins * geometry.cols.bins; }

  funcs::RoiGeometry geometry;
  int64_t channels;
  int32_t boxes;
  const T* corners;

  const Element* x;
  int64_t image_stride;
  int64_t row_stride;
  int64_t col_stride;
  int64_t channel_stride;

  Element* out;
  int64_t out_bin_stride;
  int64_t out_channel_stride;
};

// One more term of a sum, or of a maximum that keeps any NaN.
template <class T>
__device__ T TakeIn(bool takes_max, T pooled, T weight, T value) {
  if (!takes_max) return std::fma(weight, value, pooled);
  const T term = weight * value;
  return term > pooled || std::isnan(term) ? term : pooled;
}

}  // namespace pten::gpu

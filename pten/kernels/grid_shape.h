#pragma once

#include <cstdint>

#include "pten/core/dense_tensor.h"
#include "pten/kernels/funcs/grid_sample.h"

namespace pten {

// The sizes of a grid_sample that is not empty, whatever its layout. T is the type of the
// arithmetic. The strides are those of x, in elements.
template <class T>
struct GridShape {
  GridShape(const DenseTensor& x, GridMode mode, GridPadding padding, bool align_corners,
            const DenseTensor& out)
      : rank(x.dims().size() - 2),
        channels_last(IsChannelsLast(out.layout())),
        images(x.dims()[0]),
        channels(x.dims()[channels_last ? rank + 1 : 1]),
        points(out.numel() / images / channels) {
    // Strides that lead to no element may hold anything.
    const auto stride = [&](int axis) {
      return x.numel() > 0 && x.dims()[axis] > 1 ? x.strides()[axis] : 0;
    };
    image_stride = stride(0);
    channel_stride = stride(channels_last ? rank + 1 : 1);
    for (int i = 0; i < rank; ++i) {
      const int axis = rank - i + (channels_last ? 0 : 1);
      axes[i] = {x.dims()[axis], stride(axis), mode, padding, align_corners};
    }
  }

  int rank;            // Of an image.
  bool channels_last;  // In the result.
  int64_t images;
  int64_t channels;
  int64_t points;  // Of one image.
  int64_t image_stride;
  int64_t channel_stride;
  funcs::GridAxis<T> axes[3];  // W, H, D. A flat image has one pixel of depth.
};

}  // namespace pten

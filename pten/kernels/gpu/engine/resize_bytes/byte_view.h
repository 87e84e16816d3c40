#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "pten/kernels/byte_images.h"

namespace pten::gpu {

// Images of bytes, for a kernel.
struct ByteView {
  static ByteView Of(const DenseTensor& images) {
    return {.data = reinterpret_cast<uint8_t*>(images.unchecked_data()),
            .batch = images.dims()[kBatch],
            .channels = images.dims()[kChannel],
            .batch_stride = StrideOf(images, kBatch),
            .row_stride = StrideOf(images, kHeight),
            .pixel_stride = StrideOf(images, kWidth),
            .channel_stride = StrideOf(images, kChannel)};
  }

  __host__ __device__ uint8_t* at(int64_t n, int64_t y, int64_t x, int64_t channel) const {
    return data + (n * batch_stride + y * row_stride + x * pixel_stride + channel * channel_stride);
  }

  uint8_t* data;
  int64_t batch;
  int64_t channels;
  int64_t batch_stride;
  int64_t row_stride;
  int64_t pixel_stride;
  int64_t channel_stride;
};

struct Interval {
  int64_t size() const { return end - begin; }
  bool operator==(const Interval&) const = default;

  int64_t begin;
  int64_t end;
};

// The same outputs of every image.
struct Window {
  bool operator==(const Window&) const = default;

  Interval rows;
  Interval columns;
};

}  // namespace pten::gpu

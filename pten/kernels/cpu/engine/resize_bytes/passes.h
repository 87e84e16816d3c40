#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/kernels/funcs/byte_resize.h"

namespace pten::cpu {

// Images of bytes, as [batch, plane] arrays of [height] rows of [width, channel] elements.
struct ByteImages {
  std::byte* data = nullptr;
  int64_t batch = 1;
  int64_t planes = 1;
  int64_t channels = 1;
  int64_t batch_stride = 0;
  int64_t plane_stride = 0;
  int64_t row_stride = 0;
  int64_t pixel_stride = 0;
  int64_t channel_stride = 0;

  int64_t count() const { return batch * planes; }
  std::byte* image(int64_t i) const {
    return data + i / planes * batch_stride + i % planes * plane_stride;
  }
};

// The scratch space that FilterAndBlend needs on one thread, if its taps are many.
int64_t LeastBudget(const funcs::ByteResize& resize);

// Filters the rows of `x` and blends them into `out`, whose elements are adjacent within a row.
// Vector loads stay within `readable`. It uses no more threads than `budget` bytes have room for.
void FilterAndBlend(const CPUContext& ctx, const funcs::ByteResize& resize, const ByteImages& x,
                    std::span<const std::byte> readable, const ByteImages& out, int64_t budget);

}  // namespace pten::cpu

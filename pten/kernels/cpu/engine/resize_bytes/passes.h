#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <variant>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/function_ref.h"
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

// Takes the outputs of `image` in `row` from `first` on, which are whole pixels. It is called from
// any thread, and `bytes` is gone when it returns.
using RowSink =
    FunctionRef<void(int64_t image, int64_t row, int64_t first, std::span<std::byte> bytes)>;

// Images whose elements are adjacent within a row, or a function that takes the rows.
using ResizedRows = std::variant<ByteImages, RowSink>;

// The scratch space that FilterAndBlend needs on one thread, if its taps are many.
int64_t LeastBudget(const funcs::ByteResize& resize);

// Filters the rows of `x` and blends them into `out`. Vector loads stay within `readable`. It uses
// no more threads than `budget` bytes have room for.
void FilterAndBlend(const CPUContext& ctx, const funcs::ByteResize& resize, const ByteImages& x,
                    std::span<const std::byte> readable, const ResizedRows& out, int64_t budget);

}  // namespace pten::cpu

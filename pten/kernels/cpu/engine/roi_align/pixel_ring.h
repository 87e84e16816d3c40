#pragma once

#include <cstdint>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/cpu/engine/roi_align/transpose.h"
#include "pten/kernels/scratch.h"

namespace pten::cpu {

// Some channels of one image. Strides are in bytes.
struct ChannelBlock {
  Patch pixels;
  int64_t channel_stride;
  int64_t first_channel;  // In the result.
  int64_t channels;
};

// A few rows of a block of planes, with the channels of each pixel side by side. It moves down the
// image ahead of the boxes, so it stays in the cache where a copy of the whole block would not.
class PixelRing {
 public:
  PixelRing(const CPUContext& ctx, int64_t bytes, int64_t width, int64_t element_size);

  // Begins at `first_row` of `planes`. Row y of them will be row `y % rows` of the result.
  ChannelBlock Start(const ChannelBlock& planes, int64_t rows, int64_t first_row);

  // Brings in the rows before `end_row`.
  void AdvanceTo(int64_t end_row);

 private:
  void Pack(int64_t row) const;

  const Scratch<std::byte> memory_;
  const int64_t width_;
  const int64_t element_size_;
  const Transposer transpose_;
  const PatchCopier copy_;

  ChannelBlock planes_ = {};
  Patch pixels_;
  int64_t rows_ = 0;
  int64_t next_row_ = 0;
};

}  // namespace pten::cpu

// The second pass of ResizeBytes, which blends filtered rows into a row of bytes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pten/kernels/byte_tap_table.h"
#include "pten/kernels/funcs/byte_resize.h"

namespace pten::cpu {

// The rows that make one output row. An odd count is followed by one more row, of weight zero.
struct BlendTaps {
  const std::byte* const* rows;
  const float* weights;
  int64_t count;
};

struct BlendPlan {
  funcs::ByteArithmetic arithmetic;
  funcs::Descale descale;
  float area_scale;
  bool is_wide;
  Scratch<WeightPair> pairs;  // Room for the weights of one output row.
};

// One thread's blender, for output rows whose taps are in `table`.
class RowBlend {
 public:
  // The outputs that its loops compute at once: a power of two.
  static int64_t StepOf(SimdTarget target);

  RowBlend(const CPUContext& ctx, const funcs::ByteResize& resize, const ByteTapTable& table);

  // Writes exactly `size` bytes, which is at least a step.
  void operator()(const BlendTaps& taps, int64_t size, std::byte* out) const {
    loop_(plan_, taps, size, out);
  }

 private:
  BlendPlan plan_;
  void (*loop_)(const BlendPlan&, const BlendTaps&, int64_t, std::byte*);
};

}  // namespace pten::cpu

// Offsets that do not fit in 32 bits. Each test needs under 5 GB.
#include <algorithm>

#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

// Only the last four pixels of the last plane are written, and the box has one sample among them.
TEST(LargeRoiAlign, ReadsPixelsPast2To31) {
  constexpr int64_t kSide = 46'351;
  Tensor x = empty({1, 1, kSide, kSide}, FLOAT16);
  float16* last = x.data<float16>() + x.numel() - 1;
  last[0] = 1, last[-1] = 2, last[-kSide] = 4, last[-kSide - 1] = 8;
  const Array box = FromValues(FLOAT32, {kSide - 2, kSide - 2, kSide, kSide});
  const Tensor pooled =
      roi_align(x, TensorOf(Reshape(box, {1, 4})), full({1}, 1, INT32), {1}, 1, 1);
  EXPECT_TRUE(Holds(pooled, {1, 1, 1, 1}, {3.75}));
}

TEST(LargeRoiAlign, WritesBinsPast2To31) {
  constexpr int64_t kBoxes = 2100;
  constexpr int64_t kBoxSize = int64_t{256} * 64 * 64;
  Tensor boxes = full({kBoxes, 4}, 100.0f);
  std::fill_n(boxes.data<float>() + 4 * (kBoxes - 1), 4, 1.0f);  // Only the last is in the image.
  const Tensor x = full({1, 256, 4, 4}, 3, FLOAT16);
  const Tensor pooled = roi_align(x, boxes, full({1}, kBoxes, INT32), {64}, 1, 1);
  const float16* values = pooled.data<float16>();
  const float16* last = values + (kBoxes - 1) * kBoxSize;
  EXPECT_TRUE(std::all_of(values, last, [](float16 value) { return value.x == 0; }));
  EXPECT_TRUE(std::all_of(last, last + kBoxSize, [](float value) { return value == 3; }));
}

}  // namespace
}  // namespace pten::test

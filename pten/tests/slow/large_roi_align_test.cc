// Offsets that do not fit in 32 bits. Each test needs under 5 GB.
#include <algorithm>

#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

// Only the last four pixels of the last plane are written, and the box has one sample among them.
TEST(LargeRoiAlign, ReadsPixelsPast2To31) {
  constexpr int64_t kSide = 46'351;
  const Tensor x = Empty({1, 1, kSide, kSide}, FLOAT16);
  Tensor last = slice(x, {2, 3}, {kSide - 2, kSide - 2}, {kSide, kSide});
  assign(TensorOf(Reshape(FromValues(FLOAT16, {8, 4, 2, 1}), {1, 1, 2, 2})), &last);
  const Array box = FromValues(FLOAT32, {kSide - 2, kSide - 2, kSide, kSide});
  const Tensor pooled =
      roi_align(x, TensorOf(Reshape(box, {1, 4})), full({1}, 1, INT32), {1}, 1, 1);
  EXPECT_TRUE(Holds(pooled, {1, 1, 1, 1}, {3.75}));
}

// Each image is small enough for 32 bits, and the batch is not.
TEST(LargeRoiAlign, ReadsImagesPast2To31) {
  const Tensor x = Empty({3, 1, 1 << 14, 3 << 14}, FLOAT16);
  Tensor last = slice(x, {2, 3}, {-2, -2}, {1 << 14, 3 << 14});
  const Array values = Reshape(FromValues(FLOAT16, {3, 5, 7}), {3, 1, 1, 1});
  assign(TensorOf(BroadcastTo(values, last.dims())), &last);
  const Array box = FromValues(FLOAT32, {(3 << 14) - 2, (1 << 14) - 2, 3 << 14, 1 << 14});
  const Tensor pooled =
      roi_align(x, TensorOf(BroadcastTo(box, {3, 4})), full({3}, 1, INT32), {1}, 1, 1);
  EXPECT_TRUE(Holds(pooled, values));
}

TEST(LargeRoiAlign, WritesBinsPast2To31) {
  constexpr int64_t kBoxes = 2100;
  constexpr int64_t kBoxSize = int64_t{256} * 64 * 64;
  Tensor boxes = full({kBoxes, 4}, 100.0f);
  std::fill_n(boxes.data<float>() + 4 * (kBoxes - 1), 4, 1.0f);  // Only the last is in the image.
  const Tensor x = Full({1, 256, 4, 4}, 3, FLOAT16);
  const Tensor pooled =
      OnHost(roi_align(x, OnTestPlace(boxes), full({1}, kBoxes, INT32), {64}, 1, 1));
  const float16* values = pooled.data<float16>();
  const float16* last = values + (kBoxes - 1) * kBoxSize;
  EXPECT_TRUE(std::all_of(values, last, [](float16 value) { return value.x == 0; }));
  EXPECT_TRUE(std::all_of(last, last + kBoxSize, [](float value) { return value == 3; }));
}

}  // namespace
}  // namespace pten::test

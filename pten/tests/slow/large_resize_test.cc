// Blends whose offsets do not fit in 32 bits. Each test needs under 5 GB.
#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;
using enum InterpolateMode;

constexpr int64_t kSide = 46'350;

TEST(LargeResize, ReadsPixelsPast2To31) {
  const Tensor x = Full({1, 1, kSide, kSide}, 0, UINT8);
  for (const auto& [corner, value] : {std::pair<int64_t, int>{0, 3}, {kSide - 1, 7}}) {
    Tensor pixel = slice(x, {2, 3}, {corner, corner}, {corner + 1, corner + 1});
    assign(Full({1, 1, 1, 1}, value, UINT8), &pixel);
  }
  EXPECT_TRUE(Holds(interpolate(x, {.size = {2, 2}, .mode = kBilinear, .align_corners = true}),
                    {1, 1, 2, 2}, {3, 0, 0, 7}));
}

// The edges repeat, so each corner keeps its value.
TEST(LargeResize, WritesPixelsPast2To31) {
  const Tensor x = TensorOf(Reshape(FromValues(FLOAT16, {1, 2, 3, 4}), {1, 1, 2, 2}));
  const Tensor y = interpolate(x, {.size = {kSide, kSide}, .mode = kBilinear});
  EXPECT_TRUE(Holds(strided_slice(y, {2, 3}, {0, 0}, {kSide, kSide}, {kSide - 1, kSide - 1}),
                    {1, 1, 2, 2}, {1, 2, 3, 4}));
}

TEST(LargeResize, WritesABatchPast2To31) {
  constexpr int64_t kHalfSide = kSide / 2;
  const Tensor x = TensorOf(Reshape(FromValues(FLOAT16, {1, 2, 3, 4}), {4, 1, 1, 1}));
  const Tensor y = interpolate(x, {.size = {kHalfSide, kHalfSide}, .mode = kBilinear});
  EXPECT_TRUE(
      Holds(slice(y, {2, 3}, {-1, -1}, {kHalfSide, kHalfSide}), {4, 1, 1, 1}, {1, 2, 3, 4}));
}

}  // namespace
}  // namespace pten::test

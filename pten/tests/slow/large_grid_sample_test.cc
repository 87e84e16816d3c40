// Images whose offsets do not fit in 32 bits. The test needs under 5 GB.
#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

// Only the first and the last element are written. The offset is within a plane, then across them.
TEST(LargeGridSample, ReadsPixelsPast2To31) {
  const Tensor grid = TensorOf(Reshape(FromValues(FLOAT32, {-1, -1, 1, 1}), {1, 1, 2, 2}));
  const auto corners = [&](const DDim& shape) {
    Tensor x = empty(shape, FLOAT16);
    x.data<float16>()[0] = 3;
    x.data<float16>()[x.numel() - 1] = 7;
    const Tensor sampled = grid_sample(x, grid, GridMode::kNearest);
    return strided_slice(reshape(sampled, {-1}), {0}, {0}, {sampled.numel()},
                         {sampled.numel() - 1});
  };
  EXPECT_TRUE(Holds(corners({1, 1, 46'349, 46'351}), {2}, {3, 7}));
  EXPECT_TRUE(Holds(corners({1, 2100, 1024, 1024}), {2}, {3, 7}));
}

}  // namespace
}  // namespace pten::test

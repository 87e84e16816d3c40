// Images whose offsets do not fit in 32 bits. The test needs under 5 GB.
#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

// Only the first and the last element are written. The offset is within a plane, then across them.
TEST(LargeGridSample, ReadsPixelsPast2To31) {
  const Tensor grid = TensorOf(Reshape(FromValues(FLOAT32, {-1, -1, 1, 1}), {1, 1, 2, 2}));
  const auto ends_of = [](const Tensor& tensor) {
    return strided_slice(reshape(tensor, {-1}), {0}, {0}, {tensor.numel()}, {tensor.numel() - 1});
  };
  const auto corners = [&](const DDim& shape) {
    const Tensor x = Empty(shape, FLOAT16);
    Tensor ends = ends_of(x);
    assign(TensorOf(FromValues(FLOAT16, {3, 7})), &ends);
    return ends_of(grid_sample(x, grid, GridMode::kNearest));
  };
  EXPECT_TRUE(Holds(corners({1, 1, 46'349, 46'351}), {2}, {3, 7}));
  EXPECT_TRUE(Holds(corners({1, 2100, 1024, 1024}), {2}, {3, 7}));
}

}  // namespace
}  // namespace pten::test

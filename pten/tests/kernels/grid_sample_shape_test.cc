// The shapes, errors and names of grid_sample.
#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;
using enum GridMode;
using enum GridPadding;

class GridSampleShape : public testing::Test {
 protected:
  const Tensor x = Full({2, 3, 4, 5}, 1.0F);
  const Tensor grid = Full({2, 6, 7, 2}, 0.0F);
};

TEST_F(GridSampleShape, FollowsDataFormatOrElseTheLayout) {
  EXPECT_EQ(grid_sample(x, grid).dims(), DDim({2, 3, 6, 7}));
  const Tensor pixels = grid_sample(x, grid, kBilinear, kZeros, true, DataLayout::NHWC);
  EXPECT_EQ(pixels.dims(), DDim({2, 6, 7, 5}));
  EXPECT_EQ(pixels.layout(), DataLayout::NHWC);
  EXPECT_EQ(grid_sample(pixels, Full({2, 1, 2, 2}, 0.0F)).dims(), DDim({2, 1, 2, 5}));
  EXPECT_EQ(run_op("grid_sampler", {{"X", pixels}, {"Grid", grid}})["Output"].dims(),
            DDim({2, 6, 6, 7}));
}

TEST_F(GridSampleShape, MayBeEmpty) {
  EXPECT_EQ(grid_sample(Empty({0, 3, 4, 5}), Empty({0, 6, 7, 2})).dims(), DDim({0, 3, 6, 7}));
  EXPECT_EQ(grid_sample(Empty({2, 0, 4, 5}), grid).dims(), DDim({2, 0, 6, 7}));
  EXPECT_EQ(grid_sample(x, Empty({2, 6, 0, 2})).dims(), DDim({2, 3, 6, 0}));
}

TEST_F(GridSampleShape, CarriesUnknownSizes) {
  const auto infer = [](const DDim& x_dims, const DDim& grid_dims) {
    const NamedMetas inputs = {{"X", MetaTensor(FLOAT32, x_dims)},
                               {"Grid", MetaTensor(FLOAT32, grid_dims)}};
    return infer_op("grid_sampler", inputs)["Output"].dims();
  };
  EXPECT_EQ(infer({-1, 3, -1, -1}, {2, 6, -1, -1}), DDim({2, 3, 6, -1}));
  EXPECT_EQ(infer({2, -1, 4, 4, 4}, {-1, 5, 6, 7, 3}), DDim({2, -1, 5, 6, 7}));
}

TEST_F(GridSampleShape, RefusesTensorsThatDoNotFit) {
  EXPECT_ERROR(kInvalidArgument, "grid_sample: x must have rank 4 or 5, but has shape [2, 3, 4]",
               grid_sample(Empty({2, 3, 4}), grid));
  EXPECT_ERROR(
      kInvalidArgument,
      "grid must be [N, H, W, 2] for x of shape [2, 3, 4, 5], but has shape [2, 1, 6, 7, 2]",
      grid_sample(x, Empty({2, 1, 6, 7, 2})));
  EXPECT_ERROR(kInvalidArgument, "grid must be [N, D, H, W, 3]",
               grid_sample(Empty({2, 3, 1, 4, 5}), Empty({2, 6, 7, 3})));
  EXPECT_ERROR(kInvalidArgument, "has shape [2, 6, 7, 3]", grid_sample(x, Empty({2, 6, 7, 3})));
  EXPECT_ERROR(kInvalidArgument, "has shape []", grid_sample(x, Full({}, 0.0F)));
  EXPECT_ERROR(kInvalidArgument, "must have the batch size of x",
               grid_sample(x, Empty({1, 6, 7, 2})));
  EXPECT_ERROR(kInvalidArgument, "x must have a floating dtype, but is int32",
               grid_sample(cast(x, INT32), grid));
  EXPECT_ERROR(kInvalidArgument, "grid must be float32, like x, but is float64",
               grid_sample(x, cast(grid, FLOAT64)));
  EXPECT_ERROR(kInvalidArgument, "grid must be float16, like x, or float32, but is bfloat16",
               grid_sample(cast(x, FLOAT16), cast(grid, BFLOAT16)));
}

TEST_F(GridSampleShape, RefusesBadOptions) {
  EXPECT_ERROR(kInvalidArgument, "mode bicubic needs x of rank 4",
               grid_sample(Empty({1, 1, 4, 4, 4}), Empty({1, 1, 1, 1, 3}), kBicubic));
  EXPECT_ERROR(kInvalidArgument, "mode must be one of bilinear, nearest, bicubic, but is 3",
               grid_sample(x, grid, GridMode{3}));
  EXPECT_ERROR(kInvalidArgument, "padding_mode must be one of",
               grid_sample(x, grid, kNearest, GridPadding{9}));
  EXPECT_ERROR(kInvalidArgument, "data_format NDHWC does not fit",
               grid_sample(x, grid, kNearest, kZeros, true, DataLayout::NDHWC));
}

// One element that stands for all those of `shape`.
Tensor Broadcast(float value, const DDim& shape) {
  MetaTensor meta(FLOAT32, {});
  meta.set_dims(shape, DDim::Filled(shape.size(), 0));
  return Tensor(std::make_shared<DenseTensor>(Full({1}, value).dense().Holder(), meta));
}

TEST_F(GridSampleShape, ReadsTheEdgeOfAnyImage) {
  const Tensor corner = Full({1, 1, 1, 2}, 1.0F);
  for (const int64_t width : {(int64_t{1} << 25) + 4, INT64_MAX}) {
    for (const GridMode mode : {kBilinear, kNearest, kBicubic}) {
      for (const GridPadding padding : {kBorder, kReflection}) {
        EXPECT_TRUE(Holds(grid_sample(Broadcast(7, {1, 1, 1, width}), corner, mode, padding),
                          {1, 1, 1, 1}, {7}));
      }
    }
  }
}

TEST_F(GridSampleShape, RefusesAResultTooLargeForMemory) {
  EXPECT_ERROR(kResourceExhausted, "grid_sample",
               grid_sample(Broadcast(1, {2, 1LL << 50, 1, 1}), grid));
}

TEST(GridSampleByName, TakesPaddlesNames) {
  const Tensor x = TensorOf(Reshape(FromValues(FLOAT32, {2, 6}), {1, 1, 1, 2}));
  const Tensor grid = TensorOf(Reshape(FromValues(FLOAT32, {0.25, 0, 2, 0}), {1, 1, 2, 2}));
  const auto expect = [&](const Attributes& attributes, const std::vector<Number>& values) {
    EXPECT_TRUE(Holds(run_op("grid_sampler", {{"X", x}, {"Grid", grid}}, attributes)["Output"],
                      {1, 1, 1, 2}, values));
    EXPECT_TRUE(Holds(run_op("grid_sample", {{"x", x}, {"grid", grid}}, attributes)["Out"],
                      {1, 1, 1, 2}, values));
  };
  expect({}, {4.5, 3});
  expect({{"align_corners", false}, {"use_cudnn", true}}, {5, 0});
  expect({{"mode", "nearest"}, {"padding_mode", "border"}}, {6, 6});
}

}  // namespace
}  // namespace pten::test

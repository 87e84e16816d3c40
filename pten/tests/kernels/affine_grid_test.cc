#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

Array Reference(const Array& theta, const DDim& sizes, bool align_corners) {
  const int axes = sizes.size();
  DDim shape = {theta.shape[0]};
  for (const int64_t size : sizes) shape.push_back(size);
  shape.push_back(axes);
  Array grid(theta.dtype, shape);
  for (int64_t i = 0; i < grid.size(); ++i) {
    const DDim index = Unravel(i, shape);
    const auto weight = [&](int k) {
      return theta.get(Ravel({index[0], index.at(-1), k}, theta.shape));
    };
    Number sum = weight(axes);
    for (int k = 0; k < axes; ++k) {
      const auto pixel = static_cast<Real>(index[axes - k]);
      const auto size = static_cast<Real>(shape[axes - k]);
      if (size > 1)
        sum +=
            weight(k) * (align_corners ? 2 * pixel / (size - 1) - 1 : (2 * pixel + 1) / size - 1);
    }
    grid.set(i, sum);
  }
  return grid;
}

testing::AssertionResult Matches(DataType dtype, int64_t images, const DDim& sizes,
                                 bool align_corners,
                                 const std::vector<Form>& forms = {Form::kContiguous}) {
  DDim out_shape = {images, 3};
  for (const int64_t size : sizes) out_shape.push_back(size);
  const OpUnderTest op = {
      .call = [&](const Tensors& in,
                  Tensor* out) { return affine_grid(in[0], out_shape, align_corners, out); },
      .reference = [&](const Arrays& in) { return Reference(in[0], sizes, align_corners); },
      .match = Match::kClose};
  return MatchesReference(op, {RandomValues(dtype, {images, sizes.size(), sizes.size() + 1})},
                          forms);
}

TEST(AffineGrid, TakesEachDtypeAndStride) {
  for (const DataType dtype : {FLOAT16, BFLOAT16, FLOAT32, FLOAT64}) {
    EXPECT_TRUE(Matches(dtype, 2, {3, 13}, true, AllForms()));
    EXPECT_TRUE(Matches(dtype, 2, {2, 3, 9}, false, {Form::kContiguous, Form::kOffset}));
  }
}

TEST(AffineGrid, TakesAnySizes) {
  for (const bool align_corners : {false, true}) {
    for (const DDim& sizes : {DDim{1, 1}, DDim{4, 1}, DDim{0, 3}, DDim{1, 2, 1}, DDim{3, 1, 4}}) {
      EXPECT_TRUE(Matches(FLOAT32, 3, sizes, align_corners)) << sizes;
    }
  }
  EXPECT_TRUE(Matches(FLOAT32, 0, {2, 2}, true));
  EXPECT_TRUE(Matches(FLOAT64, 1, {5, 1030}, false));
  EXPECT_TRUE(Matches(FLOAT64, 3, {5, 7, 60}, true));
}

TEST(AffineGrid, HasExactCornersSoThatTheIdentityCopies) {
  const Tensor identity = ToTensor<float>({1, 0, 0, 0, 1, 0}, {1, 2, 3});
  const std::vector<float> points = affine_grid(identity, {1, 1, 50, 42}).to_vector<float>();
  EXPECT_EQ(points.front(), -1);
  EXPECT_EQ(points.back(), 1);
  const Array image = RandomValues(FLOAT32, {1, 2, 5, 7});
  const Tensor grid = affine_grid(identity, image.shape, false);
  EXPECT_TRUE(
      Holds(grid_sample(TensorOf(image), grid, GridMode::kBilinear, GridPadding::kZeros, false),
            image, Match::kClose));
}

TEST(AffineGrid, IsCalledByPaddlesNames) {
  const NamedMetas metas = {{"Theta", MetaTensor(FLOAT32, {-1, -1, 4})},
                            {"OutputShape", MetaTensor(INT32, {5})}};
  EXPECT_EQ(infer_op("affine_grid", metas)["Output"].dims(), DDim({-1, -1, -1, -1, 3}));
  const NamedTensors inputs = {{"Theta", Full({2, 2, 3}, 1)}};
  EXPECT_EQ(run_op("affine_grid", inputs, {{"output_shape", {-1, 3, 4, 5}}})["Output"].dims(),
            DDim({2, 4, 5, 2}));
}

TEST(AffineGrid, RefusesArgumentsThatDoNotFit) {
  const Tensor theta = Full({1, 2, 3}, 0);
  EXPECT_ERROR(kInvalidArgument, "affine_grid: out_shape must be [N, C, H, W] or",
               affine_grid(theta, {4, 4}));
  EXPECT_ERROR(kInvalidArgument,
               "theta must be [N, 3, 4] for the out_shape [1, 1, 2, 2, 2], but has shape [1, 2, 3]",
               affine_grid(theta, {1, 1, 2, 2, 2}));
  EXPECT_ERROR(kInvalidArgument, "negative size -1", affine_grid(theta, {1, 1, -1, 2}));
  EXPECT_ERROR(kInvalidArgument, "but is int32", affine_grid(cast(theta, INT32), {1, 1, 2, 2}));
  EXPECT_ERROR(kResourceExhausted, "affine_grid", affine_grid(theta, {1, 1, 1 << 28, 1 << 28}));
}

}  // namespace
}  // namespace pten::test

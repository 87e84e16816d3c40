// Worked examples of interpolate's conventions and low-level options.
#include <algorithm>
#include <cmath>

#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;
using enum InterpolateMode;
using enum Convention;
using enum CoordinateTransform;
using Numbers = std::vector<Number>;

Tensor Image(const DDim& size, const Numbers& values, DataType dtype = FLOAT32) {
  return TensorOf(Reshape(FromValues(dtype, values), {1, 1, size[0], size[1]}));
}

// Resizes the one row `values`.
testing::AssertionResult Gives(const Numbers& values, const InterpolateOptions& options,
                               const Numbers& expected, DataType dtype = FLOAT32) {
  return Holds(interpolate(Image({1, std::ssize(values)}, values, dtype), options),
               Reshape(FromValues(dtype, expected), {1, 1, 1, std::ssize(expected)}),
               Match::kClose);
}

// Linear interpolation of these gives the coordinate, and nearest the index.
const Numbers kRamp = {0, 1, 2, 3, 4, 5, 6, 7, 8};

TEST(InterpolateOptions, AnOutputOfOnePixelSamplesTheCentre) {
  const Tensor x = Image({2, 5}, {1, 2, 4, 8, 16, 3, 6, 12, 24, 48});
  for (const InterpolateMode mode : {kBilinear, kBicubic}) {
    EXPECT_TRUE(Holds(interpolate(x, {.size = {2, 1}, .mode = mode}), {1, 1, 2, 1}, {4, 12}));
  }
  EXPECT_TRUE(Gives({0, 1, 2, 3}, {.size = {1, 1}, .mode = kBilinear}, {1.5}));
  EXPECT_TRUE(Gives({5, 1, 2}, {.size = {1, 1}, .mode = kBilinear, .align_corners = true}, {5}));
}

TEST(InterpolateOptions, AreaFollowsTheLayout) {
  const Tensor x = TensorOf(Arange(FLOAT32, {1, 2, 2, 3}));
  EXPECT_TRUE(
      Holds(interpolate(x, {.size = {1, 1}, .mode = kArea, .data_format = DataLayout::NHWC}),
            {1, 1, 1, 3}, {4.5, 5.5, 6.5}));
}

TEST(InterpolateOptions, AgreesWithValuesObservedFromPaddle331) {
  EXPECT_TRUE(Gives(kRamp, {.size = {1, 4}, .mode = kBicubic, .align_mode = 1},
                    {0.52978516, 2.8339844, 5.1660156, 7.470215}));
  EXPECT_TRUE(Gives(kRamp, {.size = {1, 4}, .mode = kBilinear, .antialias = true},
                    {0.82857144, 2.8536582, 5.146341, 7.1714287}));
  EXPECT_TRUE(Gives(kRamp,
                    {.size = {1, 4}, .mode = kBilinear, .align_corners = true, .antialias = true},
                    {1.1052632, 3.5, 6.139535, 7.6875}));
  EXPECT_TRUE(Gives(kRamp, {.scale_factor = {1, 1.1}, .mode = kBicubic}, kRamp));
}

TEST(InterpolateOptions, PaddleTruncatesIntegersAndTheOthersRound) {
  for (const DataType dtype : {UINT8, INT32, INT64}) {
    EXPECT_TRUE(Gives({0, 7}, {.size = {1, 4}, .mode = kBilinear}, {0, 1, 5, 7}, dtype));
    EXPECT_TRUE(
        Gives({0, 7}, {.size = {1, 4}, .mode = kLinear, .convention = kOnnx}, {0, 2, 5, 7}, dtype));
  }
  EXPECT_TRUE(Gives({0, -7}, {.size = {1, 4}, .mode = kBilinear}, {0, -1, -5, -7}, INT32));
}

TEST(InterpolateOptions, AFlatIntegerImageStaysFlat) {
  const std::pair<DataType, int64_t> cases[] = {
      {UINT8, 255}, {UINT8, 77}, {INT32, INT32_MIN + 1}, {INT64, (1LL << 45) + 1}};
  for (const auto& [dtype, value] : cases) {
    const Tensor y =
        interpolate(Full({1, 1, 5, 9, 9}, value, dtype), {.size = {7, 23, 31}, .mode = kTrilinear});
    EXPECT_TRUE(Holds(y, BroadcastTo(FromValues(dtype, {Real(value)}), y.dims())));
  }
}

TEST(InterpolateOptions, InfinityAndNaNReachOnlyTheirOwnWindows) {
  EXPECT_TRUE(Gives({kInfinity, 1, 2, 3, 4, kNaN, 6, 7}, {.size = {1, 3}, .mode = kArea},
                    {kInfinity, kNaN, kNaN}));
  EXPECT_TRUE(Gives({1, 1, 1, kNaN, 2, 2, kInfinity}, {.size = {1, 3}, .mode = kArea},
                    {1, kNaN, kInfinity}));
  EXPECT_TRUE(
      Gives({1, kNaN, 3}, {.size = {1, 6}, .mode = kBilinear}, {1, kNaN, kNaN, kNaN, kNaN, 3}));
}

// The windows have 2, 3 and 2 pixels on each axis. Padding one with weights of 0 would give NaN.
TEST(InterpolateOptions, InfinityStaysInfiniteInAShortWindow) {
  Numbers values(25, 1);
  values[6] = kInfinity;
  EXPECT_TRUE(Holds(
      interpolate(Image({5, 5}, values), {.size = {3, 3}, .mode = kArea}),
      Reshape(FromValues(FLOAT32, {kInfinity, kInfinity, 1, kInfinity, kInfinity, 1, 1, 1, 1}),
              {1, 1, 3, 3}),
      Match::kClose));
}

TEST(InterpolateOptions, EachTransform) {
  const std::pair<CoordinateTransform, Numbers> cases[] = {{kAsymmetric, {0, 4}},
                                                           {kHalfPixel, {1.5, 5.5}},
                                                           {kPytorchHalfPixel, {1.5, 5.5}},
                                                           {kHalfPixelSymmetric, {2, 6}},
                                                           {kAlignCorners, {0, 8}}};
  for (const auto& [transform, expected] : cases) {
    EXPECT_TRUE(Gives(
        kRamp,
        {.scale_factor = {1, 0.25}, .mode = kBilinear, .coordinate_transformation_mode = transform},
        expected))
        << transform;
  }
  EXPECT_TRUE(Gives(
      kRamp,
      {.size = {1, 1}, .mode = kBilinear, .coordinate_transformation_mode = kPytorchHalfPixel},
      {0}));
  // ONNX aligns the corners of the length before rounding, which is 2.25.
  EXPECT_TRUE(Gives(
      kRamp,
      {.scale_factor = {1, 0.25}, .mode = kLinear, .align_corners = true, .convention = kOnnx},
      {0, 6.4}));
}

// The coordinates are -0.25, 0.25, 0.75 and 1.25, and then 0.5 and 2.5.
TEST(InterpolateOptions, EachRoundingInEachArithmetic) {
  using enum NearestRounding;
  const std::tuple<NearestRounding, Numbers, Numbers> cases[] = {
      {kFloor, {0, 0, 0, 1}, {0, 2}},
      {kCeil, {0, 1, 1, 1}, {1, 3}},
      {kRoundPreferFloor, {0, 0, 1, 1}, {0, 2}},
      {kRoundPreferCeil, {0, 0, 1, 1}, {1, 3}}};
  for (const auto& [rounding, doubled, halved] : cases) {
    for (size_t i = 0; i < std::size(kCoordinateArithmeticNames); ++i) {
      InterpolateOptions options = {.size = {1, 4},
                                    .coordinate_transformation_mode = kHalfPixel,
                                    .coordinate_arithmetic = static_cast<CoordinateArithmetic>(i),
                                    .nearest_mode = rounding};
      EXPECT_TRUE(Gives({0, 1}, options, doubled)) << rounding << ", arithmetic " << i;
      options.size = {1, 2};
      EXPECT_TRUE(Gives({0, 1, 2, 3}, options, halved)) << rounding << ", arithmetic " << i;
    }
  }
}

TEST(InterpolateOptions, PillowsNearestIndexIsARunningSum) {
  for (const int64_t in : {2, 14, 64, 640, 1000, 5000}) {
    const Array x = Arange(FLOAT32, {1, 1, in});
    for (int64_t out = 1; out < 4000; out += 1 + out / 8) {
      const double step = static_cast<double>(in) / static_cast<double>(out);
      std::vector<int64_t> sources;
      for (double sum = step / 2; std::ssize(sources) < out; sum += step) {
        sources.push_back(static_cast<int64_t>(sum));
      }
      ASSERT_TRUE(Holds(interpolate(TensorOf(x), {.size = {out}, .convention = kPillow}),
                        Take(x, 2, sources)))
          << in << " to " << out;
    }
  }
}

TEST(InterpolateOptions, EachMeaningOfArea) {
  const Numbers row = {0, 10, 20, 30, 40};
  EXPECT_TRUE(Gives(row, {.size = {1, 2}, .mode = kArea}, {10, 30}));
  EXPECT_TRUE(Gives(row, {.size = {1, 2}, .mode = kArea, .align_corners = true}, {10, 30}));
  EXPECT_TRUE(Gives(row, {.size = {1, 2}, .mode = kArea, .convention = kOpenCV}, {8, 32}));
  EXPECT_TRUE(Gives(row, {.size = {1, 2}, .mode = kArea, .convention = kPillow}, {10, 35}));
}

TEST(InterpolateOptions, CropsAndExtrapolates) {
  const auto crop = [](InterpolateMode mode, double start, double end, int64_t size) {
    return InterpolateOptions{.size = {size},
                              .mode = mode,
                              .convention = kOnnx,
                              .axes = {3},
                              .coordinate_transformation_mode = kTfCropAndResize,
                              .roi = {start, end},
                              .extrapolation_value = -1};
  };
  EXPECT_TRUE(Gives(kRamp, crop(kLinear, 0.25, 0.5, 5), {2, 2.5, 3, 3.5, 4}));
  EXPECT_TRUE(Gives(kRamp, crop(kLinear, 0.25, 0.5, 1), {3}));
  EXPECT_TRUE(Gives(kRamp, crop(kLinear, 1, 0, 9), {8, 7, 6, 5, 4, 3, 2, 1, 0}));
  for (const InterpolateMode mode : {kNearest, kLinear, kCubic}) {
    EXPECT_TRUE(Gives(kRamp, crop(mode, 1.5, -0.5, 5), {-1, 8, 4, 0, -1}, INT32));
    EXPECT_TRUE(Gives(kRamp, crop(mode, 0, 1e300, 3), {0, -1, -1}));
    EXPECT_TRUE(Gives(kRamp, crop(mode, -1.7e308, 1.7e308, 2), {-1, -1}));
    EXPECT_TRUE(Gives({5}, crop(mode, -1.7e308, 1.7e308, 2), {-1, -1}));
  }
}

TEST(InterpolateOptions, ACropMayFlipAndLeaveBothAxes) {
  const Tensor y =
      interpolate(Image({3, 3}, kRamp), {.size = {5, 4},
                                         .mode = kLinear,
                                         .convention = kOnnx,
                                         .coordinate_transformation_mode = kTfCropAndResize,
                                         .roi = {1.25, 0.5, 0.25, 1.25},
                                         .extrapolation_value = -1});
  // The rows are at 2.5, 2 ... 0.5, and the columns at 1, 1.5 ... 2.5.
  EXPECT_TRUE(Holds(y, {1, 1, 5, 4}, {-1,  -1, -1, -1,  7, 7.5, 8,   -1, 5.5, 6,
                                      6.5, -1, 4,  4.5, 5, -1,  2.5, 3,  3.5, -1}));
}

TEST(InterpolateOptions, ACropOfTheWholeImageExtrapolatesNothing) {
  for (int64_t size = 2; size < 100; ++size) {
    const Tensor y = interpolate(
        Full({1, 1, 12}, 1),
        {.size = {size}, .coordinate_transformation_mode = kTfCropAndResize, .roi = {0, 1}});
    ASSERT_EQ(OnHost(y).data<float>()[size - 1], 1) << size;
  }
}

TEST(InterpolateOptions, NearestOnAnyAxes) {
  const auto reference = [](const Arrays& in) {
    return Take(Take(in[0], 0, {0, 0, 1, 1}), 3, {0, 2});
  };
  const auto call = [](const Tensors& in, Tensor* out) {
    return interpolate(in[0], {.size = {2, 4}, .axes = {3, 0}}, out);
  };
  for (const DDim& shape : {DDim{2, 3, 2, 4}, DDim{2, 1, 3, 4, 2, 3}}) {
    EXPECT_TRUE(MatchesReference({call, reference}, {RandomBits(FLOAT32, shape)}));
  }
}

// With float32 coordinates, the last would be off by 1e-4.
TEST(InterpolateOptions, Float64DataHasFloat64Coordinates) {
  const Tensor y = OnHost(
      interpolate(TensorOf(Arange(FLOAT64, {1, 1, 2001})), {.size = {2777}, .mode = kLinear}));
  for (int j = 1; j < 2776; ++j)
    ASSERT_NEAR(y.data<double>()[j], (j + 0.5) * 2001 / 2777 - 0.5, 1e-11);
}

TEST(InterpolateOptions, RunsByPaddlesNames) {
  const std::tuple<std::string, InterpolateMode, DDim> ops[] = {
      {"linear_interp", kLinear, {1, 2, 3}},
      {"bilinear_interp", kBilinear, {1, 2, 3, 4}},
      {"bicubic_interp", kBicubic, {1, 2, 3, 4}},
      {"trilinear_interp", kTrilinear, {1, 2, 3, 4, 5}}};
  for (const auto& [name, mode, shape] : ops) {
    const Tensor x = TensorOf(RandomValues(FLOAT32, shape));
    for (const std::string& op : {name, name + "_v2"}) {
      EXPECT_TRUE(
          Holds(run_op(op, {{"X", x}}, {{"scale", 2}})["Out"],
                Read(interpolate(x, {.scale_factor = 2, .mode = mode, .align_corners = true}))));
      EXPECT_TRUE(Holds(run_op(op, {{"X", x}}, {{"scale", 2}, {"align_corners", false}})["Out"],
                        Read(interpolate(x, {.scale_factor = 2, .mode = mode, .align_mode = 1}))));
    }
  }
}

}  // namespace
}  // namespace pten::test

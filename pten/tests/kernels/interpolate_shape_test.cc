// The shape and layout of interpolate's result, and the arguments that it refuses.
#include <cmath>

#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataLayout;
using enum InterpolateMode;
using enum AspectRatioPolicy;

constexpr auto kCrop = CoordinateTransform::kTfCropAndResize;

DDim Infer(const DDim& shape, const InterpolateOptions& options) {
  MetaTensor out;
  InterpolateInferMeta(MetaTensor(DataType::FLOAT32, shape), options, &out);
  return out.dims();
}

TEST(InterpolateShape, FollowsSizesAndScales) {
  constexpr Convention kExact = Convention::kExact;
  const struct {
    DDim shape;
    InterpolateOptions options;
    DDim expected;
  } cases[] = {
      {{1, 1, 2, 3, 4}, {.scale_factor = {2}}, {1, 1, 4, 6, 8}},
      {{1, 1, 2, 3, 4}, {.scale_factor = {1, 2, 3}, .data_format = NCDHW}, {1, 1, 2, 6, 12}},
      {{1, 2, 3, 4, 5}, {.scale_factor = {2}, .data_format = NDHWC}, {1, 4, 6, 8, 5}},
      {{2, 3, 4, 5}, {.scale_factor = {1.5}}, {2, 3, 6, 7}},
      {{2, 3, 4, 5}, {.size = {7, 9}, .data_format = NHWC}, {2, 7, 9, 5}},
      {{2, 3, 4}, {.size = {7}, .data_format = NCW}, {2, 3, 7}},
      {{2, 3, 4}, {.size = {7}, .data_format = NWC}, {2, 7, 4}},
      // As observed from Paddle 3.3.1, which truncates a float64 product. float32 gives 52.
      {{1, 1, 100, 10}, {.scale_factor = {0.53, 0.7}}, {1, 1, 53, 7}},
      // The products are 14.999999999999998 and 0.9999999999999999.
      {{1, 1, 11}, {.scale_factor = {15.0 / 11}}, {1, 1, 14}},
      {{1, 1, 11}, {.scale_factor = {15.0 / 11}, .convention = kExact}, {1, 1, 15}},
      {{1, 1, 49}, {.scale_factor = {1.0 / 49}, .convention = kExact}, {1, 1, 1}},
      // OpenCV rounds, with ties to even.
      {{1, 1, 5, 7}, {.scale_factor = {0.5}, .convention = Convention::kOpenCV}, {1, 1, 2, 4}},
      {{1, 1, 5, 7}, {.scale_factor = {0.5}, .convention = Convention::kTorch}, {1, 1, 2, 3}},
      {{5}, {.size = {8}, .axes = {0}}, {8}},
      {{1, 2, 3, 4}, {.size = {8, 7}, .axes = {-1, 1}}, {1, 7, 3, 8}},
      {{0, 2, 3}, {.scale_factor = {1, 1, 2}, .axes = {0, 1, 2}}, {0, 2, 6}},
      {{1, 1, 2, 4}, {.size = {1, 3}, .keep_aspect_ratio_policy = kNotLarger}, {1, 1, 1, 2}},
      {{1, 1, 2, 4}, {.size = {1, 3}, .keep_aspect_ratio_policy = kNotSmaller}, {1, 1, 2, 3}},
  };
  for (const auto& [shape, options, expected] : cases) {
    EXPECT_EQ(interpolate(TensorOf(Array(DataType::FLOAT32, shape)), options).dims(), expected);
  }
}

TEST(InterpolateShape, ExactScaleGivesBackTheSizeThatItCameFrom) {
  for (int64_t in = 1; in <= 150; ++in) {
    for (int64_t out = 1; out <= 150; ++out) {
      const double scale = static_cast<double>(out) / static_cast<double>(in);
      ASSERT_EQ(Infer({1, 1, in}, {.scale_factor = {scale}, .convention = Convention::kExact})[2],
                out)
          << "from " << in;
    }
  }
}

TEST(InterpolateShape, TakesTheLayoutOfXByDefault) {
  Array x = Arange(DataType::FLOAT32, {1, 1, 2, 2});
  x.layout = NHWC;
  const Tensor y = interpolate(TensorOf(x), {.size = {1, 4}});
  EXPECT_TRUE(Holds(y, Take(x, 2, {0, 0, 1, 1})));
  EXPECT_EQ(y.layout(), NHWC);
  const Tensor z = interpolate(TensorOf(x), {.size = {2, 4}, .data_format = NCHW});
  EXPECT_TRUE(Holds(z, Take(x, 3, {0, 0, 1, 1})));
  EXPECT_EQ(z.layout(), NCHW);
}

TEST(InterpolateShape, TakesSizesAndScalesFromTensors) {
  const Tensor x = TensorOf(Arange(DataType::FLOAT32, {1, 1, 1, 2}));
  const Array expected = Reshape(FromValues(DataType::FLOAT32, {0, 0, 1, 0, 0, 1}), {1, 1, 2, 3});
  for (const IntArray& size : SpellingsOf({2, 3})) {
    EXPECT_TRUE(Holds(interpolate(x, {.size = size}), expected));
  }
  const Tensor scales = TensorOf(FromValues(DataType::FLOAT32, {2, 1.5}));
  EXPECT_TRUE(Holds(interpolate(x, {.scale_factor = scales}), expected));
}

TEST(InterpolateShape, InfersWithUnknownSizes) {
  EXPECT_EQ(Infer({-1, 3, -1, 4}, {.scale_factor = {2}}), DDim({-1, 3, -1, 8}));
  EXPECT_EQ(Infer({-1, -1, -1, -1}, {.size = {5, 6}, .data_format = NHWC}), DDim({-1, 5, 6, -1}));
  EXPECT_EQ(Infer({1, 3, 4, 4}, {.size = WithUnknown<int64_t>({0, 6}, 0)}), DDim({1, 3, -1, 6}));
  EXPECT_EQ(Infer({1, 3, 4, 4}, {.scale_factor = WithUnknown<double>({2, 0}, 1)}),
            DDim({1, 3, 8, -1}));
  EXPECT_EQ(Infer({1, 3, 4, 4}, {.scale_factor = WithUnknown<double>({0}, 0)}),
            DDim({1, 3, -1, -1}));
  EXPECT_EQ(Infer({1, 3, -1, 4}, {.size = {8, 8}, .keep_aspect_ratio_policy = kNotLarger}),
            DDim({1, 3, -1, -1}));
  EXPECT_EQ(Infer({-1, -1, 4}, {.scale_factor = {2}, .mode = kCubic, .axes = {0, 2}}),
            DDim({-1, -1, 8}));
  EXPECT_ERROR(kInvalidArgument, "must be positive", Infer({1, 1, -1}, {.scale_factor = {-2}}));
}

TEST(InterpolateShape, RefusesBadArguments) {
  const DDim image = {1, 2, 3, 4};
  const struct {
    DDim shape;
    InterpolateOptions options;
    std::string message;
  } cases[] = {
      {{3, 4}, {.scale_factor = {2}}, "x must have rank 3, 4 or 5, but has shape [3, 4]"},
      {{1, 1, 1, 1, 1, 1}, {.scale_factor = {2}}, "x must have rank 3, 4 or 5"},
      {{1, 2, 0, 4}, {.size = {2, 2}}, "x of shape [1, 2, 0, 4] has an empty spatial axis"},
      {image, {}, "exactly one of size and scale_factor must be given"},
      {image, {.size = {6, 8}, .scale_factor = {3}}, "exactly one of size and scale_factor"},
      {image, {.size = {6}}, "size [6] must have 2 entries"},
      {image, {.size = {6, 0}}, "size [6, 0] must be positive"},
      {image, {.size = {-1, 8}}, "size [-1, 8] must be positive"},
      {image, {.size = {INT64_MAX, 2}}, "shape [1, 2, 9223372036854775807, 2] is too large"},
      {image, {.scale_factor = {2, 2, 2}}, "scale_factor [2, 2, 2] must have 1 or 2 entries"},
      {image, {.scale_factor = {0}}, "scale_factor must be positive and finite, but is 0"},
      {image, {.scale_factor = {2, -1}}, "scale_factor must be positive and finite, but is -1"},
      {image, {.scale_factor = {NAN}}, "scale_factor must be positive and finite, but is nan"},
      {image, {.scale_factor = {INFINITY}}, "scale_factor must be positive and finite, but is inf"},
      {image, {.scale_factor = {0.3}}, "scale_factor 0.3 shrinks size 3 to nothing"},
      {image,
       {.scale_factor = {1e-300}, .convention = Convention::kExact},
       "scale_factor 1e-300 shrinks size 3"},
      {image, {.scale_factor = {1e300}}, "scale_factor 1e+300 makes size 3 too large"},
      {image, {.size = {6, 8}, .align_mode = 2}, "align_mode must be 0 or 1, but is 2"},
      {image, {.size = {6, 8}, .data_format = NCDHW}, "data_format NCDHW does not fit x"},
      {image, {.size = {6, 8}, .data_format = DataLayout{99}}, "data_format must be one of"},
      {image, {.size = {6, 8}, .mode = InterpolateMode{99}}, "mode must be one of nearest"},
      {image, {.size = {6, 8}, .convention = Convention{99}}, "convention must be one of paddle"},
      {image,
       {.size = {6, 8}, .mode = kLinear},
       "mode linear resizes 1 of the axes, but x of shape [1, 2, 3, 4] has 2"},
      {image, {.size = {6, 8}, .mode = kTrilinear}, "mode trilinear resizes 3 of the axes"},
      {{1, 2, 3}, {.size = {6}, .mode = kBicubic}, "mode bicubic resizes 2 of the axes"},
      {image, {.size = {6, 8}, .antialias = true}, "antialias does not apply to mode nearest"},
      {image,
       {.size = {6, 8}, .mode = kArea, .coordinate_transformation_mode = kCrop},
       "coordinate_transformation_mode does not apply to mode area"},
      {image, {.size = {6, 8}, .axes = {3, -1}}, "axes [3, -1] name axis 3 twice"},
      {{0, 2}, {.size = {3}, .axes = {0}}, "x of shape [0, 2] has an empty spatial axis"},
      {{1, 1, 1, 9},
       {.size = {1, 1}, .keep_aspect_ratio_policy = kNotLarger},
       "size [1, 1] with keep_aspect_ratio_policy not_larger makes size 1 too small"},
      {image,
       {.size = {INT64_MAX, 1}, .keep_aspect_ratio_policy = kNotSmaller},
       "size [9223372036854775807, 1] with keep_aspect_ratio_policy not_smaller makes size 3 too "
       "large"},
      {image,
       {.size = {6, 8}, .align_corners = true, .coordinate_transformation_mode = kCrop},
       "align_corners contradicts coordinate_transformation_mode tf_crop_and_resize"},
      {image,
       {.size = {6, 8}, .coordinate_transformation_mode = kCrop, .roi = {0, 1}},
       "roi [0, 1] must have 4 entries"},
      {image,
       {.size = {6, 8}, .coordinate_transformation_mode = kCrop, .roi = {0, 0, 1, NAN}},
       "roi [0, 0, 1, nan] must be finite"},
      {image,
       {.size = {6, 8}, .cubic_coeff_a = INFINITY},
       "cubic_coeff_a must be finite, but is inf"},
      {image,
       {.size = {6, 8}, .nearest_mode = NearestRounding{9}},
       "nearest_mode must be one of floor"},
  };
  for (const auto& c : cases) {
    EXPECT_ERROR(kInvalidArgument, "interpolate: " + c.message,
                 interpolate(Empty(c.shape), c.options));
  }
  EXPECT_ERROR(kOutOfRange, "interpolate: axis 4",
               interpolate(Empty(image), {.size = {6}, .axes = {4}}));
  EXPECT_ERROR(kInvalidArgument, "interpolate: mode area needs floats or integers, but x is bool",
               interpolate(Empty(image, DataType::BOOL), {.size = {6, 8}, .mode = kArea}));
  EXPECT_ERROR(kResourceExhausted, "interpolate: cannot allocate",
               interpolate(Empty(image), {.size = {1LL << 30, 1LL << 31}}));
}

}  // namespace
}  // namespace pten::test

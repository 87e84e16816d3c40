
#include <algorithm>
#include <cmath>
#include <vector>

#include "pten/infermeta/preprocessing.h"
#include "pten/tests/support/harness.h"
#include "pten/tests/support/scratch_limit.h"

namespace pten::test {
namespace {

using enum DataType;
using enum Form;

constexpr DataType kFloatDtypes[] = {FLOAT16, BFLOAT16, FLOAT32, FLOAT64};

double EntryOf(const FloatArray& values, int64_t channel) {
  return values[values.size() == 1 ? 0 : channel];
}

// With a true division at each step.
template <class T>
T Normalized(Real pixel, int64_t channel, const NormalizeOptions& o) {
  const T scaled = static_cast<T>(pixel) / static_cast<T>(1 / o.scale);
  return (scaled - static_cast<T>(EntryOf(o.mean, channel))) /
         static_cast<T>(EntryOf(o.std, channel));
}

// `x` is [N, H, W, C], and lies at (top, left) of a canvas.
Array Drawn(const Array& x, const NormalizeOptions& o, const DDim& canvas, int64_t top = 0,
            int64_t left = 0, const FloatArray& padding = {}) {
  const DDim& s = x.shape;
  Array out(o.dtype, {s[0], s[3], canvas[0], canvas[1]});
  for (int64_t i = 0; i < out.size(); ++i) {
    const DDim at = Unravel(i, out.shape);
    const int64_t c = at[1], h = at[2] - top, w = at[3] - left;
    const int64_t source = o.swap_rb && c < 3 ? 2 - c : c;
    const Real pixel = h >= 0 && h < s[1] && w >= 0 && w < s[2]
                           ? x.get(Ravel({at[0], h, w, source}, s)).real()
                           : EntryOf(padding, c);
    out.set(i,
            o.dtype == FLOAT64 ? Normalized<double>(pixel, c, o) : Normalized<float>(pixel, c, o));
  }
  return out;
}

FloatArray PerChannel(int64_t channels, double first, double step) {
  FloatArray values;
  for (int64_t c = 0; c < channels; ++c) values.push_back(first + step * static_cast<double>(c));
  return values;
}

NormalizeOptions OptionsFor(int64_t channels, DataType dtype = FLOAT32) {
  return {.mean = PerChannel(channels, 0.485, -0.03),
          .std = PerChannel(channels, 0.229, 0.01),
          .swap_rb = channels >= 3,
          .dtype = dtype};
}

testing::AssertionResult Normalizes(const Array& x, const NormalizeOptions& options,
                                    const std::vector<Form>& forms = AllForms()) {
  return MatchesReference(
      {.call = [&](const Tensors& in, Tensor* out) { return normalize(in[0], options, out); },
       .reference =
           [&](const Arrays& in) {
             return Drawn(in[0], options, {x.shape[1], x.shape[2]});
           },
       .match = Match::kAnyNaN},
      {x}, forms);
}

TEST(Normalize, TakesAnyChannelsAndStrides) {
  for (const DDim& shape : {DDim{2, 3, 5, 3},
                            {1, 2, 70, 3},
                            {1, 2, 70, 4},
                            {1, 33, 2, 1},
                            {1, 1, 19, 2},
                            {1, 1, 17, 35},
                            {0, 2, 2, 3},
                            {1, 2, 0, 3}}) {
    EXPECT_TRUE(Normalizes(RandomValues(UINT8, shape), OptionsFor(shape[3]))) << shape;
  }
}

TEST(Normalize, TakesEachPairOfDtypes) {
  for (const DataType from : {UINT8, FLOAT16, BFLOAT16, FLOAT32, FLOAT64}) {
    for (const DataType to : kFloatDtypes) {
      EXPECT_TRUE(Normalizes(RandomValues(from, {1, 2, 37, 3}), OptionsFor(3, to), {kCropped}));
    }
    for (const int64_t channels : {3, 4}) {
      EXPECT_TRUE(Normalizes(RandomValues(from, {1, 1, 67, channels}), {}, {kContiguous}));
    }
    const Array special = SpecialValues(from);
    EXPECT_TRUE(Normalizes(Reshape(special, {1, 1, special.size(), 1}), {}, {kContiguous}));
  }
}

TEST(Normalize, CutsLongRowsAndJoinsShortOnes) {
  SKIP_UNLESS_CPU();
  EXPECT_TRUE(
      Normalizes(RandomValues(UINT8, {2, 3, 4100, 3}), OptionsFor(3), {kContiguous, kCropped}));
  EXPECT_TRUE(Normalizes(RandomValues(UINT8, {2, 150, 31, 3}), OptionsFor(3), {kCropped}));
  EXPECT_TRUE(Normalizes(RandomValues(FLOAT32, {1, 2, 300, 19}), OptionsFor(19), {kContiguous}));
}

TEST(Normalize, RoundsAsADivisionAtAnyScale) {
  // Floats of every exponent, rising so slowly that whole vectors are near each limit.
  Array floats(FLOAT32, {1, 1, 4400, 1});
  for (int64_t i = 16; i < floats.size(); ++i) {
    floats.set(i, (i % 2 == 0 ? 1 : -1) * std::exp2(static_cast<Real>(i) / 15.9 - 150));
  }
  floats.set(3, -0.0);
  for (const Array& x : {Arange(UINT8, {1, 1, 256, 1}), floats}) {
    for (const double scale : {1.0 / 255, 1 / 127.5, 1.0, 0.017, 3.3, 1e-30, 1e30}) {
      const NormalizeOptions options = {.scale = scale};
      EXPECT_TRUE(Holds(normalize(TensorOf(x), options), Drawn(x, options, {1, x.size()})));
    }
  }
  EXPECT_EQ(normalize(Full({1, 1}, 255, UINT8), {.dtype = FLOAT64}).item<double>(), 1);
}

TEST(Normalize, AddsTheBatchAndTheChannel) {
  const Array gray = RandomValues(UINT8, {1, 4, 5, 1});
  EXPECT_TRUE(Holds(normalize(TensorOf(Reshape(gray, {4, 5}), kFlipped)), Drawn(gray, {}, {4, 5})));
  const Array bgra = RandomValues(UINT8, {1, 3, 80, 4});
  const Tensor bgr = slice(TensorOf(Reshape(bgra, {3, 80, 4})), {2}, {0}, {3});
  EXPECT_TRUE(Holds(normalize(bgr, OptionsFor(3)),
                    Drawn(Take(bgra, 3, {0, 1, 2}), OptionsFor(3), {3, 80})));
}

TEST(Normalize, RefusesBadArguments) {
  const Tensor x = Full({4, 5, 2}, 0, UINT8);
  EXPECT_ERROR(kInvalidArgument, "normalize: x must be [H, W],", normalize(Full({4}, 0, UINT8)));
  EXPECT_ERROR(kInvalidArgument, "one for each channel of x [4, 5, 2]",
               normalize(x, OptionsFor(3)));
  EXPECT_ERROR(kInvalidArgument, "std [] must have one", normalize(x, {.std = FloatArray()}));
  EXPECT_ERROR(kInvalidArgument, "std [1, 0] must be non-zero", normalize(x, {.std = {1, 0}}));
  EXPECT_ERROR(kInvalidArgument, "mean [nan] must be", normalize(x, {.mean = {NAN}}));
  EXPECT_ERROR(kInvalidArgument, "scale must be in", normalize(x, {.scale = 0}));
  EXPECT_ERROR(kInvalidArgument, "swap_rb needs at least 3", normalize(x, {.swap_rb = true}));
  EXPECT_ERROR(kInvalidArgument, "float type, but is uint8", normalize(x, {.dtype = UINT8}));
  EXPECT_ERROR(kNotFound, "int32", normalize(Full({4, 5}, 0, INT32)));
}

// The sizes are worked out by hand, and the pixels are those of `interpolate`, which has its own
// tests against OpenCV's arithmetic.
struct Fit {
  DDim shape;
  DDim size;
  DDim resized;
  DDim corner;
};

testing::AssertionResult Letterboxes(DataType dtype, const Fit& fit, const std::vector<Form>& forms,
                                     DataType result = FLOAT32) {
  const NormalizeOptions n = OptionsFor(fit.shape[3], result);
  const LetterboxOptions options = {n.mean,    n.std,   n.scale,
                                    n.swap_rb, n.dtype, PerChannel(fit.shape[3], 114, 1.5)};
  const auto reference = [&](const Arrays& in) {
    const Tensor resized =
        interpolate(OnHost(TensorOf(in[0])), {.size = fit.resized,
                                              .mode = InterpolateMode::kBilinear,
                                              .data_format = DataLayout::NHWC,
                                              .convention = Convention::kOpenCV});
    return Drawn(Read(resized), n, fit.size, fit.corner[0], fit.corner[1], options.pad_value);
  };
  const auto call = [&](const Tensors& in, Tensor* out) {
    return std::get<0>(letterbox(in[0], fit.size, options, out));
  };
  return MatchesReference({.call = call,
                           .reference = reference,
                           .match = dtype == UINT8 ? Match::kBits : Match::kClose},
                          {RandomValues(dtype, fit.shape)}, forms)
         << " for " << fit.shape;
}

TEST(Letterbox, ResizesAndPadsAnyStrides) {
  for (const Fit& fit : {Fit{{2, 9, 50, 3}, {12, 35}, {6, 35}, {3, 0}},
                         Fit{{1, 5, 3, 4}, {34, 25}, {34, 20}, {0, 2}},
                         Fit{{1, 4, 7, 1}, {4, 10}, {4, 7}, {0, 1}}}) {
    EXPECT_TRUE(Letterboxes(UINT8, fit, AllForms()));
  }
}

TEST(Letterbox, TakesAnyRatioAndChannels) {
  for (const Fit& fit :
       {Fit{{1, 4, 6, 35}, {3, 3}, {2, 3}, {0, 0}},
        Fit{{1, 1, 300, 3}, {4, 20}, {1, 20}, {1, 0}},  // No side is lost.
        Fit{{1, 1, 1, 3}, {3, 5}, {3, 3}, {0, 1}}, Fit{{0, 2, 2, 3}, {4, 4}, {4, 4}, {0, 0}}}) {
    EXPECT_TRUE(Letterboxes(UINT8, fit, {kContiguous, kChannelsFirst}));
  }
}

TEST(Letterbox, HalvesPixelsOfEachSize) {
  for (const int64_t channels : {1, 2, 3, 4}) {
    EXPECT_TRUE(Letterboxes(UINT8, {{2, 6, 82, channels}, {4, 41}, {3, 41}, {0, 0}},
                            {kContiguous, kCropped, kFlipped}));
  }
}

TEST(Letterbox, CutsWideRowsBetweenPixels) {
  SKIP_UNLESS_CPU();
  EXPECT_TRUE(Letterboxes(UINT8, {{1, 10, 701, 3}, {22, 1403}, {20, 1403}, {1, 0}}, {kContiguous}));
  EXPECT_TRUE(Letterboxes(UINT8, {{1, 4, 4102, 3}, {2, 2051}, {2, 2051}, {0, 0}}, {kContiguous}));
  EXPECT_TRUE(Letterboxes(UINT8, {{1, 2, 3, 1030}, {2, 2}, {1, 2}, {0, 0}}, {kContiguous}));
}

TEST(Letterbox, TakesEachDtype) {
  const Fit fit = {{2, 6, 30, 3}, {7, 20}, {4, 20}, {1, 0}};
  for (const DataType dtype : kFloatDtypes) {
    EXPECT_TRUE(Letterboxes(UINT8, fit, {kContiguous}, dtype));
    EXPECT_TRUE(Letterboxes(dtype, fit, {kCropped}, dtype));
  }
}

TEST(Letterbox, RoundsAsYoloDoes) {
  const auto expect = [](const DDim& shape, const IntArray& size, const LetterboxOptions& options,
                         const DDim& canvas, float scale, Real left, Real top) {
    const auto [out, box_scale, box_offset] = letterbox(Full(shape, 0, UINT8), size, options);
    EXPECT_EQ(out.dims(), (DDim{1, 1, canvas[0], canvas[1]}));
    EXPECT_TRUE(Holds(box_scale, {}, {scale}));
    EXPECT_TRUE(Holds(box_offset, {4}, {left, top, left, top}));
  };
  expect({5, 16}, 8, {}, {8, 8}, 0.5, 0, 3);  // 2.5 rows become 2,
  expect({7, 16}, 8, {}, {8, 8}, 0.5, 0, 2);  // and 3.5 become 4.
  expect({16, 6}, 8, {}, {8, 8}, 0.5, 2, 0);  // The odd column is on the right.
  expect({16, 6}, 8, {.center = false}, {8, 8}, 0.5, 0, 0);
  expect({2, 3}, {8, 9}, {.upscale = false}, {8, 9}, 1, 3, 3);
  expect({54, 96}, 32, {.stride = 8}, {24, 32}, 1.0F / 3, 0, 3);
}

TEST(Letterbox, MapsBoxesBackInOneLine) {
  const auto [out, box_scale, box_offset] = letterbox(Full({20, 40, 3}, 0, UINT8), 10);
  const Tensor boxes = ToTensor<float>({0, 2, 10, 7}, {1, 4});
  EXPECT_TRUE(Holds(divide(subtract(boxes, box_offset), box_scale), {1, 4}, {0, 0, 40, 20}));
}

// The results are large enough to bypass the cache, and the floats take several turns.
TEST(Letterbox, GivesABatchWhatItGivesEachImage) {
  SKIP_UNLESS_CPU();
  for (const DataType dtype : {UINT8, FLOAT32}) {
    const Tensor x = TensorOf(RandomValues(dtype, {6, 30, 40, 3}));
    const Tensor batch = std::get<0>(letterbox(x, 641));
    const Tensor last = std::get<0>(letterbox(slice(x, {0}, {5}, {6}), 641));
    EXPECT_TRUE(Holds(slice(batch, {0}, {5}, {6}), Read(last)));
    EXPECT_TRUE(Holds(slice(normalize(transpose(batch, {0, 2, 3, 1}), {.scale = 1}), {0}, {5}, {6}),
                      Read(last)));
  }
}

TEST(Letterbox, HoldsNoResizedImageOfBytes) {
  SKIP_UNLESS_CPU();
  const Tensor x = Full({50, 50, 3}, 1, UINT8);
  EXPECT_TRUE(ScratchIsWithinLimit(
      {x}, [&] { return std::get<0>(letterbox(x, 2600, {.dtype = FLOAT16})); }));
}

TEST(Letterbox, InfersWithUnknownSizes) {
  MetaTensor out, scale, offset;
  LetterboxInferMeta({UINT8, {-1, -1, 9, -1}}, {8, 6}, {.mean = {1, 2, 3}}, &out, &scale, &offset);
  EXPECT_EQ(out.dims(), (DDim{-1, -1, 8, 6}));
  LetterboxInferMeta({UINT8, {-1, 9, 3}}, 8, {.stride = 2}, &out, &scale, &offset);
  EXPECT_EQ(out.dims(), (DDim{1, 3, -1, -1}));
}

TEST(Letterbox, RefusesBadArguments) {
  const Tensor x = Full({4, 5, 3}, 0, UINT8);
  EXPECT_ERROR(kInvalidArgument, "letterbox: size [8, 0] must be positive", letterbox(x, {8, 0}));
  EXPECT_ERROR(kInvalidArgument, "size [1, 2, 3] must have 1 or 2", letterbox(x, {1, 2, 3}));
  EXPECT_ERROR(kInvalidArgument, "pad_value [1, 2] must", letterbox(x, 8, {.pad_value = {1, 2}}));
  EXPECT_ERROR(kInvalidArgument, "stride must not be negative", letterbox(x, 8, {.stride = -1}));
  EXPECT_ERROR(kInvalidArgument, "at least one row", letterbox(Full({0, 5, 3}, 0, UINT8), 8));
  EXPECT_ERROR(kInvalidArgument, "is too large", letterbox(x, INT64_MAX, {.stride = 32}));
}

}  // namespace
}  // namespace pten::test

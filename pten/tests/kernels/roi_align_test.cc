#include <algorithm>
#include <cmath>
#include <random>

#include "pten/infermeta/detection.h"
#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;
using enum RoiAlignMode;

constexpr DataLayout NCHW = DataLayout::NCHW;
constexpr DataLayout NHWC = DataLayout::NHWC;
constexpr DataType kFloatDtypes[] = {FLOAT16, BFLOAT16, FLOAT32, FLOAT64};

struct Pooling {
  int64_t height = 2;
  int64_t width = 2;
  int64_t ratio = -1;
  RoiAlignMode mode = kAvg;
  DataLayout layout = NCHW;
  bool aligned = true;
  double scale = 1;
};

Tensor Pool(const Tensor& x, const Tensor& boxes, const Tensor& boxes_num, const Pooling& p,
            Tensor* out = nullptr) {
  return roi_align(x, boxes, boxes_num, {p.height, p.width}, p.scale, p.ratio, p.aligned, p.layout,
                   p.mode, out);
}

Array Boxes(const std::vector<Number>& corners, DataType dtype = FLOAT32) {
  return Reshape(FromValues(dtype, corners), {std::ssize(corners) / 4, 4});
}

Tensor Counts(const std::vector<Number>& counts) { return TensorOf(FromValues(INT64, counts)); }

// Boxes of one image.
Tensor Pool(const Tensor& x, const std::vector<Number>& corners, const Pooling& p) {
  const Array boxes = Boxes(corners, x.dtype());
  return Pool(x, TensorOf(boxes), Counts({static_cast<Real>(boxes.shape[0])}), p);
}

Array Filled(const DDim& shape, Real value, DataType dtype = FLOAT32) {
  return BroadcastTo(FromValues(dtype, {value}), shape);
}

// One sample on one axis. Its weights are both 0 if it is outside.
struct Sample {
  int64_t pixels[2] = {};
  double weights[2] = {};
};

// Those of each bin. Paddle's positions are in the type of the data.
template <class T>
std::vector<std::vector<Sample>> SamplesOf(T low, T high, int64_t bins, int64_t size,
                                           const Pooling& p) {
  const auto to_pixels = [&](T c) {
    return c * static_cast<float>(p.scale) - (p.aligned ? 0.5f : 0);
  };
  const T length = to_pixels(high) - to_pixels(low);
  const T bin_length = (p.aligned ? length : std::max<T>(length, 1)) / static_cast<T>(bins);
  const auto count = p.ratio > 0 ? static_cast<T>(p.ratio) : std::ceil(bin_length);
  std::vector<std::vector<Sample>> samples(static_cast<size_t>(bins));
  for (T bin = 0; auto& of_bin : samples) {
    for (int k = 0; static_cast<T>(k) < count; ++k) {
      const double at = to_pixels(low) + bin_length * (bin + (static_cast<T>(k) + 0.5f) / count);
      const double clamped = std::clamp(at, 0.0, static_cast<double>(size - 1));
      const auto pixel = static_cast<int64_t>(clamped);
      const double fraction = clamped - std::floor(clamped);
      const Sample inside = {{pixel, std::min(pixel + 1, size - 1)}, {1 - fraction, fraction}};
      of_bin.push_back(std::abs(at - clamped) > 1 ? Sample() : inside);
    }
    ++bin;
  }
  return samples;
}

// Every corner of every sample, one at a time.
template <class Image>
double PoolBin(const std::vector<Sample>& ys, const std::vector<Sample>& xs, RoiAlignMode mode,
               const Image& image) {
  if (ys.empty() || xs.empty()) return 0;
  Real sum = 0;
  double greatest = -HUGE_VAL;
  for (const Sample& y : ys) {
    for (const Sample& x : xs) {
      for (int corner = 0; corner < 4; ++corner) {
        const double term = y.weights[corner / 2] * x.weights[corner % 2] *
                            image(y.pixels[corner / 2], x.pixels[corner % 2]);
        sum += term;
        greatest = std::max(greatest, term);
      }
    }
  }
  return mode == kMax ? greatest : static_cast<double>(sum / (ys.size() * xs.size()));
}

DDim InLayout(DataLayout layout, const DDim& nchw) {
  return layout == NHWC ? DDim{nchw[0], nchw[2], nchw[3], nchw[1]} : nchw;
}

template <class T>
Array Reference(const Array& x, const Array& boxes, const std::vector<Number>& counts,
                const Pooling& p) {
  const DDim& s = x.shape;
  const DDim nchw = p.layout == NHWC ? DDim{s[0], s[3], s[1], s[2]} : s;
  std::vector<double> values;
  for (int64_t i = 0; i < x.size(); ++i) values.push_back(static_cast<double>(x.get(i).real()));
  std::vector<int64_t> images;
  for (int64_t n = 0; const Number count : counts) {
    images.insert(images.end(), static_cast<size_t>(count.real()), n++);
  }

  Array out(x.dtype, InLayout(p.layout, {boxes.shape[0], nchw[1], p.height, p.width}));
  out.layout = p.layout;
  for (int64_t box = 0; const int64_t n : images) {
    const auto corner = [&](int i) { return static_cast<T>(boxes.get(4 * box + i).real()); };
    const auto ys = SamplesOf(corner(1), corner(3), p.height, nchw[2], p);
    const auto xs = SamplesOf(corner(0), corner(2), p.width, nchw[3], p);
    for (int64_t c = 0; c < nchw[1]; ++c) {
      const auto image = [&](int64_t h, int64_t w) {
        return values[p.layout == NHWC ? ((n * s[1] + h) * s[2] + w) * s[3] + c
                                       : ((n * s[1] + c) * s[2] + h) * s[3] + w];
      };
      for (int64_t i = 0; i < p.height * p.width; ++i) {
        const int64_t h = i / p.width, w = i % p.width;
        out.set(Ravel(InLayout(p.layout, {box, c, h, w}), out.shape),
                PoolBin(ys[h], xs[w], p.mode, image));
      }
    }
    ++box;
  }
  return out;
}

// Some overhang the image or miss it, and some are inverted.
Array RandomBoxes(DataType dtype, int64_t count, const DDim& nchw, double scale) {
  std::mt19937 random(static_cast<uint32_t>(count));
  const auto between = [&](double a, double b) {
    return a + (b - a) * 0x1p-32 * static_cast<double>(random());
  };
  Array boxes(dtype, {count, 4});
  for (int64_t i = 0; i < 2 * count; ++i) {
    const double size = static_cast<double>(nchw[3 - i % 2]) / scale;
    const double start = between(-0.2, 0.9) * size;
    boxes.set(i / 2 * 4 + i % 2, start);
    boxes.set(i / 2 * 4 + i % 2 + 2, start + between(-0.1, 0.9) * size);
  }
  return boxes;
}

// `counts` stays out of the sweep, whose broadcast forms would change its sum.
void Check(DataType dtype, const DDim& nchw, const std::vector<Number>& counts, const Pooling& p,
           const std::vector<Form>& forms = {Form::kContiguous},
           DataType box_dtype = DataType::UNDEFINED) {
  const OpUnderTest op = {
      .call = [&](const Tensors& in,
                  Tensor* out) { return Pool(in[0], in[1], Counts(counts), p, out); },
      .reference =
          [&](const Arrays& in) {
            return (dtype == FLOAT64 ? Reference<double> : Reference<float>)(in[0], in[1], counts,
                                                                             p);
          },
      .match = Match::kClose};
  int64_t total = 0;
  for (const Number count : counts) total += static_cast<int64_t>(count.real());
  const Arrays inputs = {
      RandomValues(dtype, InLayout(p.layout, nchw)),
      RandomBoxes(box_dtype == DataType::UNDEFINED ? dtype : box_dtype, total, nchw, p.scale)};
  EXPECT_TRUE(MatchesReference(op, inputs, forms))
      << p.mode << " of " << p.layout << " into " << p.height << " by " << p.width << ", ratio "
      << p.ratio;
}

// Calls `check(mode, layout)`.
template <class Body>
void InEachModeAndLayout(const Body& check) {
  for (const RoiAlignMode mode : {kAvg, kMax}) {
    for (const DataLayout layout : {NCHW, NHWC}) check(mode, layout);
  }
}

TEST(RoiAlign, SamplesARamp) {
  const Tensor x = TensorOf(Arange(FLOAT32, {1, 1, 5, 5}));
  EXPECT_TRUE(Holds(Pool(x, {1, 1, 3, 3}, {}), {1, 1, 2, 2}, {6, 7, 11, 12}));
  EXPECT_TRUE(Holds(Pool(x, {1, 1, 3, 3}, {.aligned = false}), {1, 1, 2, 2}, {9, 10, 14, 15}));
  EXPECT_TRUE(Holds(Pool(x, {4, 4, 12, 12}, {.scale = 0.25}), {1, 1, 2, 2}, {6, 7, 11, 12}));
  // A quarter of the largest corner, and not the sample.
  EXPECT_TRUE(Holds(Pool(x, {1, 1, 3, 3}, {.mode = kMax, .aligned = false}), {1, 1, 2, 2},
                    {3, 3.25, 4.25, 4.5}));
}

TEST(RoiAlign, TakesAnyStrides) {
  InEachModeAndLayout([](RoiAlignMode mode, DataLayout layout) {
    // The planes of the first image are read in place, and those of the last are packed.
    Check(mode == kAvg ? FLOAT32 : FLOAT16, {3, 5, 12, 11}, {1, 0, 12}, {3, 2, -1, mode, layout},
          AllForms());
  });
}

TEST(RoiAlign, TakesEachDtypeAndAnyNumberOfChannels) {
  InEachModeAndLayout([](RoiAlignMode mode, DataLayout layout) {
    for (const DataType dtype : kFloatDtypes) {
      for (const int64_t channels : {1, 3, 6, 19, 70}) {
        Check(dtype, {2, channels, 9, 20}, {1, 9}, {3, 2, 2, mode, layout});
      }
    }
    Check(FLOAT32, {1, 261, 5, 6}, {4}, {2, 3, -1, mode, layout});
  });
}

TEST(RoiAlign, TakesFloat32BoxesWithHalves) {
  for (const DataType dtype : {FLOAT16, BFLOAT16}) {
    Check(dtype, {1, 4, 9, 20}, {6}, {.scale = 1.0 / 256}, {Form::kContiguous}, FLOAT32);
  }
}

TEST(RoiAlign, SamplesAtAnyRate) {
  for (const RoiAlignMode mode : {kAvg, kMax}) {
    for (const bool aligned : {false, true}) {
      for (const int64_t ratio : {-1, 0, 1, 2, 5, 32, 33, 100}) {
        Check(ratio % 2 == 0 ? FLOAT64 : FLOAT32, {1, 1, 7, 23}, {8},
              {2, 3, ratio, mode, NCHW, aligned, 0.3});
      }
    }
  }
}

TEST(RoiAlign, PoolsImagesAndBinsOfAnyShape) {
  InEachModeAndLayout([](RoiAlignMode mode, DataLayout layout) {
    Check(FLOAT32, {1, 2, 1, 1}, {9}, {2, 2, 2, mode, layout});
    Check(FLOAT32, {1, 2, 60, 900}, {4}, {2, 5, 2, mode, layout});    // Most columns are skipped.
    Check(FLOAT32, {1, 3, 700, 120}, {3}, {1, 2, -1, mode, layout});  // Long sums.
    Check(FLOAT16, {1, 3, 6, 700}, {3}, {2, 1, -1, mode, layout});
    Check(FLOAT32, {1, 33, 6, 40}, {2}, {40, 30, 1, mode, layout});  // More than one tile.
  });
}

TEST(RoiAlign, SharesOutManyBoxesAndManyImages) {
  for (const DataLayout layout : {NCHW, NHWC}) {
    Check(FLOAT32, {1, 40, 20, 20}, {60}, {7, 7, 1, kAvg, layout});
    Check(FLOAT32, {40, 16, 8, 8}, std::vector<Number>(40, 3), {7, 7, 1, kAvg, layout});
  }
  // More than are planned at once.
  Check(FLOAT32, {3, 1, 8, 8}, {700, 900, 300}, {1, 50, 1});
}

// Such a result is written past the cache, so it is compared with its boxes pooled a few at a time.
TEST(RoiAlign, WritesALargeResult) {
  constexpr int64_t kBoxes = 700;
  const DDim nchw = {1, 261, 6, 6};
  const Tensor boxes = TensorOf(RandomBoxes(FLOAT32, kBoxes, nchw, 1));
  for (const DataLayout layout : {NCHW, NHWC}) {
    for (const DataType dtype : {FLOAT32, BFLOAT16}) {
      const Tensor x = TensorOf(RandomValues(dtype, InLayout(layout, nchw)));
      const Pooling p = {7, 7, 2, kAvg, layout};
      const Tensor all = Pool(x, boxes, Counts({kBoxes}), p);
      for (int64_t first = 0; first < kBoxes; first += 100) {
        const auto part = [&](const Tensor& t) { return slice(t, {0}, {first}, {first + 100}); };
        EXPECT_TRUE(Holds(part(all), Read(Pool(x, part(boxes), Counts({100}), p))));
      }
    }
  }
}

TEST(RoiAlign, ErrorDoesNotGrowWithTheBin) {
  constexpr int64_t kLength = 1 << 20;
  for (const DDim& shape : {DDim{1, 1, kLength, 1}, DDim{1, 1, 1, kLength}}) {
    const Tensor mean = Pool(full(shape, 0.1f), {0, 0, Real(shape[3]), Real(shape[2])}, {1, 1});
    EXPECT_TRUE(Holds(mean, Filled({1, 1, 1, 1}, 0.1f), Match::kClose));
  }
}

TEST(RoiAlign, DegenerateBoxesLeaveTheOthersAlone) {
  const Tensor ones = full({1, 2, 5, 5}, 1.0f);
  const auto gives = [&](std::vector<Number> corners, const Pooling& p, Real value) {
    corners.insert(corners.end(), {1, 1, 3, 3});
    const Array expected = Concatenate({Filled({1, 2, 2, 2}, value), Filled({1, 2, 2, 2}, 1)}, 0);
    return Holds(Pool(ones, corners, p), expected);
  };
  for (const int64_t ratio : {-1, 2}) {
    EXPECT_TRUE(gives({3, 3, 1, 1}, {.ratio = ratio}, ratio > 0));
    EXPECT_TRUE(gives({3, 1, 1, 3}, {.ratio = ratio}, ratio > 0));
    EXPECT_TRUE(gives({2, 2, 2, 2}, {.ratio = ratio}, ratio > 0));
    EXPECT_TRUE(gives({3, 3, 1, 1}, {.ratio = ratio, .aligned = false}, 1));
    for (const bool aligned : {false, true}) {
      for (const Real bad : {kNaN, kInfinity, -kInfinity}) {
        for (size_t i = 0; i < 4; ++i) {
          std::vector<Number> corners = {1, 1, 3, 3};
          corners[i] = bad;
          EXPECT_TRUE(gives(corners, {.ratio = ratio, .aligned = aligned}, 0))
              << bad << " at " << i;
        }
      }
      EXPECT_TRUE(gives({-3e38, 1, 3e38, 3}, {.ratio = ratio, .aligned = aligned}, 0));
    }
  }
  EXPECT_TRUE(
      Holds(Pool(ones, {1, 1, kNaN, 3, 2, 2, 2, 2}, {1, 1, -1, kMax}), {2, 2, 1, 1}, {0, 0, 0, 0}));
}

// Taken one by one, these samples would never finish.
TEST(RoiAlign, HugeBoxesAndRatiosCostNoMoreThanTheImage) {
  const Tensor x = TensorOf(Arange(FLOAT64, {1, 1, 5, 5}));
  const auto value = [&](const std::vector<Number>& box, int64_t ratio, RoiAlignMode mode) {
    return Pool(x, box, {1, 1, ratio, mode}).data<double>()[0];
  };
  // One sample on each pixel, and one more on each edge, which repeats it.
  EXPECT_NEAR(value({-0x1p29, -0x1p29, 0x1p29, 0x1p29}, -1, kAvg) * 0x1p60, 12 * 7 * 7, 1e-9);
  EXPECT_EQ(value({-0x1p29, -0x1p29, 0x1p29, 0x1p29}, -1, kMax), 24);
  for (const int64_t ratio : {int64_t{1} << 40, INT64_MAX}) {
    EXPECT_NEAR(value({1, 1, 4, 3}, ratio, kAvg), 9.5, 1e-9);
    EXPECT_NEAR(value({4, 3, 1, 1}, ratio, kAvg), 9.5, 1e-9);
    EXPECT_NEAR(value({1, 1, 4, 3}, ratio, kMax), 13, 1e-9);
  }
  for (const DataType dtype : {FLOAT32, FLOAT64}) {
    for (const Real far : {1e9L, 1e18L, 1e30L}) {
      const Tensor mean = Pool(full({1, 1, 5, 5}, 1, dtype), {-far, -far, far, far}, {7, 7});
      const Array values = Read(mean);
      for (int64_t i = 0; i < values.size(); ++i) EXPECT_LT(std::abs(values.get(i)), 1e-9);
    }
  }
}

TEST(RoiAlign, NaNReachesOnlyTheBinsThatSampleIt) {
  InEachModeAndLayout([](RoiAlignMode mode, DataLayout layout) {
    for (const DataType dtype : kFloatDtypes) {
      // Only the pixels of the last two rows and columns are numbers.
      Array x = Filled(InLayout(layout, {1, 40, 6, 6}), kNaN, dtype);
      for (int64_t i = 0; i < 160; ++i) {
        x.set(Ravel(InLayout(layout, {0, i / 4, 4 + i / 2 % 2, 4 + i % 2}), x.shape), 1);
      }
      const Tensor pooled = Pool(TensorOf(x), {0, 3, 12, 7}, {1, 3, 1, mode, layout, false});
      const Array bins = Reshape(FromValues(dtype, {kNaN, 1, 0}), InLayout(layout, {1, 1, 1, 3}));
      EXPECT_TRUE(Holds(pooled, BroadcastTo(bins, pooled.dims()), Match::kAnyNaN))
          << mode << layout;
    }
  });
}

TEST(RoiAlign, MaxOfNegativePixelsHasTheLeastWeight) {
  const Tensor x = full({1, 1, 4, 4}, -16.0f);
  const Pooling p = {1, 1, 2, kMax, NCHW, false};
  EXPECT_TRUE(Holds(Pool(x, {1, 1, 2, 2}, p), {1, 1, 1, 1}, {-1}));
  EXPECT_TRUE(Holds(Pool(x, {-0.25, 1, 6.75, 2}, p), {1, 1, 1, 1}, {0}));  // One is outside.
}

TEST(RoiAlign, TakesEmptyTensors) {
  EXPECT_TRUE(Holds(Pool(full({1, 3, 4, 4}, 1.0f), {}, {}), {0, 3, 2, 2}, {}));
  EXPECT_TRUE(Holds(Pool(full({1, 0, 4, 4}, 1.0f), {0, 0, 2, 2}, {}), {1, 0, 2, 2}, {}));
  EXPECT_TRUE(
      Holds(Pool(full({0, 3, 4, 4}, 1.0f), TensorOf(Boxes({})), Counts({}), {}), {0, 3, 2, 2}, {}));
  for (const DDim& shape : {DDim{1, 2, 0, 4}, DDim{1, 2, 4, 0}}) {
    EXPECT_TRUE(Holds(Pool(full(shape, 1.0f), {0, 0, 2, 2}, {1, 1}), {1, 2, 1, 1}, {0, 0}));
  }
}

TEST(RoiAlign, RefusesBoxesNumThatDoesNotFit) {
  const Tensor x = full({3, 1, 4, 4}, 1.0f);
  const auto pool = [&](const Tensor& counts) { return Pool(x, full({2, 4}, 1.0f), counts, {}); };
  EXPECT_ERROR(kInvalidArgument,
               "roi_align: boxes_num must add up to the 2 rows of boxes, but adds up to 1",
               pool(Counts({1, 0, 0})));
  EXPECT_ERROR(kInvalidArgument, "but adds up to 3", pool(Counts({1, 1, 1})));
  EXPECT_ERROR(kInvalidArgument, "but adds up to 18446744073709551618",
               pool(Counts({INT64_MAX, INT64_MAX, 4})));
  EXPECT_ERROR(kInvalidArgument, "must not be negative, but is -1 for image 1",
               pool(Counts({3, -1, 0})));
  EXPECT_ERROR(kInvalidArgument, "one entry for each image", pool(Counts({1, 1})));
  EXPECT_ERROR(kInvalidArgument, "int32 or int64, but is float32", pool(full({3}, 1.0f)));
  EXPECT_EQ(pool(TensorOf(FromValues(INT32, {0, 2, 0}), Form::kFlipped)).dims(),
            DDim({2, 1, 2, 2}));
}

TEST(RoiAlign, RefusesBadArguments) {
  const Tensor x = full({1, 1, 4, 4}, 1.0f);
  const std::vector<Number> box = {0, 0, 2, 2};
  EXPECT_ERROR(kInvalidArgument, "x must have rank 4", Pool(full({1, 4, 4}, 1.0f), box, {}));
  EXPECT_ERROR(kInvalidArgument, "boxes must be [R, 4], but has shape [1, 5]",
               Pool(x, full({1, 5}, 1.0f), Counts({1}), {}));
  EXPECT_ERROR(kInvalidArgument, "boxes must be float32 like x, but is float64",
               Pool(x, TensorOf(Boxes(box, FLOAT64)), Counts({1}), {}));
  EXPECT_ERROR(kNotFound, "int32", Pool(full({1, 1, 4, 4}, 1, INT32), box, {}));
  EXPECT_ERROR(kInvalidArgument, "output_size [2, 0] must be positive", Pool(x, box, {2, 0}));
  EXPECT_ERROR(kInvalidArgument, "must have 1 or 2 entries",
               roi_align(x, TensorOf(Boxes(box)), Counts({1}), {2, 2, 2}));
  for (const double scale : {0.0, -1.0, 1e-60, 1e60, double{NAN}}) {
    EXPECT_ERROR(kInvalidArgument, "spatial_scale must be positive",
                 Pool(x, box, {.scale = scale}));
  }
  EXPECT_ERROR(kInvalidArgument, "data_format NCDHW does not fit x",
               Pool(x, box, {.layout = DataLayout::NCDHW}));
  EXPECT_ERROR(kInvalidArgument, "mode must be one of avg, max",
               Pool(x, box, {.mode = RoiAlignMode{2}}));
  EXPECT_ERROR(kResourceExhausted, "cannot allocate", Pool(x, box, {1 << 30, 1 << 30}));
}

TEST(RoiAlign, InfersUnknownSizes) {
  MetaTensor out;
  RoiAlignInferMeta({FLOAT16, {-1, -1, -1, 8}, NHWC}, {FLOAT32, {-1, -1}}, {INT32, {2}},
                    WithUnknown(IntArray{7, 3}, 0), 1, -1, true, DataLayout::UNDEFINED, kAvg, &out);
  EXPECT_EQ(out.dims(), DDim({-1, -1, 3, 8}));
  EXPECT_EQ(out.dtype(), FLOAT16);
  EXPECT_EQ(out.layout(), NHWC);
}

// The op, unlike the function, is not aligned by default.
TEST(RoiAlign, RunsByPaddlesName) {
  const Tensor x = TensorOf(Arange(FLOAT32, {1, 1, 5, 5}));
  const Tensor boxes = TensorOf(Boxes({1, 1, 3, 3}));
  const auto run = [&](const Attributes& attributes) {
    return run_op("roi_align", {{"X", x}, {"ROIs", boxes}, {"RoisNum", Counts({1})}},
                  attributes)["Out"];
  };
  EXPECT_TRUE(Holds(run({}), {1, 1, 1, 1}, {12}));
  EXPECT_TRUE(Holds(
      run({{"pooled_width", 2}, {"aligned", true}, {"spatial_scale", 1.0}, {"sampling_ratio", 2}}),
      {1, 1, 1, 2}, {8.5, 9.5}));
  EXPECT_ERROR(kNotFound, "RoisNum", run_op("roi_align", {{"X", x}, {"ROIs", boxes}}, {}));
}

}  // namespace
}  // namespace pten::test

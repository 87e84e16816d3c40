// The modes of interpolate that blend pixels, against a plain reference.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "pten/tests/support/harness.h"
#include "pten/tests/support/scratch_limit.h"

namespace pten::test {
namespace {

using enum DataType;
using enum InterpolateMode;

constexpr DataType kFloats[] = {FLOAT16, BFLOAT16, FLOAT32, FLOAT64};

// A resize of the axes on which the shapes differ, by ONNX's rules, whose coordinates are float64.
struct Case {
  DDim from;
  DDim to;
  InterpolateMode mode = kLinear;
  bool antialias = false;
  bool align_corners = false;
  bool exclude_outside = false;
};

double FilterAt(InterpolateMode mode, double x) {
  const auto sinc = [](double t) { return t == 0 ? 1 : std::sin(t) / t; };
  const double d = std::abs(x);
  if (mode == kLinear) return std::max(1 - d, 0.0);
  if (mode == kLanczos)
    return d < 3 ? sinc(d * std::numbers::pi) * sinc(d * std::numbers::pi / 3) : 0;
  if (d <= 1) return 1.25 * d * d * d - 2.25 * d * d + 1;
  return d < 2 ? -0.75 * (d * d * d - 5 * d * d + 8 * d - 4) : 0;
}

// The source and weight of each tap of output `j`, up to a common factor.
std::vector<std::pair<int64_t, double>> TapsOf(const Case& c, int axis, int64_t j) {
  const int64_t in = c.from[axis];
  const int64_t out = c.to[axis];
  std::vector<std::pair<int64_t, double>> taps;
  if (c.mode == kArea) {
    for (int64_t i = j * in / out; i * out < (j + 1) * in; ++i) taps.emplace_back(i, 1);
    return taps;
  }
  const double ratio = double(in) / double(out);
  double centre = (double(j) + 0.5) * ratio - 0.5;
  if (c.align_corners) centre = out > 1 ? double(j * (in - 1)) / double(out - 1) : 0;
  const double stretch = c.antialias ? std::max(ratio, 1.0) : 1;
  for (auto i = int64_t(centre - 3 * stretch - 1); double(i) < centre + 3 * stretch; ++i) {
    const double weight = FilterAt(c.mode, (double(i) - centre) / stretch);
    if (weight == 0 || (c.exclude_outside && (i < 0 || i >= in))) continue;
    taps.emplace_back(std::clamp<int64_t>(i, 0, in - 1), weight);
  }
  return taps;
}

// In float64.
Array Reference(const Array& x, const Case& c) {
  Array y = AsType(x, FLOAT64);
  for (int axis = 0; axis < c.from.size(); ++axis) {
    if (c.from[axis] == c.to[axis]) continue;
    DDim shape = y.shape;
    shape[axis] = c.to[axis];
    Array next(FLOAT64, shape);
    const int64_t outer = product(DDim(shape.begin(), size_t(axis)));
    const int64_t inner = next.size() / std::max<int64_t>(outer * shape[axis], 1);
    const auto* from = reinterpret_cast<const double*>(y.bytes.data());
    auto* to = reinterpret_cast<double*>(next.bytes.data());
    for (int64_t j = 0; j < shape[axis]; ++j) {
      const auto taps = TapsOf(c, axis, j);
      for (int64_t n = 0; n < outer; ++n) {
        for (int64_t i = 0; i < inner; ++i) {
          Real sum = 0;
          Real total = 0;
          for (const auto& [source, weight] : taps) {
            sum += Real{weight} * from[(n * c.from[axis] + source) * inner + i];
            total += weight;
          }
          to[(n * shape[axis] + j) * inner + i] = double(sum / total);
        }
      }
    }
    y = std::move(next);
  }
  return y;
}

InterpolateOptions OptionsFor(const Case& c) {
  InterpolateOptions options = {.size = c.to,
                                .mode = c.mode,
                                .align_corners = c.align_corners,
                                .antialias = c.antialias,
                                .convention = Convention::kOnnx,
                                .exclude_outside = c.exclude_outside};
  for (int axis = 0; axis < c.from.size(); ++axis) options.axes.push_back(axis);
  return options;
}

// Values of one sign, so that a mean of many is not small beside the errors of its terms.
Array Positive(DataType dtype, const DDim& shape) {
  Array x = RandomValues(dtype, shape);
  for (int64_t i = 0; i < x.size(); ++i) x.set(i, std::abs(x.get(i).real()));
  return x;
}

void Check(const Case& c, DataType dtype, const std::vector<Form>& forms = AllForms()) {
  const OpUnderTest op = {
      .call = [&](const Tensors& in,
                  Tensor* out) { return interpolate(in[0], OptionsFor(c), out); },
      .reference = [&](const Arrays& in) { return AsType(Reference(in[0], c), dtype); },
      .match = Match::kClose};
  EXPECT_TRUE(MatchesReference(op, {Positive(dtype, c.from)}, forms))
      << c.from << " to " << c.to << ", " << c.mode << (c.antialias ? ", antialias" : "");
}

const std::vector<Form> kDense = {Form::kContiguous};

// For a case that is too large to run in every way.
void CheckOnce(const Case& c, DataType dtype) {
  const Array x = Positive(dtype, c.from);
  EXPECT_TRUE(
      Holds(interpolate(TensorOf(x), OptionsFor(c)), AsType(Reference(x, c), dtype), Match::kClose))
      << c.from << " to " << c.to;
}

TEST(InterpolateFilter, TakesEveryFloatModeRankAndLayout) {
  const std::pair<DDim, DDim> shapes[] = {{{2, 3, 7}, {2, 3, 19}},
                                          {{2, 19, 3}, {2, 7, 3}},
                                          {{2, 3, 5, 23}, {2, 3, 8, 9}},
                                          {{1, 9, 4, 17}, {1, 4, 7, 17}},
                                          {{1, 2, 3, 7, 5}, {1, 2, 5, 2, 9}},
                                          {{1, 3, 4, 5, 2}, {1, 2, 7, 6, 2}}};
  for (const auto& [from, to] : shapes) {
    for (const DataType dtype : kFloats) {
      for (const InterpolateMode mode : {kLinear, kCubic, kArea}) Check({from, to, mode}, dtype);
      Check({from, to, kLanczos, /*antialias=*/true}, dtype, kDense);
    }
  }
}

TEST(InterpolateFilter, ResizesAnyAxes) {
  Check({{9}, {14}}, FLOAT32);
  Check({{3, 4, 5, 6}, {5, 4, 2, 6}, kCubic}, FLOAT32);
  Check({{3, 2, 3, 2, 3, 2, 3, 2, 3}, {2, 3, 2, 1, 2, 3, 2, 1, 2}, kCubic}, FLOAT32, kDense);
  Check({{0, 3, 4}, {0, 3, 6}}, FLOAT32);
  Check({{1, 1, 1, 1}, {1, 1, 3, 20}, kCubic}, FLOAT32);
}

TEST(InterpolateFilter, WidthsAroundEachVectorSize) {
  for (const int64_t in : {1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 33, 70}) {
    for (const int64_t out : {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 65}) {
      Check({{5, in}, {5, out}}, FLOAT32, kDense);
      Check({{3, in}, {5, out}, kCubic}, FLOAT64, kDense);
      Check({{9, in}, {2, out}, kLinear, /*antialias=*/true}, FLOAT32, kDense);
    }
  }
}

TEST(InterpolateFilter, PixelsOfAnySize) {
  for (const int64_t channels : {2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 33, 50, 70}) {
    for (const int64_t width : {2, 7, 30}) {
      for (const InterpolateMode mode : {kLinear, kCubic, kArea}) {
        Check({{3, 11, channels}, {4, width, channels}, mode}, FLOAT32,
              {Form::kContiguous, Form::kCropped});
      }
    }
  }
}

// A GPU moves 16 bytes at a time where the sizes, the strides and the addresses all allow it.
TEST(InterpolateFilter, RowsAndPixelsOfWholePacks) {
  const Case cases[] = {{{2, 5, 3, 8}, {2, 11, 7, 8}},
                        {{1, 7, 5, 16}, {1, 3, 6, 16}, kCubic},
                        {{2, 3, 3, 8}, {3, 7, 2, 8}},
                        {{3, 5, 5}, {3, 9, 12}},
                        {{2, 5, 5}, {2, 9, 8}, kCubic},
                        {{2, 3, 3}, {3, 7, 4}},
                        {{7, 3}, {7, 8}},
                        {{2, 9, 8}, {2, 4, 8}, kLanczos},
                        {{9, 8}, {4, 8}, kLanczos},
                        {{2, 15, 12}, {2, 4, 5}, kLinear, /*antialias=*/true},
                        {{7, 140, 10}, {3, 140, 9}, kLanczos}};
  for (const Case& c : cases) {
    for (const DataType dtype : {FLOAT16, BFLOAT16, FLOAT32}) {
      Check(c, dtype, {Form::kContiguous, Form::kOffset, Form::kCropped});
    }
  }
}

// Antialiasing widens the filter of the axis that shrinks, and leaves the other its two taps.
TEST(InterpolateFilter, AxesWithUnlikeNumbersOfTaps) {
  Check({{9, 4}, {5, 7}, kLinear, /*antialias=*/true}, FLOAT32, kDense);
  Check({{4, 9}, {7, 5}, kLinear, /*antialias=*/true}, FLOAT32, kDense);
  Check({{3, 9}, {6, 3}, kArea}, FLOAT32, kDense);
}

TEST(InterpolateFilter, EnoughForTilesAndThreads) {
  const std::vector<Form> forms = {Form::kContiguous, Form::kChannelsLast};
  Check({{1, 3, 101, 131}, {1, 3, 270, 333}, kCubic}, FLOAT32, forms);
  Check({{1, 3, 301, 433}, {1, 3, 70, 111}, kLinear, /*antialias=*/true}, FLOAT32, forms);
  Check({{1, 13, 15, 301}, {1, 29, 23, 301}}, BFLOAT16, kDense);
  Check({{2, 9, 20, 21, 3}, {2, 25, 41, 43, 3}}, FLOAT32, kDense);
  Check({{2, 3, 40'001}, {3, 2, 40'001}}, FLOAT32, kDense);
}

// Whether rows are resized along their length first or last, and through a buffer or not, depends
// on the steps, the taps, the dtype and the size of a pixel.
TEST(InterpolateFilter, EachOrderOfTheAxes) {
  SKIP_UNLESS_CPU();
  for (const int64_t channels : {1, 3, 19, 67}) {
    for (const int64_t depth : {2, 3, 4}) {
      for (const auto& [height, width] : {std::pair{3, 7}, {3, 77}, {17, 7}, {17, 41}}) {
        Case c = {{3, 11, 35, channels}, {depth, height, width, channels}};
        CheckOnce(c, FLOAT32);
        CheckOnce(c, channels == 3 ? FLOAT16 : BFLOAT16);
        c.mode = kCubic;
        c.antialias = depth == 2;
        CheckOnce(c, FLOAT32);
      }
    }
  }
}

TEST(InterpolateFilter, SmallPlanesShareABand) {
  SKIP_UNLESS_CPU();
  for (const DDim& to : {DDim{301, 14, 14}, DDim{301, 3, 9}, DDim{301, 1, 2}, DDim{301, 9, 7}}) {
    for (const DataType dtype : {BFLOAT16, FLOAT32}) {
      Check({{301, 7, 7}, to}, dtype, {Form::kContiguous, Form::kCropped});
    }
  }
}

TEST(InterpolateFilter, WideRowsAreCutIntoStrips) {
  SKIP_UNLESS_CPU();
  Check({{5, 1501}, {9, 4099}, kCubic}, FLOAT32, kDense);
  Check({{9, 9001}, {4, 1203}}, FLOAT32, kDense);
  Check({{3, 301, 5}, {5, 707, 5}}, FLOAT16, kDense);
  Check({{2, 90, 21}, {3, 271, 21}}, FLOAT32, kDense);
}

// A band may share all of its rows with the one before, or some, or none.
TEST(InterpolateFilter, TallImagesGoRoundTheRing) {
  SKIP_UNLESS_CPU();
  for (const int64_t height : {13, 40, 59, 131}) {
    for (const InterpolateMode mode : {kLinear, kCubic, kLanczos}) {
      CheckOnce({{53, 301}, {height, 610}, mode}, FLOAT32);
      CheckOnce({{2, 53, 530}, {3, height, 530}, mode}, BFLOAT16);
    }
  }
  CheckOnce({{5, 301}, {700, 610}, kCubic}, FLOAT32);
}

TEST(InterpolateFilter, CropsThatRunBackwards) {
  SKIP_UNLESS_CPU();
  const Case c = {{53, 701}, {131, 1901}, kCubic, /*antialias=*/false, /*align_corners=*/true};
  const Array x = Positive(FLOAT32, c.from);
  Array reversed = x;
  for (int64_t i = 0; i < x.size(); ++i) reversed.set(i, x.get(x.size() - 1 - i));
  InterpolateOptions options = OptionsFor(c);
  options.align_corners = false;
  options.coordinate_transformation_mode = CoordinateTransform::kTfCropAndResize;
  options.roi = {1, 1, 0, 0};
  EXPECT_TRUE(Holds(interpolate(TensorOf(x), options), AsType(Reference(reversed, c), FLOAT32),
                    Match::kClose));
}

TEST(InterpolateFilter, LargeStridedInputsAreCopiedInParts) {
  SKIP_UNLESS_CPU();
  const Array x = Positive(FLOAT32, {900, 701});
  const Tensor view = transpose(TensorOf(x), {1, 0});
  for (const DDim& to : {DDim{801, 905}, DDim{5, 7}}) {
    const Array expected = Reference(x, {x.shape, {to[1], to[0]}});
    const Tensor y = interpolate(view, OptionsFor({view.dims(), to}));
    EXPECT_TRUE(Holds(transpose(y, {1, 0}), AsType(expected, FLOAT32), Match::kClose)) << to;
  }
}

TEST(InterpolateFilter, ScratchSpaceIsBounded) {
  SKIP_UNLESS_CPU();
  const Case cases[] = {{{1, 3}, {1, 3'000'000}},
                        {{4, 3}, {4, 1'000'000}, kCubic},
                        {{2, 2, 15}, {4, 50'000, 15}, kLanczos},
                        {{2, 2}, {3000, 3000}},
                        {{4, 600'000}, {4, 10'000}, kLinear, /*antialias=*/true},
                        {{700, 3000}, {12, 50}, kLinear, /*antialias=*/true}};
  for (const Case& c : cases) {
    for (const DataType dtype : {INT8, FLOAT16, FLOAT64}) {
      const Tensor x = Full(c.from, 1, dtype);
      EXPECT_TRUE(ScratchIsWithinLimit({x}, [&] { return interpolate(x, OptionsFor(c)); }))
          << c.from << " to " << c.to << ", " << dtype;
    }
  }
}

TEST(InterpolateFilter, DoesNotPackABroadcast) {
  SKIP_UNLESS_CPU();
  const Tensor column = Full({3000, 1}, 1);
  const Tensor x = expand(column, {3000, 3000});
  for (const DDim& to : {DDim{7, 5}, DDim{3001, 2000}}) {
    EXPECT_TRUE(ScratchIsWithinLimit({column}, [&] {
      return interpolate(x, OptionsFor({x.dims(), to}));
    }));
  }
}

TEST(InterpolateFilter, DoesNotTransposeTheResultOfABroadcast) {
  SKIP_UNLESS_CPU();
  const Tensor image = Full({1, 40, 40, 8}, 1);
  const Tensor x = expand(transpose(image, {0, 3, 1, 2}), {700, 8, 40, 40});
  const InterpolateOptions options = {.size = {30, 30}, .mode = kBilinear};
  EXPECT_TRUE(ScratchIsWithinLimit({image}, [&] { return interpolate(x, options); }));
}

// Their tables are built a part at a time.
TEST(InterpolateFilter, LongAxes) {
  Check({{2, 1001}, {2, 50'001}}, FLOAT32, kDense);
  Check({{5, 1001}, {5, 20'001}}, FLOAT32, kDense);
  Check({{30'001, 2}, {20'001, 3}}, FLOAT32, kDense);
}

TEST(InterpolateFilter, AxesTooLongForOneTable) {
  CheckOnce({{1, 1001}, {1, 530'001}}, FLOAT32);
  CheckOnce({{3, 70'001}, {2, 50'001}, kCubic, /*antialias=*/true}, FLOAT16);
}

// Keeps the most bytes that were in use at once on the GPU.
class PeakAllocator final : public Allocator {
 public:
  std::shared_ptr<Allocation> Allocate(size_t bytes) override {
    const std::shared_ptr<Allocation> memory = source_->Allocate(bytes);
    peak_ = std::max(peak_, in_use_ += bytes);
    return std::make_shared<ExternalAllocation>(memory->ptr(), bytes, memory->place(),
                                                [this, memory, bytes] { in_use_ -= bytes; });
  }

  size_t peak() const { return peak_; }

 private:
  Allocator* source_ = GPUContext::Current().allocator();
  size_t in_use_ = 0;
  size_t peak_ = 0;
};

// With only its rows resized it has 29 MB, so a GPU cuts it along the batch and then the rows.
TEST(InterpolateFilter, LargeTensorsBetweenTheAxes) {
  const Case c = {{2, 4, 4000}, {2, 450, 4001}};
  if (!TestsGpu()) return CheckOnce(c, FLOAT64);
  PeakAllocator allocator;
  const GPUScope scope({.allocator = &allocator});
  CheckOnce(c, FLOAT64);
  EXPECT_LE(allocator.peak(), (2 * product(c.from) + product(c.to)) * 8 + (16 << 20));
}

// These are stored past the cache. Both filters put the mean of two rows between them, exactly.
TEST(InterpolateFilter, OutputsLargerThanTheCache) {
  constexpr int64_t kHeight = 1025;
  constexpr int64_t kWidth = 3200;
  const Tensor x = TensorOf(Arange(FLOAT32, {kHeight, kWidth}));
  for (const InterpolateMode mode : {kLinear, kCubic}) {
    const Tensor y = interpolate(x, {.size = {2 * kHeight - 1},
                                     .mode = mode,
                                     .align_corners = true,
                                     .axes = {0},
                                     .cubic_coeff_a = 0});
    const Tensor on_host = OnHost(y);
    const float* values = on_host.data<float>();
    for (int64_t i = 0; i < y.numel(); ++i) {
      const int64_t expected = i / kWidth * (kWidth / 2) + i % kWidth;
      ASSERT_EQ(values[i], static_cast<float>(expected)) << mode << " at " << i;
    }
  }
}

TEST(InterpolateFilter, WindowsOfVeryManyPixels) {
  Check({{2, 70'001}, {2, 3}, kArea}, FLOAT32, kDense);
  Check({{900, 5}, {2, 7}, kCubic, /*antialias=*/true}, FLOAT16);
  Check({{700, 300}, {3, 2}, kLinear, true, false, /*exclude_outside=*/true}, FLOAT64, kDense);
  Check({{60, 60, 60}, {2, 1, 2}, kArea}, FLOAT32, kDense);
  for (const int64_t window : {32, 33, 1024, 1025}) {
    Check({{2, 2 * window}, {2, 2}, kArea}, FLOAT32, kDense);
  }
  Check({{128, 258}, {1, 2}, kArea}, FLOAT32, kDense);
}

// A box that grows, and the pieces of a wide window, make one plane of the output from one plane.
TEST(InterpolateFilter, OuterAxesWithOneTap) {
  CheckOnce({{64, 64, 64}, {2, 2, 2}, kArea}, FLOAT32);
  CheckOnce({{96, 96, 96}, {6, 6, 6}, kLinear, /*antialias=*/true}, FLOAT32);
  for (const int64_t channels : {1, 3, 128}) {
    const Array x = RandomValues(FLOAT32, {2, 2, 2, channels});
    Array doubled = x;
    for (const int axis : {0, 1, 2}) doubled = Take(doubled, axis, {0, 0, 1, 1});
    const Tensor y = interpolate(TensorOf(x), {.size = {4, 4, 4}, .mode = kBox, .axes = {0, 1, 2}});
    EXPECT_TRUE(Holds(y, doubled)) << channels;
  }
}

// A float32 running sum would be 1% off.
TEST(InterpolateFilter, ErrorDoesNotGrowWithTheWindow) {
  const Tensor mean = interpolate(Full({1, 1, 1 << 20}, 0.1F), {.size = {1}, .mode = kArea});
  EXPECT_NEAR(OnHost(mean).data<float>()[0], 0.1, 1e-6);
}

TEST(InterpolateFilter, RefusesToAverageAHugeBroadcast) {
  const Tensor x = expand(Full({1, 1, 1}, 1), {1, 1, int64_t{1} << 60});
  EXPECT_ERROR(kResourceExhausted, "interpolate: ", interpolate(x, {.size = {1}, .mode = kArea}));
}

TEST(InterpolateFilter, RandomCases) {
  std::mt19937 random(1);
  const auto up_to = [&](int64_t most) { return 1 + static_cast<int64_t>(random()) % most; };
  constexpr InterpolateMode kModes[] = {kLinear, kCubic, kLanczos, kArea};
  for (int i = 0; i < 400; ++i) {
    Case c = {.from = {}, .to = {}, .mode = kModes[random() % 4], .antialias = up_to(2) == 1};
    c.align_corners = c.mode != kArea && up_to(4) == 1;
    c.exclude_outside = up_to(2) == 1;
    for (int64_t axes_left = up_to(4); axes_left > 0; --axes_left) {
      const int64_t most = axes_left <= 2 ? 24 : 4;
      c.from.push_back(up_to(most));
      c.to.push_back(up_to(3) == 1 ? c.from.at(-1) : up_to(most));
    }
    Check(c, kFloats[random() % 4], {Form::kContiguous, AllForms()[random() % AllForms().size()]});
  }
}

TEST(InterpolateFilter, IntegersRoundAndSaturate) {
  for (const DataType dtype : {UINT8, INT8, UINT16, INT16, UINT32, INT32}) {
    const bool is_signed = dtype == INT8 || dtype == INT16 || dtype == INT32;
    const Real count = std::pow(256.0L, Real(SizeOf(dtype)));
    const Real low = is_signed ? -count / 2 : 0;
    // The weights of a doubling are short in binary, so every sum is exact.
    const Case c = {{2, 3, 37}, {2, 3, 74}, kCubic};
    const OpUnderTest op = {
        .call = [&](const Tensors& in,
                    Tensor* out) { return interpolate(in[0], OptionsFor(c), out); },
        .reference =
            [&](const Arrays& in) {
              Array y = Reference(in[0], c);
              for (int64_t i = 0; i < y.size(); ++i) {
                y.set(i, std::clamp(std::nearbyint(y.get(i).real()), low, low + count - 1));
              }
              return AsType(y, dtype);
            }};
    EXPECT_TRUE(MatchesReference(op, {RandomValues(dtype, c.from)})) << dtype;
  }
}

}  // namespace
}  // namespace pten::test

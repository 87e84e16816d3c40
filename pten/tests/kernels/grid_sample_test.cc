// The values of grid_sample. Its shapes, errors and names are in grid_sample_shape_test.cc.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>

#include "pten/tests/support/harness.h"
#include "pten/tests/support/scratch_limit.h"

namespace pten::test {
namespace {

using enum DataType;
using enum GridMode;
using enum GridPadding;

constexpr GridMode kModes[] = {kBilinear, kNearest, kBicubic};
constexpr GridPadding kPaddings[] = {kZeros, kBorder, kReflection};
constexpr DataType kFloats[] = {FLOAT16, BFLOAT16, FLOAT32, FLOAT64};

const std::vector<Form> kEachLoop = {Form::kContiguous, Form::kChannelsLast, Form::kChannelsFirst};

struct Options {
  GridMode mode = kBilinear;
  GridPadding padding = kZeros;
  bool align_corners = true;
  DataLayout format = DataLayout::NCHW;
};

// In the precision of the arithmetic, since that decides which pixels are read.
template <class T>
Real PositionOf(T coordinate, int64_t size, const Options& options) {
  const auto last = static_cast<T>(size - 1);
  const T half = options.align_corners ? 0 : 0.5;
  T position = (coordinate + 1) * (last / 2 + half) - half;
  if (options.padding == kReflection) {
    const T period = 2 * last + 4 * half;
    const T phase = period > 0 ? std::fmod(std::abs(position + half), period) : 0;
    position = std::min(phase, period - phase) - half;
  }
  const bool clamps = options.padding != kZeros && options.mode != kBicubic;
  return clamps ? std::clamp<T>(position, 0, last) : position;
}

// Keys' kernel with a = -3/4.
Real Cubic(Real x) {
  return x <= 1 ? 1.25 * x * x * x - 2.25 * x * x + 1
                : -0.75 * x * x * x + 3.75 * x * x - 6 * x + 3;
}

int64_t Pad(int64_t index, int64_t size, const Options& options) {
  if (options.mode != kBicubic || options.padding == kZeros) return index;
  if (options.padding == kBorder || size == 1) return std::clamp<int64_t>(index, 0, size - 1);
  const int64_t period = 2 * (options.align_corners ? size - 1 : size);
  const int64_t phase = (index % period + period) % period;
  return phase < size ? phase : period - phase - (options.align_corners ? 0 : 1);
}

// Interpolates along `axis` and those after it, at `index` along the others.
Real Interpolate(const Array& x, DDim index, int axis, std::span<const Real> positions,
                 const Options& options) {
  if (positions.empty()) return x.get(Ravel(index, x.shape)).real();
  const Real position = positions.front();
  const int64_t taps = options.mode == kNearest ? 1 : options.mode == kBilinear ? 2 : 4;
  const auto first = static_cast<int64_t>(taps == 1 ? std::rint(position) : std::floor(position));
  Real sum = 0;
  for (int64_t tap = first - taps / 4; tap < first - taps / 4 + taps; ++tap) {
    index[axis] = Pad(tap, x.shape[axis], options);
    if (index[axis] < 0 || index[axis] >= x.shape[axis]) continue;
    const Real value = Interpolate(x, index, axis + 1, positions.subspan(1), options);
    if (taps == 1) return value;
    const Real distance = std::abs(position - static_cast<Real>(tap));
    sum += value * (taps == 2 ? 1 - distance : Cubic(distance));
  }
  return sum;
}

Array Reference(const Array& x, const Array& grid, const Options& options) {
  const int axes = x.shape.size() - 2;
  const int first = IsChannelsLast(options.format) ? 1 : 2;
  DDim shape = x.shape;
  for (int k = 0; k < axes; ++k) shape[first + k] = grid.shape[1 + k];
  Array out(x.dtype, shape);
  std::vector<Real> positions(static_cast<size_t>(axes));
  for (int64_t i = 0; i < out.size(); ++i) {
    const DDim index = Unravel(i, shape);
    int64_t point = index[0];
    for (int k = 0; k < axes; ++k) point = point * shape[first + k] + index[first + k];
    for (int k = 0; Real & position : positions) {
      const Real coordinate = grid.get(point * axes + axes - 1 - k).real();
      const int64_t size = x.shape[first + k++];
      position = x.dtype == FLOAT64 ? PositionOf(static_cast<double>(coordinate), size, options)
                                    : PositionOf(static_cast<float>(coordinate), size, options);
    }
    out.set(i, Interpolate(x, index, first, positions, options));
  }
  return out;
}

Tensor Call(const Tensor& x, const Tensor& grid, const Options& options, Tensor* out = nullptr) {
  return grid_sample(x, grid, options.mode, options.padding, options.align_corners, options.format,
                     out);
}

// Coordinates in [-reach, reach), of which every third is a multiple of 1/4, for edges and ties.
Array RandomGrid(DataType dtype, DDim shape, Real reach = 1.3) {
  shape.push_back(shape.size() - 1);
  Array grid = RandomValues(FLOAT64, shape, 1);
  for (int64_t i = 0; i < grid.size(); ++i) {
    const Real coordinate = grid.get(i).real() * reach / 128;
    grid.set(i, i % 7 % 3 == 1 ? std::round(coordinate * 4) / 4 : coordinate);
  }
  return AsType(grid, dtype);
}

testing::AssertionResult Samples(const Array& x, const Array& grid, const Options& options,
                                 const std::vector<Form>& forms = kEachLoop) {
  const OpUnderTest op = {
      .call = [&](const Tensors& in, Tensor* out) { return Call(in[0], in[1], options, out); },
      .reference = [&](const Arrays& in) { return Reference(in[0], in[1], options); },
      .match = options.mode == kNearest ? Match::kAnyNaN : Match::kClose};
  return MatchesReference(op, {x, grid}, forms)
         << "\n  " << options.mode << ", " << options.padding << ", " << options.format
         << ", align_corners " << options.align_corners;
}

std::vector<Options> EachOption(int rank) {
  std::vector<Options> all;
  for (const GridMode mode : kModes) {
    if (mode == kBicubic && rank == 5) continue;
    for (const GridPadding padding : kPaddings) {
      for (const bool align_corners : {true, false}) all.push_back({mode, padding, align_corners});
    }
  }
  return all;
}

TEST(GridSample, FollowsEachModeAndPadding) {
  for (const DataType dtype : {FLOAT32, FLOAT64}) {
    for (const Options& options : EachOption(4)) {
      EXPECT_TRUE(
          Samples(RandomValues(dtype, {2, 2, 5, 9}), RandomGrid(dtype, {2, 5, 11}, 6), options));
      EXPECT_TRUE(Samples(RandomValues(dtype, {1, 1, 9, 6}), RandomGrid(dtype, {1, 9, 11}), options,
                          {Form::kContiguous}));
    }
    for (const Options& options : EachOption(5)) {
      EXPECT_TRUE(Samples(RandomValues(dtype, {2, 2, 3, 4, 5}), RandomGrid(dtype, {2, 3, 4, 7}, 2),
                          options));
    }
  }
}

TEST(GridSample, TakesEachDtypeLayoutAndStride) {
  for (const DataType dtype : kFloats) {
    for (const DataLayout format : {DataLayout::NCHW, DataLayout::NHWC}) {
      for (const GridMode mode : kModes) {
        const Options options = {.mode = mode, .align_corners = false, .format = format};
        const std::vector<Form> forms = dtype == FLOAT32 ? AllForms() : kEachLoop;
        EXPECT_TRUE(Samples(RandomValues(dtype, {2, 17, 4, 17}), RandomGrid(dtype, {2, 3, 7}),
                            options, forms));
        if (mode == kBicubic) continue;
        EXPECT_TRUE(Samples(RandomValues(dtype, {2, 5, 3, 4, 5}), RandomGrid(dtype, {2, 2, 3, 3}),
                            options, forms));
      }
    }
  }
}

TEST(GridSample, TakesAFloat32GridWithHalves) {
  for (const DataType dtype : {FLOAT16, BFLOAT16}) {
    EXPECT_TRUE(Samples(RandomValues(dtype, {2, 3, 4, 700}), RandomGrid(FLOAT32, {2, 3, 7}), {}));
  }
}

TEST(GridSample, TakesAxesShorterThanItsTaps) {
  for (const DDim& shape : {DDim{1, 2, 1, 1}, {1, 2, 1, 5}, {1, 2, 5, 1}, {1, 2, 2, 3}}) {
    for (const Options& options : EachOption(4)) {
      EXPECT_TRUE(Samples(RandomValues(FLOAT32, shape), RandomGrid(FLOAT32, {1, 5, 9}, 4), options,
                          {Form::kContiguous}));
    }
  }
  for (const Options& options : EachOption(5)) {
    EXPECT_TRUE(Samples(RandomValues(FLOAT32, {1, 2, 1, 2, 3}),
                        RandomGrid(FLOAT32, {1, 2, 3, 9}, 3), options));
  }
}

TEST(GridSample, TakesAnyCountOfPointsAndChannels) {
  for (const int64_t count : {1, 2, 3, 4, 7, 8, 9, 15, 16, 33, 65, 131}) {
    const Array grid = RandomGrid(FLOAT32, {1, 1, 5});
    EXPECT_TRUE(
        Samples(RandomValues(FLOAT32, {3, 2, 3, 3}), RandomGrid(FLOAT32, {3, 1, count}), {}));
    EXPECT_TRUE(Samples(RandomValues(FLOAT32, {1, count, 3, 3}), grid, {}));
    EXPECT_TRUE(
        Samples(RandomValues(FLOAT16, {1, 3, 3, count}), grid, {.format = DataLayout::NHWC}));
  }
}

// The CPU reads a row of such pixels as one run.
TEST(GridSample, TakesPixelsOfTwoOrThreeChannels) {
  for (const DataType dtype : kFloats) {
    for (const int64_t channels : {2, 3}) {
      for (const GridMode mode : kModes) {
        const Options last = {.mode = mode, .format = DataLayout::NHWC};
        for (const int64_t width : {1, 2, 4, 7}) {
          EXPECT_TRUE(Samples(RandomValues(dtype, {2, 5, width, channels}),
                              RandomGrid(dtype, {2, 3, 7}), last));
        }
        if (mode == kBicubic) continue;
        EXPECT_TRUE(Samples(RandomValues(dtype, {2, 3, 4, 5, channels}),
                            RandomGrid(dtype, {2, 1, 1, 3}), last));
      }
    }
  }
}

// Vectors of such points skip the padding.
TEST(GridSample, TakesBicubicPointsFarFromTheEdges) {
  for (const DataType dtype : {FLOAT32, FLOAT64}) {
    for (const GridPadding padding : kPaddings) {
      EXPECT_TRUE(Samples(RandomValues(dtype, {1, 2, 12, 13}), RandomGrid(dtype, {1, 5, 11}, 0.5),
                          {kBicubic, padding}));
    }
  }
}

// The CPU interleaves blocks of 16 planes for such a grid, and reads the others where they lie.
TEST(GridSample, TakesDenseGridsOverManyPlanes) {
  SKIP_UNLESS_CPU();
  const auto samples = [](DataType dtype, const DDim& shape, const DDim& points, GridMode mode) {
    Array x = RandomValues(dtype, shape);
    x.set(7, kNaN);
    x.set(x.size() / 2, kInfinity);
    return Samples(x, RandomGrid(dtype, points), {mode}, {Form::kContiguous});
  };
  for (const DataType dtype : kFloats) {
    for (const GridMode mode : kModes) EXPECT_TRUE(samples(dtype, {2, 19, 5, 7}, {2, 7, 37}, mode));
    EXPECT_TRUE(samples(dtype, {1, 16, 3, 4, 5}, {1, 3, 9, 11}, kBilinear));
  }
  EXPECT_TRUE(samples(FLOAT32, {1, 17, 1, 1}, {1, 7, 37}, kBilinear));
  EXPECT_TRUE(samples(FLOAT32, {1, 16, 65, 67}, {1, 47, 49}, kBilinear));  // Threads share a block.
  EXPECT_TRUE(
      samples(FLOAT32, {9, 33, 5, 7}, {9, 7, 37}, kBilinear));  // Threads take whole blocks.
}

// A GPU reads such channels 16 bytes at a time, unless a form misaligns them.
TEST(GridSample, TakesWholeVectorsOfChannels) {
  for (const DataType dtype : {FLOAT16, BFLOAT16, FLOAT32}) {
    for (const GridMode mode : kModes) {
      const Options last = {.mode = mode, .format = DataLayout::NHWC};
      const Array grid = RandomGrid(dtype, {2, 3, 7});
      EXPECT_TRUE(Samples(RandomValues(dtype, {2, 4, 5, 8}), grid, last,
                          mode == kBilinear ? AllForms() : kEachLoop));
      EXPECT_TRUE(Samples(RandomValues(dtype, {2, 40, 4, 5}), grid, {mode}, {Form::kChannelsLast}));
      if (mode == kBicubic) continue;
      EXPECT_TRUE(Samples(RandomValues(dtype, {2, 3, 4, 5, 16}), RandomGrid(dtype, {2, 2, 3, 3}),
                          last, {Form::kContiguous}));
    }
    EXPECT_TRUE(Samples(RandomValues(dtype, {1, 3, 3, 328}), RandomGrid(dtype, {1, 5, 7}),
                        {.format = DataLayout::NHWC}, {Form::kContiguous}));
  }
}

// A GPU takes these in patches, which span images and overhang the last row and column.
TEST(GridSample, TakesGridsOfAboutWholePatches) {
  for (const DDim& points : {DDim{4, 4, 32}, DDim{1, 47, 31}, DDim{3, 21, 46}}) {
    EXPECT_TRUE(Samples(RandomValues(FLOAT32, {points[0], 2, 5, 6}), RandomGrid(FLOAT32, points),
                        {}, {Form::kContiguous}));
  }
}

TEST(GridSample, SharesLargeWorkAmongThreads) {
  const auto samples = [](DataType dtype, const DDim& x, const DDim& points,
                          const Options& options) {
    return Samples(RandomValues(dtype, x), RandomGrid(dtype, points), options,
                   {Form::kContiguous, Form::kChannelsLast});
  };
  EXPECT_TRUE(samples(FLOAT32, {301, 1, 7, 9}, {301, 9, 9}, {}));
  EXPECT_TRUE(samples(FLOAT32, {2, 3, 40, 50}, {2, 71, 73}, {}));
  EXPECT_TRUE(samples(FLOAT16, {1, 9, 4, 5, 6}, {1, 3, 37, 41}, {}));
  EXPECT_TRUE(samples(FLOAT64, {1, 133, 6, 7}, {1, 11, 23}, {}));
  EXPECT_TRUE(samples(FLOAT32, {1, 9, 7, 70}, {1, 19, 31}, {.format = DataLayout::NHWC}));
}

// Such a result bypasses the cache. Each half of the batch is too small for that.
TEST(GridSample, GivesTheSameBitsForLargeChannelsLastResults) {
  SKIP_UNLESS_CPU();
  const Tensor x = TensorOf(RandomValues(FLOAT32, {2, 5, 7, 128}));
  const Tensor grid = TensorOf(RandomGrid(FLOAT32, {2, 125, 101}));
  const Options options = {.format = DataLayout::NHWC};
  for (const SimdTarget target : simd_targets()) {
    const CPUScope scope({.simd = target});
    const Tensor both = Call(x, grid, options);
    for (const int64_t n : {0, 1}) {
      const auto image = [n](const Tensor& batch) { return slice(batch, {0}, {n}, {n + 1}); };
      const Tensor alone = Call(image(x), image(grid), options);
      EXPECT_EQ(std::memcmp(image(both).data(), alone.data(),
                            sizeof(float) * static_cast<size_t>(alone.numel())),
                0)
          << target;
    }
  }
}

TEST(GridSample, KeepsItsScratchSpaceWithinTheLimit) {
  SKIP_UNLESS_CPU();
  const auto fits = [](const DDim& shape, const DDim& points, DataType dtype = FLOAT32) {
    const Tensor x = Full(shape, 1, dtype);
    const Tensor grid = Full(points, 0, dtype);
    return ScratchIsWithinLimit({x, grid}, [&] { return grid_sample(x, grid); });
  };
  EXPECT_TRUE(fits({1, 64, 2, 2}, {1, 256, 256, 2}));
  EXPECT_TRUE(fits({1, 64, 2, 2}, {1, 256, 256, 2}, FLOAT64));
  EXPECT_TRUE(fits({1, 16, 20, 128, 128}, {1, 16, 128, 128, 3}));
  EXPECT_TRUE(fits({8, 256, 64, 64}, {8, 64, 32, 2}));
}

// A pixel that is not finite reaches the results that have it as a tap, and no others.
TEST(GridSample, KeepsNaNAndInfinitePixelsLocal) {
  for (const DataType dtype : {FLOAT16, FLOAT32}) {
    Array x = RandomValues(dtype, {1, 8, 5, 6});
    x.set(0, kNaN);
    x.set(30 + 7, kInfinity);
    x.set(60 + 28, -kInfinity);
    for (const Options& options : EachOption(4)) {
      EXPECT_TRUE(Samples(x, RandomGrid(dtype, {1, 9, 11}, 2), options));
    }
  }
}

// Samples the 3 x 3 image 1..9 at (x, 0) for each of `xs`, in 4-D and in 5-D, on each target.
void ExpectMiddleRow(const Options& options, const std::vector<Number>& xs,
                     const std::vector<Number>& expected) {
  for (const DataType dtype : {BFLOAT16, FLOAT32, FLOAT64}) {
    for (const int axes : {2, 3}) {
      if (axes == 3 && options.mode == kBicubic) continue;
      const int64_t count = std::ssize(xs);
      Array grid(dtype, axes == 2 ? DDim{1, 1, count, 2} : DDim{1, 1, 1, count, 3});
      for (int64_t i = 0; const Number& coordinate : xs) grid.set(axes * i++, coordinate);
      const Array x = Reshape(FromValues(dtype, {1, 2, 3, 4, 5, 6, 7, 8, 9}),
                              axes == 2 ? DDim{1, 1, 3, 3} : DDim{1, 1, 1, 3, 3});
      for (const SimdTarget target : simd_targets()) {
        const CPUScope scope({.simd = target});
        EXPECT_TRUE(
            Holds(reshape(Call(TensorOf(x), TensorOf(grid), options), {-1}), {count}, expected))
            << options.mode << ", " << options.padding << ", " << axes << " axes, " << target;
      }
    }
  }
}

TEST(GridSample, ReadsInfinityAsFarAndNaNAsZero) {
  const std::vector<Number> xs = {0, kInfinity, -kInfinity, 3e38, -1e20, kNaN};
  for (const GridMode mode : kModes) {
    ExpectMiddleRow({mode, kZeros}, xs, {5, 0, 0, 0, 0, 0});
    ExpectMiddleRow({mode, kBorder}, xs, {5, 6, 4, 6, 4, 0});
    ExpectMiddleRow({mode, kReflection}, xs, {5, 4, 4, 4, 4, 0});
  }
}

TEST(GridSample, ReadsNaNOnAnyAxisAsZero) {
  const Array points = FromValues(FLOAT32, {kNaN, 0, 0, 0, kNaN, 0, 0, 0, kNaN, 0, 0, 0});
  const Tensor grid = TensorOf(Reshape(points, {1, 1, 1, 4, 3}));
  for (const Options& options : EachOption(5)) {
    EXPECT_TRUE(
        Holds(Call(Full({1, 1, 2, 1, 3}, 7), grid, options), {1, 1, 1, 1, 4}, {0, 0, 0, 7}));
  }
}

TEST(GridSample, RoundsTiesToEvenBeforeTestingBounds) {
  ExpectMiddleRow({kNearest}, {-0.5, 0.5, -1.5, 1.5, -1.25, 1.25, -1.75, 1.75},
                  {4, 6, 4, 6, 4, 6, 0, 0});
}

TEST(GridSample, KeepsWildCoordinatesInsideTheImage) {
  const Tensor ones = Full({1, 2, 5, 7}, 1.0F);
  const Tensor grid = TensorOf(RandomBits(FLOAT32, {1, 40, 50, 2}));
  const Array coordinates = Read(grid);
  Array expected(FLOAT32, {1, 1, 40, 50});
  for (int64_t i = 0; i < expected.size(); ++i) {
    const bool is_nan =
        std::isnan(coordinates.get(2 * i).real()) || std::isnan(coordinates.get(2 * i + 1).real());
    expected.set(i, is_nan ? 0 : 1);
  }
  const GuardedTensor x(Read(ones), Form::kCropped);
  for (const Options& options : EachOption(4)) {
    if (options.padding == kZeros) continue;
    EXPECT_TRUE(Holds(Call(x.tensor(), grid, options), BroadcastTo(expected, {1, 2, 40, 50}),
                      Match::kClose));
  }
}

// Too long for the vector loops.
TEST(GridSample, TakesVeryLongAxes) {
  const Array x = RandomValues(FLOAT32, {1, 1, 1, (1 << 22) + 3});
  const Tensor tensor = TensorOf(x);
  const Array grid = RandomGrid(FLOAT32, {1, 9, 9});
  for (const Options& options : EachOption(4)) {
    EXPECT_TRUE(
        Holds(Call(tensor, TensorOf(grid), options), Reference(x, grid, options), Match::kClose));
  }
}

TEST(GridSample, GivesZerosForAnEmptyImage) {
  for (const Options& options : EachOption(4)) {
    const Tensor grid = TensorOf(RandomGrid(FLOAT32, {2, 3, 7}));
    EXPECT_TRUE(Holds(Call(Empty({2, 3, 0, 4}), grid, options), Array(FLOAT32, {2, 3, 3, 7})));
  }
}

}  // namespace
}  // namespace pten::test

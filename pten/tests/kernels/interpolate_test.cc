// Which element nearest interpolation copies to where. interpolate_shape_test.cc has the sizes.
#include <algorithm>
#include <cmath>
#include <random>
#include <span>
#include <utility>

#include "pten/tests/support/harness.h"
#include "pten/tests/support/scratch_limit.h"

namespace pten::test {
namespace {

using enum DataType;
using enum Convention;

// Written as a fraction, so that the reference need not guess which one a double stands for.
struct Scale {
  int64_t numerator;
  int64_t denominator = 1;

  double value() const { return static_cast<double>(numerator) / static_cast<double>(denominator); }
};

// A resize, in either layout. It has `to` or `by`.
struct Case {
  DDim from;
  DDim to = {};
  std::vector<Scale> by = {};
  int64_t batch = 2;
  int64_t channels = 3;
  bool align_corners = false;
  Convention convention = kPaddle;
};

int64_t OutputSize(const Case& c, int axis) {
  if (c.by.empty()) return c.to[axis];
  const Scale scale = c.by[static_cast<size_t>(axis)];
  if (c.convention == kExact) return c.from[axis] * scale.numerator / scale.denominator;
  return static_cast<int64_t>(static_cast<double>(c.from[axis]) * scale.value());
}

int64_t SourceIndex(const Case& c, int axis, int64_t j) {
  const int64_t in = c.from[axis];
  const int64_t out = OutputSize(c, axis);
  const auto f32 = [](auto value) { return static_cast<float>(value); };
  if (c.align_corners) {
    if (out == 1) return 0;
    if (c.convention == kExact) return (2 * j * (in - 1) + out - 1) / (2 * (out - 1));
    return std::lround(f32(in - 1) / f32(out - 1) * f32(j));
  }
  const Scale scale = c.by.empty() ? Scale{out, in} : c.by[static_cast<size_t>(axis)];
  if (c.convention == kExact) return j * scale.denominator / scale.numerator;
  const float ratio = c.by.empty() ? f32(in) / f32(out) : f32(1 / scale.value());
  return std::min(static_cast<int64_t>(ratio * f32(j)), in - 1);
}

Array Nearest(const Array& x, const Case& c, int first_spatial) {
  Array y = x;
  for (int axis = c.from.size() - 1; axis >= 0; --axis) {
    std::vector<int64_t> sources(static_cast<size_t>(OutputSize(c, axis)));
    for (int64_t j = 0; int64_t & source : sources) source = SourceIndex(c, axis, j++);
    y = Take(y, first_spatial + axis, sources);
  }
  return c.convention == kPaddle && y.shape == x.shape ? x : y;
}

void Check(const Case& c, DataType dtype, DataLayout layout,
           const std::vector<Form>& forms = AllForms()) {
  InterpolateOptions options = {.size = c.to,
                                .align_corners = c.align_corners,
                                .data_format = layout,
                                .convention = c.convention};
  for (const Scale scale : c.by) options.scale_factor.push_back(scale.value());
  const bool channels_last = layout == DataLayout::NHWC;
  DDim shape = channels_last ? DDim{c.batch} : DDim{c.batch, c.channels};
  for (const int64_t size : c.from) shape.push_back(size);
  if (channels_last) shape.push_back(c.channels);

  const OpUnderTest op = {
      .call = [&](const Tensors& in, Tensor* out) { return interpolate(in[0], options, out); },
      .reference = [&](const Arrays& in) { return Nearest(in[0], c, channels_last ? 1 : 2); }};
  EXPECT_TRUE(MatchesReference(op, {RandomBits(dtype, shape)}, forms))
      << layout << ", size " << options.size << ", scale " << options.scale_factor << ", "
      << c.convention << (c.align_corners ? ", align_corners" : "");
}

constexpr DataLayout kLayouts[] = {DataLayout::NCHW, DataLayout::NHWC};

void CheckAll(const std::vector<Case>& cases, std::span<const DataType> dtypes = kDtypeOfEachSize,
              const std::vector<Form>& forms = AllForms()) {
  for (const Case& c : cases) {
    for (const DataType dtype : dtypes) {
      for (const DataLayout layout : kLayouts) Check(c, dtype, layout, forms);
    }
  }
}

// Those that the kernel reads where they lie, and does not pack first.
const std::vector<Form> kRowForms = {Form::kContiguous, Form::kCropped, Form::kFlipped};
constexpr DataType kByteAndWord[] = {UINT8, FLOAT32};

// A row that holds its own indices, so that the result lists the sources.
Tensor Row(int64_t length) { return TensorOf(Arange(FLOAT32, {1, 1, 1, length})); }

TEST(Interpolate, TakesEveryDtypeAndRank) {
  CheckAll({{.from = {7}, .to = {12}},
            {.from = {3, 5}, .by = {{2}, {2}}},
            {.from = {2, 3, 4}, .by = {{1}, {2}, {3}}}},
           kAllDtypes);
}

TEST(Interpolate, BySizeAndByScale) {
  CheckAll({{.from = {5, 9}, .to = {8, 23}},
            {.from = {11, 37}, .to = {4, 17}},
            {.from = {9, 4}, .to = {2, 19}},
            {.from = {6, 7}, .to = {6, 7}},
            {.from = {1, 1}, .to = {3, 35}},
            {.from = {8, 9}, .to = {1, 1}},
            {.from = {5, 3, 6}, .to = {3, 7, 11}},
            {.from = {7, 10}, .by = {{17, 10}, {7, 10}}},
            {.from = {4, 5, 6}, .by = {{1, 2}, {5, 2}, {4, 3}}},
            {.from = {9, 9}, .by = {{11, 10}, {11, 10}}},
            {.from = {9, 9}, .by = {{11, 10}, {11, 10}}, .convention = kExact},
            {.from = {4, 9}, .to = {7, 5}, .align_corners = true},
            {.from = {4, 9}, .to = {1, 17}, .align_corners = true, .convention = kExact},
            {.from = {5, 4}, .by = {{3, 2}, {3}}, .align_corners = true},
            {.from = {3, 4}, .to = {5, 6}, .batch = 0},
            {.from = {3, 4}, .to = {5, 6}, .channels = 0}});
}

TEST(Interpolate, WidthsAroundEachVectorSize) {
  const Scale scales[] = {{2}, {3}, {4}, {8}, {3, 2}, {13, 7}, {1}, {5, 7}, {1, 2}, {1, 3}, {1, 9}};
  for (const int64_t width :
       {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 129}) {
    for (const Scale scale : scales) {
      if (width * scale.numerator < scale.denominator) continue;
      for (const DataType dtype : kDtypeOfEachSize) {
        Check({.from = {2, width}, .by = {{3, 2}, scale}, .batch = 1, .channels = 2}, dtype,
              DataLayout::NCHW, kRowForms);
      }
    }
  }
}

// A GPU folds up to 16 rows into a line of whole packs, and cuts a long line into strips. Of 39
// rows, some are always left over.
TEST(Interpolate, RowsThatAreNotWholePacks) {
  for (const int64_t width : {17, 18, 20, 24, 33, 113, 518}) {
    for (const DataType dtype : {UINT8, FLOAT16, FLOAT32, INT64}) {
      Check({.from = {7, width * 2 / 3}, .to = {13, width}, .batch = 3, .channels = 1}, dtype,
            DataLayout::NCHW, kRowForms);
    }
  }
}

TEST(Interpolate, PixelsOfAnySize) {
  for (const int64_t channels : {1, 2, 3, 4, 5, 6, 7, 8, 12, 15, 16, 17, 31, 32, 33, 64, 65, 200}) {
    for (const int64_t width : {5, 11, 23, 46, 53}) {
      for (const DataType dtype : {UINT8, FLOAT16, FLOAT32, INT64}) {
        Check({.from = {2, 23}, .to = {3, width}, .batch = 1, .channels = channels}, dtype,
              DataLayout::NHWC, kRowForms);
      }
    }
  }
}

// Most of the input is never read, so packing a strided one would not pay.
TEST(Interpolate, SteepDownscaling) {
  CheckAll({{.from = {30, 70}, .to = {2, 33}}, {.from = {3, 900}, .to = {3, 19}}}, kByteAndWord);
}

TEST(Interpolate, LongRows) {
  CheckAll({{.from = {2, 4097}, .by = {{3, 2}, {2}}, .batch = 1},
            {.from = {30'011}, .to = {17'003}, .batch = 1, .channels = 2},
            {.from = {5}, .to = {70'001}, .batch = 1, .channels = 1}},
           kByteAndWord);
}

// A row of up to eight vectors stays in registers, and too few rows would not be shuffled at all.
TEST(Interpolate, ManyRowsOfEachNumberOfVectors) {
  SKIP_UNLESS_CPU();
  for (const DataType dtype : {UINT8, FLOAT16, FLOAT32}) {
    for (int64_t bytes = 12; bytes < 640; bytes += 28) {
      const int64_t width = bytes / ElementSize(dtype);
      for (const int64_t from : {width / 3, width / 2, width * 4 / 5, width * 2}) {
        Check({.from = {3, from}, .to = {7, width}, .batch = 1, .channels = 2}, dtype,
              DataLayout::NCHW, kRowForms);
      }
    }
  }
}

// The tables cover a tile of the output, or a group of small planes, and the last one is partial.
TEST(Interpolate, MoreRowsAndColumnsThanOneTableHolds) {
  SKIP_UNLESS_CPU();
  CheckAll({{.from = {4, 1500}, .to = {9, 4099}, .batch = 1, .channels = 2},
            {.from = {1700, 3}, .to = {4099, 5}},
            {.from = {30, 40, 2}, .to = {67, 71, 3}},
            {.from = {5, 9}, .to = {11, 19}, .channels = 53}},
           kByteAndWord, kRowForms);
}

TEST(Interpolate, NearestKeepsItsScratchSpaceWithinTheLimit) {
  SKIP_UNLESS_CPU();
  const std::pair<DDim, DDim> cases[] = {{{1, 1, 3}, {1, 1, 5'000'000}},
                                         {{1, 3, 1}, {1, 5'000'000, 1}},
                                         {{3, 1, 1}, {5'000'000, 1, 1}},
                                         {{1, 1, 2'000'003}, {1, 9, 300'000}}};
  for (const auto& [from, to] : cases) {
    const Tensor x = Full({1, 1, from[0], from[1], from[2]}, 1, UINT8);
    const InterpolateOptions options = {.size = to};
    EXPECT_TRUE(ScratchIsWithinLimit({x}, [&] { return interpolate(x, options); })) << to;
  }
}

TEST(Interpolate, HugePixels) {
  for (const int64_t channels : {9'001, 270'001}) {
    Check({.from = {1, 2}, .to = {1, 3}, .batch = 1, .channels = channels}, FLOAT32,
          DataLayout::NHWC, {Form::kContiguous, Form::kChannelsFirst});
  }
}

TEST(Interpolate, EnoughForThreads) {
  SKIP_UNLESS_CPU();
  CheckAll({{.from = {101, 131}, .by = {{2}, {2}}},
            {.from = {5, 40, 150}, .to = {7, 61, 97}, .batch = 3, .channels = 2}},
           kByteAndWord);
}

// Each is past 65535, the most blocks that a CUDA grid has along y and z.
TEST(Interpolate, LongBatchChannelAndHeightAxes) {
  for (const Case& c :
       {Case{.from = {2, 2}, .by = {{2}, {2}}, .batch = 300'000, .channels = 1},
        Case{.from = {2, 2}, .by = {{2}, {2}}, .batch = 1, .channels = 300'000},
        Case{.from = {2'200'000, 1}, .by = {{2}, {2}}, .batch = 1, .channels = 1}}) {
    Check(c, FLOAT32, DataLayout::NCHW, {Form::kContiguous});
  }
}

// Outputs of over 32 MiB, whose rows do not begin on cache lines.
TEST(Interpolate, OutputsLargerThanTheCache) {
  SKIP_UNLESS_CPU();
  Check({.from = {500, 333}, .to = {1451, 997}}, FLOAT32, DataLayout::NCHW, {Form::kOffset});
  Check({.from = {700, 401}, .to = {4801, 1203}}, UINT8, DataLayout::NHWC, {Form::kOffset});
  Check({.from = {1201, 301}, .to = {1201, 1207}}, FLOAT32, DataLayout::NHWC, {Form::kOffset});
  Check({.from = {9, 7}, .by = {{2}, {2}}, .channels = 17'001}, FLOAT32, DataLayout::NCHW,
        {Form::kOffset});
  Check({.from = {9, 13}, .to = {18, 25}, .channels = 9'401}, FLOAT32, DataLayout::NCHW,
        {Form::kOffset});
  Check({.from = {60, 50}, .to = {257, 251}, .channels = 67}, FLOAT32, DataLayout::NHWC,
        {Form::kOffset});
}

// These are stored past the cache: whole factors, an odd ratio, words from afar, and wide pixels.
TEST(Interpolate, OutputsLargerThanTheCacheInWholeLines) {
  SKIP_UNLESS_CPU();
  for (const Case& c :
       {Case{.from = {530, 1024}, .by = {{2}, {2}}, .batch = 3, .channels = 1},
        Case{.from = {301, 700}, .to = {701, 1536}}, Case{.from = {9, 1024}, .to = {1100, 1024}}}) {
    Check(c, FLOAT32, DataLayout::NCHW, {Form::kContiguous});
  }
  Check({.from = {60, 50}, .to = {257, 251}, .channels = 64}, FLOAT32, DataLayout::NHWC,
        {Form::kContiguous});
}

TEST(Interpolate, RandomCases) {
  std::mt19937 random(1);
  const auto up_to = [&](int64_t most) { return 1 + static_cast<int64_t>(random()) % most; };
  for (int i = 0; i < 1000; ++i) {
    Case c = {.from = {},
              .batch = up_to(2),
              .channels = up_to(i % 4 == 0 ? 20 : 4),
              .align_corners = up_to(8) == 1,
              .convention = up_to(3) == 1 ? kExact : kPaddle};
    const bool by_scale = up_to(2) == 1;
    for (int64_t axes_left = up_to(3); axes_left > 0; --axes_left) {
      const int64_t most = axes_left == 1 ? 90 : 5;
      const int64_t size = up_to(most);
      c.from.push_back(size);
      if (by_scale) {
        c.by.push_back({up_to(7), up_to(std::min<int64_t>(size, 5))});
      } else {
        c.to.push_back(up_to(2 * most));
      }
    }
    const DataType dtype = kDtypeOfEachSize[random() % std::size(kDtypeOfEachSize)];
    const Form form = AllForms()[random() % std::size(kFormNames)];
    Check(c, dtype, kLayouts[random() % 2], {Form::kContiguous, form});
  }
}

// On these, a float32 ratio falls just short of a whole index.
TEST(Interpolate, ExactIndicesWhereFloat32RoundsDown) {
  for (const auto& [in, out] : {std::pair<int64_t, int64_t>{2, 82}, {14, 46}, {3, 123}, {26, 22}}) {
    for (const int rank : {1, 2, 3}) {
      for (int axis = 0; axis < rank; ++axis) {
        Case c = {.from = DDim::Filled(rank, 2), .to = DDim::Filled(rank, 2), .convention = kExact};
        c.from[axis] = in;
        c.to[axis] = out;
        CheckAll({c}, kByteAndWord, {Form::kContiguous});
      }
    }
  }
  const auto source = [](int64_t in, int64_t out, int64_t j, Convention convention) {
    return Read(interpolate(Row(in), {.size = {1, out}, .convention = convention})).get(j).real();
  };
  EXPECT_EQ(source(2, 82, 41, kExact), 1);
  EXPECT_EQ(source(2, 82, 41, kPaddle), 0);
  EXPECT_EQ(source(14, 46, 23, kExact), 7);
  EXPECT_EQ(source(14, 46, 23, kPaddle), 6);
}

// 4 rows become 8, but not by doubling.
TEST(Interpolate, SamplesByTheScaleAndNotByTheSizes) {
  for (const int64_t width : {2, 200}) {
    const Array x = BroadcastTo(Arange(FLOAT32, {4, 1}), {1, 1, 4, width});
    EXPECT_TRUE(Holds(interpolate(TensorOf(x), {.scale_factor = {2.125, 1}}),
                      Take(x, 2, {0, 0, 0, 1, 1, 2, 2, 3})));
  }
}

TEST(Interpolate, AgreesWithValuesObservedFromPaddle331) {
  const struct {
    int64_t length;
    InterpolateOptions options;
    std::vector<Number> sources;
  } cases[] = {
      {26, {.size = {1, 22}}, {0,  1,  2,  3,  4,  5,  7,  8,  9,  10, 11,
                               12, 14, 15, 16, 17, 18, 20, 21, 22, 23, 24}},
      {5, {.size = {1, 8}}, {0, 0, 1, 1, 2, 3, 3, 4}},
      {5, {.scale_factor = {1, 1.7}}, {0, 0, 1, 1, 2, 2, 3, 4}},
      {5, {.scale_factor = {1, 1.7}, .recompute_scale_factor = true}, {0, 0, 1, 1, 2, 3, 3, 4}},
      {10, {.scale_factor = {1, 0.7}}, {0, 1, 2, 4, 5, 7, 8}},
      {7, {.scale_factor = {1, 0.45}}, {0, 2, 4}},
      {9, {.scale_factor = {1, 1.1}}, {0, 1, 2, 3, 4, 5, 6, 7, 8}},
      {4, {.size = {1, 7}, .align_corners = true}, {0, 1, 1, 2, 2, 3, 3}},
  };
  for (const auto& [length, options, sources] : cases) {
    EXPECT_TRUE(Holds(interpolate(Row(length), options), {1, 1, 1, std::ssize(sources)}, sources))
        << length << " to " << options.size << " or by " << options.scale_factor;
  }
  // An axis that keeps its size is resampled as soon as another changes.
  EXPECT_TRUE(Holds(interpolate(Row(9), {.scale_factor = {2, 1.1}}), {1, 1, 2, 9},
                    {0, 0, 1, 2, 3, 4, 5, 6, 7, 0, 0, 1, 2, 3, 4, 5, 6, 7}));
}

// Float32 has no 2^24 + 1, and rounds 2^24 + 3 up, past the last index.
TEST(Interpolate, IsExactOnAnAxisTooLongForFloat32) {
  const int64_t length = (1 << 24) + 4;
  const Array x = RandomBits(UINT8, {1, 1, 1, length});
  EXPECT_TRUE(Holds(interpolate(TensorOf(x), {.scale_factor = {2, 1}}), Take(x, 2, {0, 0})));
  EXPECT_TRUE(Holds(interpolate(TensorOf(x), {.size = {1, 2}, .align_corners = true}),
                    Take(x, 3, {0, length - 1})));
}

TEST(Interpolate, WritesOverItsInput) {
  const Array values = Arange(FLOAT32, {1, 1, 9});
  Tensor x = TensorOf(values);
  interpolate(x, {.scale_factor = {1.1}, .convention = kExact}, &x);
  EXPECT_TRUE(Holds(x, Take(values, 2, {0, 0, 1, 2, 3, 4, 5, 6, 7})));
}

}  // namespace
}  // namespace pten::test

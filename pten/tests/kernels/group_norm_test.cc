#include <cmath>

#include "pten/infermeta/normalization.h"
#include "pten/tests/support/harness.h"
#include "pten/tests/support/scratch_limit.h"

namespace pten::test {
namespace {

using enum DataType;
using DataLayout::NCHW, DataLayout::NHWC;

constexpr DataType kFloats[] = {FLOAT16, BFLOAT16, FLOAT32, FLOAT64};
constexpr DataLayout kLayouts[] = {NCHW, NHWC};
const std::vector<Form> kContiguous = {Form::kContiguous};

enum Output : uint8_t { kY, kMean, kVariance };

struct Case {
  DDim shape;  // With channels first.
  int groups;
  DataLayout layout = NCHW;
  bool has_weight = true;
  bool has_bias = true;
  double epsilon = 1e-5;

  DDim stored_shape() const {
    DDim dims = shape;
    if (layout == NHWC) std::rotate(dims.begin() + 1, dims.begin() + 2, dims.end());
    return dims;
  }
  int64_t pixels() const { return product(shape) / shape[0] / shape[1]; }

  // For the element at a row-major position.
  int64_t ChannelOf(int64_t i) const { return (layout == NHWC ? i : i / pixels()) % shape[1]; }
  size_t GroupOf(int64_t i) const {
    const int64_t sample = i / (pixels() * shape[1]);
    return static_cast<size_t>(sample * groups + ChannelOf(i) / (shape[1] / groups));
  }
};

// `in` is x, the weight and the bias. It takes three passes in long double: the second corrects the
// mean, which float64 data far from 0 needs.
Array Reference(const Case& c, const Arrays& in, Output output) {
  const Array& x = in[0];
  const int64_t count = c.shape[0] * c.groups;
  std::vector<size_t> group;
  std::vector<Real> centred;
  for (int64_t i = 0; i < x.size(); ++i) {
    group.push_back(c.GroupOf(i));
    centred.push_back(x.get(i).real());
  }
  const auto group_means = [&](bool of_squares) {
    std::vector<Real> means(static_cast<size_t>(count));
    for (size_t i = 0; i < group.size(); ++i) {
      means[group[i]] += centred[i] * (of_squares ? centred[i] : 1);
    }
    for (Real& mean : means) mean = mean * count / x.size();
    return means;
  };
  const auto centre = [&] {
    std::vector<Real> means = group_means(false);
    for (size_t i = 0; i < group.size(); ++i) centred[i] -= means[group[i]];
    return means;
  };
  const std::vector<Real> mean = centre();
  centre();
  const std::vector<Real> variance = group_means(true);

  Array result(output == kY || x.dtype == FLOAT64 ? x.dtype : FLOAT32,
               output == kY ? x.shape : DDim{c.shape[0], c.groups});
  for (int64_t i = 0; i < result.size(); ++i) {
    const auto k = static_cast<size_t>(i);
    if (output != kY) {
      result.set(i, output == kMean ? mean[k] : variance[k]);
      continue;
    }
    const Real weight = c.has_weight ? in[1].get(c.ChannelOf(i)).real() : 1;
    const Real bias = c.has_bias ? in[2].get(c.ChannelOf(i)).real() : 0;
    result.set(i, centred[k] / std::sqrt(variance[group[k]] + c.epsilon) * weight + bias);
  }
  return result;
}

testing::AssertionResult Normalizes(const Case& c, const Arrays& inputs, Output output = kY,
                                    const std::vector<Form>& forms = kContiguous) {
  const auto call = [&](const Tensors& in, Tensor* out) {
    Tensor fresh;
    Tensor* outputs[3] = {};
    outputs[output] = out != nullptr ? out : &fresh;
    group_norm(in[0], c.groups, c.epsilon, c.has_weight ? std::optional(in[1]) : std::nullopt,
               c.has_bias ? std::optional(in[2]) : std::nullopt, c.layout, outputs[kY],
               outputs[kMean], outputs[kVariance]);
    return *outputs[output];
  };
  const OpUnderTest op = {.call = call,
                          .reference = [&](const Arrays& in) { return Reference(c, in, output); },
                          .match = Match::kClose};
  return MatchesReference(op, inputs, forms)
         << "\noutput " << +output << " for " << c.groups << " groups in " << c.layout;
}

// `shape` makes each element from its position and a number in [-1, 1).
using Shaper = std::function<Real(int64_t, Real)>;

Arrays InputsFor(const Case& c, DataType dtype, const Shaper& shape) {
  Array x = RandomValues(dtype, c.stored_shape());
  for (int64_t i = 0; i < x.size(); ++i) x.set(i, shape(i, x.get(i).real() / 128));
  return {x, RandomValues(dtype, {c.shape[1]}, 1), RandomValues(dtype, {c.shape[1]}, 2)};
}

// Channels differ in their mean, so some groups lie near 0 and some far from it.
Arrays InputsFor(const Case& c, DataType dtype) {
  return InputsFor(c, dtype, [&](int64_t i, Real noise) { return noise + c.ChannelOf(i) % 7; });
}

void CheckBothLayouts(Case c, DataType dtype, std::initializer_list<Output> outputs = {kY}) {
  for (const DataLayout layout : kLayouts) {
    c.layout = layout;
    const Arrays inputs = InputsFor(c, dtype);
    for (const Output output : outputs) EXPECT_TRUE(Normalizes(c, inputs, output));
  }
}

// No weight or bias, whose sizes would widen the tolerance.
void CheckAccuracy(const DDim& dims, DataType dtype, const Shaper& shape, double epsilon = 1e-5) {
  for (const DataLayout layout : kLayouts) {
    const Case c = {dims, 2, layout, false, false, epsilon};
    const Arrays inputs = InputsFor(c, dtype, shape);
    for (const Output output : {kY, kMean, kVariance}) EXPECT_TRUE(Normalizes(c, inputs, output));
  }
}

TEST(GroupNorm, GivesAWorkedExample) {
  const Tensor x = TensorOf(Reshape(FromValues(FLOAT32, {1, 3, 10, 18}), {1, 4}));
  const Tensor weight = TensorOf(FromValues(FLOAT32, {1, 2, 3, 4}));
  Tensor mean;
  Tensor variance;
  EXPECT_TRUE(Holds(group_norm(x, 2, 0, weight, Full({4}, 10), NCHW, nullptr, &mean, &variance),
                    {1, 4}, {9, 12, 7, 14}));
  EXPECT_TRUE(Holds(mean, {1, 2}, {2, 14}));
  EXPECT_TRUE(Holds(variance, {1, 2}, {1, 16}));
}

TEST(GroupNorm, TakesAnyRankAndGrouping) {
  const Case cases[] = {
      {{3, 70}, 2},          {{2, 6, 5}, 3},      {{2, 1, 77}, 1},
      {{2, 20, 7, 7}, 20},   {{1, 3, 21, 33}, 1}, {{2, 34, 3, 4, 5}, 2},
      {{2, 160, 1, 19}, 32}, {{1, 515, 6}, 5},    {{2, 4, 1, 2, 1, 2, 1, 2, 3}, 2}};
  for (const Case& c : cases) {
    for (const DataType dtype : kFloats) CheckBothLayouts(c, dtype, {kY, kMean, kVariance});
  }
}

TEST(GroupNorm, TakesAnyStrides) {
  for (const DataLayout layout : kLayouts) {
    const Case c = {{2, 6, 5, 7}, 2, layout};
    EXPECT_TRUE(Normalizes(c, InputsFor(c, FLOAT32), kY, AllForms()));
    EXPECT_TRUE(Normalizes(c, InputsFor(c, BFLOAT16), kVariance, AllForms()));
  }
}

// This shape suits 16-byte accesses, and some of the addresses do not.
TEST(GroupNorm, TakesAnyAlignment) {
  for (const DataLayout layout : kLayouts) {
    const Case c = {{1, 8, 9, 8}, 2, layout};
    EXPECT_TRUE(Normalizes(c, InputsFor(c, FLOAT32), kY, {Form::kContiguous, Form::kOffset}));
  }
  const Case c = {{1, 8, 72}, 2};
  const Arrays in = InputsFor(c, FLOAT32);
  const Array pixels = Read(transpose(TensorOf(in[0]), {0, 2, 1}));
  const Tensor x = transpose(TensorOf(pixels, Form::kOffset), {0, 2, 1});
  EXPECT_TRUE(Holds(group_norm(x, 2, 1e-5, TensorOf(in[1]), TensorOf(in[2])), Reference(c, in, kY),
                    Match::kClose));
}

// These are transposed in several tiles of pixels, of channels, or of both.
TEST(GroupNorm, TakesChannelsFirstShapesOverChannelsLastMemory) {
  const Case cases[] = {
      {{2, 3, 41, 75}, 3}, {{1, 150, 9, 15}, 3}, {{1, 70, 129}, 70}, {{2, 72, 210}, 12}};
  for (const Case& c : cases) {
    for (const DataType dtype : {BFLOAT16, FLOAT32, FLOAT64}) {
      EXPECT_TRUE(Normalizes(c, InputsFor(c, dtype), kY, {Form::kChannelsLast}));
    }
  }
}

// With one channel, either layout has the strides of the other, permuted.
TEST(GroupNorm, TakesOneChannelWithAnyStrides) {
  for (const DataLayout layout : kLayouts) {
    const Case c = {{2, 1, 9, 12}, 1, layout};
    EXPECT_TRUE(Normalizes(c, InputsFor(c, FLOAT32), kY, AllForms()));
  }
}

TEST(GroupNorm, TakesAWeightOrABiasAlone) {
  for (const DDim& shape : {DDim{2, 38}, DDim{2, 6, 19}}) {
    CheckBothLayouts({shape, 2, NCHW, true, false}, FLOAT16);
    CheckBothLayouts({shape, 2, NCHW, false, true, 0.5}, FLOAT32);
  }
}

TEST(GroupNorm, TakesFloat32ParametersForHalves) {
  const Case c = {{2, 6, 19}, 3};
  Arrays inputs = InputsFor(c, FLOAT32);
  inputs[0] = AsType(inputs[0], BFLOAT16);
  EXPECT_TRUE(Normalizes(c, inputs));
}

TEST(GroupNorm, SharesGroupsOrTheChunksOfOneAmongThreads) {
  CheckBothLayouts({{1, 3, 50'001}, 1}, FLOAT32);
  CheckBothLayouts({{1, 50, 1501}, 1}, FLOAT64);
  CheckBothLayouts({{9, 24, 23, 29}, 4}, FLOAT32);
}

// On a GPU a group belongs to one thread, to a few, to a warp or to a block, which may have to go
// round more than once. With channels first, 16 bytes may span two channels.
TEST(GroupNorm, TakesGroupsOfEverySizeInWholeVectors) {
  const Case cases[] = {{{37, 16}, 2},    {{3, 24, 3}, 3},    {{2, 16, 9}, 2},
                        {{3, 32, 16}, 1}, {{2, 64, 7, 7}, 2}, {{1, 64, 1030}, 2}};
  for (const Case& c : cases) {
    for (const DataType dtype : {FLOAT16, FLOAT32}) CheckBothLayouts(c, dtype);
  }
}

// On a GPU these are cut into chunks, which may hold many channels or a part of one.
TEST(GroupNorm, SplitsLargeGroupsInWholeVectors) {
  for (const auto& [c, dtype] :
       {std::pair(Case{{2, 8, 8201}, 1}, BFLOAT16), std::pair(Case{{1, 88, 1499}, 2}, FLOAT32)}) {
    EXPECT_TRUE(Normalizes(c, InputsFor(c, dtype)));
  }
}

// On a GPU a block takes a strip of each pixel's channels, which may end inside a group.
TEST(GroupNorm, SplitsInterleavedGroupsByPixelsAndByChannels) {
  for (const auto& [c, dtype] : {std::pair(Case{{2, 1044, 19}, 87, NHWC}, FLOAT32),
                                 std::pair(Case{{2, 40, 900}, 8, NHWC}, BFLOAT16),
                                 std::pair(Case{{2, 303, 23}, 101, NHWC}, FLOAT64),
                                 std::pair(Case{{1, 65'540}, 1, NHWC}, FLOAT32)}) {
    EXPECT_TRUE(Normalizes(c, InputsFor(c, dtype)));
  }
}

// Copies of one sample must give copies of its result, which is too small to bypass the cache.
TEST(GroupNorm, WritesOutputsLargerThanTheCache) {
  for (const auto& [layout, form] :
       {std::pair(NCHW, Form::kContiguous), std::pair(NHWC, Form::kContiguous),
        std::pair(NCHW, Form::kChannelsLast)}) {
    const Case c = {{1, 6, 64, 97}, 2, layout};
    const Arrays in = InputsFor(c, FLOAT32);
    const Tensor weight = TensorOf(in[1]);
    const Tensor bias = TensorOf(in[2]);
    const Tensor one = group_norm(TensorOf(in[0], form), 2, 1e-5, weight, bias, layout);
    EXPECT_TRUE(Holds(one, Reference(c, in, kY), Match::kClose));
    const Tensor batch = TensorOf(Concatenate(Arrays(90, in[0]), 0), form);
    EXPECT_TRUE(Holds(group_norm(batch, 2, 1e-5, weight, bias, layout),
                      Concatenate(Arrays(90, Read(one)), 0)));
  }
}

// Their channels are not whole vectors, and their ends not whole cache lines.
TEST(GroupNorm, WritesOddPlanesLargerThanTheCache) {
  SKIP_UNLESS_CPU();
  const Case c = {{1, 6, 6007}, 2};
  for (const DataType dtype : kFloats) {
    const Arrays in = InputsFor(c, dtype);
    const auto normalize = [&](const Tensor& x) {
      return group_norm(x, 2, 1e-5, TensorOf(in[1]), TensorOf(in[2]));
    };
    const Tensor one = normalize(TensorOf(in[0]));
    EXPECT_TRUE(Holds(one, Reference(c, in, kY), Match::kClose));
    const int64_t copies = 360 / ElementSize(dtype);
    const auto repeated = [&](const Tensor& x) { return tile(x, {copies, 1, 1}); };
    EXPECT_TRUE(Holds(normalize(repeated(TensorOf(in[0]))), Read(repeated(one))));
  }
}

// A block of two vectors may span two channels. Data about 0 is mapped without a pivot.
TEST(GroupNorm, TakesPlanesOfAnySizeInPlace) {
  for (const int64_t pixels : {15, 16, 17, 31, 32, 33, 49, 64, 101}) {
    const Case c = {{2, 9, pixels}, 3};
    for (const DataType dtype : kFloats) {
      const Arrays in = InputsFor(
          c, dtype, [&](int64_t i, Real noise) { return noise + (c.GroupOf(i) == 3 ? 9 : 0); });
      EXPECT_TRUE(Normalizes(c, in));
      Tensor x = TensorOf(in[0], Form::kOffset);
      group_norm(x, 3, 1e-5, TensorOf(in[1]), TensorOf(in[2]), NCHW, &x);
      EXPECT_TRUE(Holds(x, Reference(c, in, kY), Match::kClose));
    }
  }
}

TEST(GroupNorm, SplitsLargeGroupsOfShortPlanes) {
  SKIP_UNLESS_CPU();
  for (const Case& c : {Case{{1, 28'400, 7}, 2}, Case{{1, 5400, 37}, 2}}) {
    EXPECT_TRUE(Normalizes(c, InputsFor(c, FLOAT32)));
  }
}

TEST(GroupNorm, NeedsLittleScratchSpace) {
  SKIP_UNLESS_CPU();
  for (const DataLayout layout : kLayouts) {
    for (const Case& c : {Case{{1, 4, 1 << 20}, 1, layout}, Case{{64, 8192, 9}, 8192, layout},
                          Case{{1, 1 << 20, 9}, 4, layout}}) {
      const Tensor x = Full(c.stored_shape(), 1, FLOAT16);
      EXPECT_TRUE(
          ScratchIsWithinLimit({x}, [&] { return group_norm(x, c.groups, 1e-5, {}, {}, layout); }));
    }
  }
}

// Rounding up these bits would carry into the sign.
TEST(GroupNorm, KeepsANaNOfAnyPayloadInBfloat16) {
  const Case c = {{1, 2, 70}, 1};
  Arrays inputs = InputsFor(c, FLOAT32);
  inputs[0] = AsType(inputs[0], BFLOAT16);
  std::fill_n(inputs[2].at(0), sizeof(float), std::byte{0xff});
  EXPECT_TRUE(Normalizes(c, inputs));
}

// With a mean of 0 and a variance of 1, y is exactly x * weight + bias, rounded once.
TEST(GroupNorm, RoundsBfloat16ToNearestEven) {
  const Case c = {{1, 2, 70}, 1, NCHW, true, true, 0};
  const Arrays in = {InputsFor(c, BFLOAT16, [](int64_t i, Real) { return i % 4 < 2 ? 1 : -1; })[0],
                     FromValues(BFLOAT16, {1, 1.25}), FromValues(BFLOAT16, {300, 302})};
  EXPECT_TRUE(Holds(group_norm(TensorOf(in[0]), 1, 0, TensorOf(in[1]), TensorOf(in[2])),
                    Reference(c, in, kY)));
}

TEST(GroupNorm, TakesVeryManyChannels) { CheckBothLayouts({{2, 8200, 3}, 41}, FLOAT16); }

TEST(GroupNorm, KeepsASmallVarianceBesideALargeMean) {
  for (const DataLayout layout : kLayouts) {
    const Case c = {{1, 4, 16, 16}, 2, layout};
    const auto sign = [&](int64_t i) { return (layout == NHWC ? i / 4 : i) % 2 == 0 ? -1 : 1; };
    const Array x =
        InputsFor(c, FLOAT32, [&](int64_t i, Real) { return 4096 + sign(i) / 16.0; })[0];
    const Array y = Read(group_norm(TensorOf(x), 2, 1e-5, {}, {}, layout));
    for (int64_t i = 0; i < y.size(); ++i) {
      ASSERT_NEAR(static_cast<double>(y.get(i).real()), sign(i) * 0.998722, 1e-6);
    }
  }
}

TEST(GroupNorm, IsAsAccurateAtAnyOffset) {
  for (const DDim& dims : {DDim{2, 4, 9}, DDim{1, 6, 2500}}) {
    for (const Real offset : {0.8L, -1e4L, 5e6L}) {
      CheckAccuracy(dims, FLOAT32, [&](int64_t, Real noise) { return offset + noise; });
    }
    CheckAccuracy(dims, FLOAT64, [](int64_t, Real noise) { return 1e14 + noise; });
    CheckAccuracy(dims, FLOAT16, [](int64_t, Real noise) { return 60'000 + 100 * noise; });
  }
}

TEST(GroupNorm, IsNotMisledByTheFirstElements) {
  for (const DataType dtype : {FLOAT32, FLOAT64}) {
    for (const int64_t count : {1, 256}) {
      CheckAccuracy({1, 2, 9000}, dtype,
                    [&](int64_t i, Real noise) { return noise + (i < count ? -3e5 : 1e3); });
    }
  }
}

// With the first element for a pivot, float64 sums would be off by more than 1e-12.
TEST(GroupNorm, IsNotMisledByTheFirstElementOfALargeGroup) {
  const Case c = {{1, 1, 70'000}, 1, NCHW, false, false};
  const Arrays inputs = InputsFor(c, FLOAT64, [](int64_t i, Real) { return i == 0 ? 1e6 : 0.1; });
  EXPECT_TRUE(Normalizes(c, inputs, kVariance));
}

// Equal terms round the same way each time, so a long running sum of them drifts.
TEST(GroupNorm, IsAsAccurateAtAnySize) {
  CheckAccuracy({1, 2, 150'000}, FLOAT32, [](int64_t i, Real) { return i % 6 < 4 ? 0.7 : 0.1; });
}

TEST(GroupNorm, TakesValuesWhoseSquaresLeaveFloat32) {
  CheckAccuracy({1, 4, 300}, FLOAT32,
                [](int64_t i, Real noise) { return i == 700 ? 1e30 : noise; });
  CheckAccuracy({1, 4, 300}, BFLOAT16, [](int64_t, Real noise) { return 1e37 * (noise + 9); });
  CheckAccuracy(
      {1, 4, 300}, FLOAT32, [](int64_t, Real noise) { return 1e-25 * (noise + 1); }, 0);
}

TEST(GroupNorm, GivesTheBiasForAConstantGroup) {
  for (const DataLayout layout : kLayouts) {
    for (const DataType dtype : kFloats) {
      const Tensor y =
          group_norm(Full({1, 30, 30}, 1234.56, dtype), 3, 1e-5, {}, Full({30}, 2, dtype), layout);
      EXPECT_TRUE(Holds(y, {1, 30, 30}, std::vector<Number>(900, 2)));
    }
  }
}

TEST(GroupNorm, ConfinesNaNAndInfinityToTheirGroup) {
  for (const DataLayout layout : kLayouts) {
    const Case c = {{2, 4, 150}, 2, layout};
    for (const DataType dtype : kFloats) {
      Arrays inputs = InputsFor(c, dtype);
      inputs[0].set(0, kInfinity);
      inputs[0].set(1199, kNaN);
      EXPECT_TRUE(Normalizes(c, inputs));
    }
  }
}

TEST(GroupNorm, GivesAnInfiniteMeanWhereverTheInfinityIs) {
  Tensor mean;
  const Array x = Reshape(FromValues(FLOAT32, {kInfinity, 1, 1, -kInfinity}), {1, 4});
  group_norm(TensorOf(x), 2, 1e-5, {}, {}, NCHW, nullptr, &mean);
  EXPECT_TRUE(Holds(mean, {1, 2}, {kInfinity, -kInfinity}));
}

TEST(GroupNorm, GivesNaNForAConstantGroupWithoutEpsilon) {
  EXPECT_TRUE(std::isnan(group_norm(Full({1, 1}, 3), 1, 0).item<float>()));
}

TEST(GroupNorm, GivesNaNWhereFloat64Overflows) {
  const Tensor x = TensorOf(Reshape(FromValues(FLOAT64, {-1e200, 1e200}), {1, 2}));
  EXPECT_TRUE(
      Holds(group_norm(x, 1), Reshape(FromValues(FLOAT64, {kNaN, kNaN}), {1, 2}), Match::kAnyNaN));
}

TEST(GroupNorm, NormalizesHalvesWithChannelsLastAtRank3) {
  const Case c = {{2, 6, 5}, 2, NHWC, false, false};
  const Arrays inputs = InputsFor(c, FLOAT16, [](int64_t i, Real) { return i % 7; });
  Tensor mean;
  const Tensor y =
      group_norm(TensorOf(inputs[0]), 2, 1e-5, {}, {}, DataLayout::NWC, nullptr, &mean);
  EXPECT_TRUE(Holds(y, Reference(c, inputs, kY), Match::kClose));
  EXPECT_EQ(y.layout(), DataLayout::NWC);
  EXPECT_FLOAT_EQ(OnHost(mean).data<float>()[0], 48.0f / 15);
}

TEST(GroupNorm, GivesZeroStatisticsForAnEmptyInput) {
  Tensor mean = Full({2, 2}, 7);
  Tensor variance = Full({2, 2}, 7);
  EXPECT_TRUE(Holds(group_norm(Empty({2, 4, 0}), 2, 1e-5, {}, {}, NCHW, nullptr, &mean, &variance),
                    {2, 4, 0}, {}));
  EXPECT_TRUE(Holds(mean, {2, 2}, {0, 0, 0, 0}));
  EXPECT_TRUE(Holds(variance, {2, 2}, {0, 0, 0, 0}));
  EXPECT_TRUE(Holds(group_norm(Empty({0, 4, 3}), 2), {0, 4, 3}, {}));
  EXPECT_ERROR(kResourceExhausted, "group_norm", group_norm(Empty({1LL << 55, 4, 0}), 4));
}

TEST(GroupNorm, InfersWithUnknownSizes) {
  MetaTensor y;
  MetaTensor mean;
  MetaTensor variance;
  GroupNormInferMeta({FLOAT16, {-1, 5, -1}}, 3, 1e-5, MetaTensor(FLOAT16, {6}),
                     MetaTensor(FLOAT32, {-1}), NHWC, &y, &mean, &variance);
  EXPECT_EQ(y.DebugString(), "float16[-1, 5, -1]");
  EXPECT_EQ(mean.DebugString(), "float32[-1, 3]");
  EXPECT_EQ(variance.DebugString(), "float32[-1, 3]");
}

TEST(GroupNorm, RefusesBadArguments) {
  const Tensor x = Empty({2, 6, 4});
  EXPECT_ERROR(kInvalidArgument, "group_norm: x must have rank 2 or more, but has shape [6]",
               group_norm(Empty({6}), 1));
  EXPECT_ERROR(kInvalidArgument, "x must have a float dtype, but is int32",
               group_norm(Empty({2, 6}, INT32), 1));
  EXPECT_ERROR(kInvalidArgument, "num_groups must be at least 1, but is 0", group_norm(x, 0));
  EXPECT_ERROR(kInvalidArgument, "num_groups 4 must split the 6 channels", group_norm(x, 4));
  EXPECT_ERROR(kInvalidArgument, "num_groups 3 must split the 4 channels",
               group_norm(x, 3, 1e-5, {}, {}, NHWC));
  EXPECT_ERROR(kInvalidArgument, "must split the 0 channels", group_norm(Empty({2, 0, 4}), 1));
  for (const double epsilon : {-1e-5, double{NAN}, double{INFINITY}}) {
    EXPECT_ERROR(kInvalidArgument, "epsilon must be finite and not negative",
                 group_norm(x, 2, epsilon));
  }
  EXPECT_ERROR(kInvalidArgument, "weight must have shape [6], a value for each channel, but has",
               group_norm(x, 2, 1e-5, Empty({2})));
  EXPECT_ERROR(kInvalidArgument, "bias must have shape [6]",
               group_norm(x, 2, 1e-5, {}, Empty({1, 6})));
  EXPECT_ERROR(kInvalidArgument, "bias must be float32 like x, but is float64",
               group_norm(x, 2, 1e-5, {}, Empty({6}, FLOAT64)));
  EXPECT_ERROR(kInvalidArgument, "data_format NCDHW does not fit x",
               group_norm(x, 2, 1e-5, {}, {}, DataLayout::NCDHW));
  EXPECT_ERROR(kInvalidArgument, "data_format must be one of",
               group_norm(x, 2, 1e-5, {}, {}, DataLayout{77}));
}

TEST(GroupNorm, RunsByPaddlesName) {
  const Tensor x = TensorOf(Reshape(FromValues(FLOAT32, {1, 10, 3, 18}), {1, 2, 2}));
  const Attributes attributes = {{"groups", 2}, {"epsilon", 0}, {"data_layout", "NHWC"}};
  const NamedTensors results =
      run_op("group_norm", {{"X", x}, {"Scale", Full({2}, 3)}, {"Bias", Full({2}, 1)}}, attributes);
  EXPECT_TRUE(Holds(results["Y"], {1, 2, 2}, {-2, -2, 4, 4}));
  EXPECT_TRUE(Holds(results["Mean"], {1, 2}, {2, 14}));
  EXPECT_TRUE(Holds(results["Variance"], {1, 2}, {1, 16}));
  EXPECT_TRUE(Holds(run_op("group_norm", {{"X", x}}, attributes)["Y"], {1, 2, 2}, {-1, -1, 1, 1}));
  EXPECT_ERROR(kNotFound, "attribute groups is missing", run_op("group_norm", {{"X", x}}));
}

}  // namespace
}  // namespace pten::test

#include "pten/tests/support/harness.h"
#include "pten/tests/support/scratch_limit.h"

namespace pten::test {
namespace {

using enum DataType;
using enum MultiInputMode;

constexpr InterpolateMode kNearest = InterpolateMode::kNearest;

struct Case {
  std::vector<DDim> shapes;
  IntArray scale;
  int64_t height;  // Of the result.
  int64_t width;
};

Array Repeat(const Array& x, int axis, int64_t length) {
  std::vector<int64_t> sources;
  sources.reserve(static_cast<size_t>(length));
  for (int64_t j = 0; j < length; ++j) sources.push_back(j / (length / x.shape[axis]));
  return Take(x, axis, sources);
}

// From left to right. Halves are added in float32, and rounded once.
Array SumOfAll(const Arrays& terms) {
  const DataType dtype = terms[0].dtype;
  Array sum = AsType(terms[0], IsHalf(dtype) ? FLOAT32 : dtype);
  for (size_t k = 1; k < terms.size(); ++k) sum = Sum(sum, AsType(terms[k], sum.dtype));
  return AsType(sum, dtype);
}

void Check(const Case& c, MultiInputMode mode, DataType dtype,
           const std::vector<Form>& forms = AllForms()) {
  const OpUnderTest op = {
      .call = [&](const Tensors& in,
                  Tensor* out) { return upsampling(in, c.scale, kNearest, mode, out); },
      .reference =
          [&](const Arrays& in) {
            Arrays grown;
            for (const Array& x : in) grown.push_back(Repeat(Repeat(x, 3, c.width), 2, c.height));
            return mode == kSum ? SumOfAll(grown) : Concatenate(grown, 1);
          }};
  Arrays inputs;
  for (const DDim& shape : c.shapes) inputs.push_back(RandomValues(dtype, shape, inputs.size()));
  EXPECT_TRUE(MatchesReference(op, inputs, forms)) << mode << " at scale " << c.scale;
}

TEST(Upsampling, RepeatsOneInput) {
  const Case cases[] = {
      {{{2, 3, 4, 5}}, {1}, 4, 5},
      {{{2, 3, 4, 5}}, {2}, 8, 10},
      {{{2, 3, 4, 5}}, {2, 3}, 8, 15},
      {{{2, 3, 4, 5}}, {1, 1, 3, 7}, 12, 35},
      {{{0, 3, 4, 5}}, {2}, 8, 10},
      // For these factors, j * float32(1 / s) falls short of j / s.
      {{{1, 1, 2, 3}}, {41, 47}, 82, 141},
      {{{1, 1, 2, 3}}, {55, 61}, 110, 183},
  };
  for (const Case& c : cases) {
    for (const DataType dtype : kDtypeOfEachSize) Check(c, kConcat, dtype);
  }
  Check(cases[2], kSum, FLOAT16);
}

TEST(Upsampling, GrowsEachInputByItsOwnFactors) {
  const Case pyramid = {{{2, 3, 2, 3}, {2, 3, 1, 9}, {2, 3, 4, 1}}, {2, 3}, 4, 9};
  for (const DataType dtype : kAllDtypes) {
    for (const MultiInputMode mode : {kConcat, kSum}) Check(pyramid, mode, dtype);
  }
}

TEST(Upsampling, GivesWorkedExamples) {
  const Tensors inputs = {TensorOf(Reshape(FromValues(FLOAT32, {1, 2}), {1, 1, 1, 2})),
                          TensorOf(Reshape(FromValues(FLOAT32, {10, 20}), {1, 1, 2, 1}))};
  EXPECT_TRUE(Holds(upsampling(inputs, {2, 1}), {1, 2, 2, 2}, {1, 2, 1, 2, 10, 10, 20, 20}));
  EXPECT_TRUE(Holds(upsampling(inputs, {2, 1}, kNearest, kSum), {1, 1, 2, 2}, {11, 12, 21, 22}));
  for (const IntArray& scale : SpellingsOf({1, 2})) {
    EXPECT_TRUE(Holds(upsampling({inputs[0]}, scale), {1, 1, 1, 4}, {1, 1, 2, 2}));
  }
}

TEST(Upsampling, ConcatenatesAnyChannelCounts) {
  for (const DataType dtype : {UINT8, FLOAT32}) {
    Check({{{3, 1, 3, 5}, {3, 0, 1, 1}, {3, 4, 6, 2}}, {2}, 6, 10}, kConcat, dtype);
    Check({{{3, 2, 45, 61}, {3, 5, 30, 183}}, {2, 3}, 90, 183}, kConcat, dtype,
          {Form::kContiguous, Form::kChannelsLast});
  }
}

// Planes of 72 bytes, in rows of 36. An input's part of an image may begin and end on a multiple of
// 16 bytes or not, and so may the whole image.
TEST(Upsampling, ConcatenatesAtAnyAlignment) {
  for (const int64_t first : {1, 2}) {
    for (const int64_t second : {2, 3}) {
      Check({{{3, first, 1, 3}, {3, second, 2, 1}}, {2, 3}, 2, 9}, kConcat, FLOAT32,
            {Form::kContiguous});
    }
  }
}

// Each input fills over 32 MiB, in images that lie apart.
TEST(Upsampling, ConcatenatesOutputsLargerThanTheCache) {
  SKIP_UNLESS_CPU();
  Check({{{2, 3, 401, 301}, {2, 3, 1604, 43}}, {4, 3}, 1604, 903}, kConcat, FLOAT32,
        {Form::kOffset});
}

// Sums are cut into blocks of several images, of several planes, of rows, or of part of a row.
TEST(Upsampling, SumsAnyNumberOfPlanes) {
  const Case cases[] = {{{{0, 2, 3, 3}, {0, 2, 1, 2}}, {2}, 6, 6},
                        {{{2, 0, 3, 3}, {2, 0, 1, 2}}, {2}, 6, 6},
                        {{{47, 3, 9, 16}, {47, 3, 3, 4}}, {2}, 18, 32},
                        {{{2, 7, 45, 61}, {2, 7, 30, 2}}, {2}, 90, 122},
                        {{{1, 2, 130, 131}, {1, 2, 65, 262}}, {2}, 260, 262},
                        {{{1, 1, 35, 101}, {1, 1, 5, 7}, {1, 1, 1, 1}}, {7}, 245, 707},
                        {{{1, 1, 1, 10'002}, {1, 1, 1, 2}}, {7}, 7, 70'014}};
  for (const Case& c : cases) {
    for (const DataType dtype : {BFLOAT16, FLOAT32}) Check(c, kSum, dtype, {Form::kContiguous});
  }
}

TEST(Upsampling, SumsLargePlanesInLittleScratchSpace) {
  SKIP_UNLESS_CPU();
  for (const DataType dtype : {FLOAT16, FLOAT64}) {
    for (const DDim& shape : {DDim{1, 1, 50, 50}, DDim{1, 1, 1, 2500}}) {
      const Tensors terms = {Full(shape, 1, dtype), Full({1, 1, 1, 2}, 2, dtype)};
      EXPECT_TRUE(
          ScratchIsWithinLimit(terms, [&] { return upsampling(terms, {41}, kNearest, kSum); }));
    }
  }
}

// Where a factor and a pack of the output divide one another, a GPU reads a term in one load.
TEST(Upsampling, SumsTermsOfEachFactor) {
  for (const DataType dtype : {FLOAT16, FLOAT32}) {
    for (const int64_t factor : {1, 2, 3, 4, 6, 8, 12, 16}) {
      Check({{{2, 2, 2, 48}, {2, 2, 1, 48 / factor}}, {1}, 2, 48}, kSum, dtype);
    }
    for (const int64_t width : {1, 2, 3, 6, 7, 12, 18}) {
      Check({{{1, 1, 9, width}, {1, 1, 1, width}}, {1}, 9, width}, kSum, dtype,
            {Form::kContiguous, Form::kOffset});
    }
  }
}

// A launch on a GPU carries eight terms, and the rest are uploaded.
TEST(Upsampling, SumsManyInputs) {
  for (const int count : {8, 9, 70}) {
    Case c = {{}, {2}, 4, 8};
    for (int k = 0; k < count; ++k) c.shapes.push_back({2, 2, 2 >> k % 2, 4 >> k % 3});
    for (const DataType dtype : {BFLOAT16, FLOAT32, INT16}) {
      Check(c, kSum, dtype, {Form::kContiguous});
    }
  }
}

TEST(Upsampling, KeepsTheSignOfASumOfZeros) {
  for (const DataType dtype : {FLOAT16, FLOAT32, COMPLEX128}) {
    const Array zero = Reshape(FromValues(dtype, {Number(-0.0, -0.0)}), {1, 1, 1, 1});
    EXPECT_TRUE(Holds(upsampling({TensorOf(zero), TensorOf(zero)}, {1}, kNearest, kSum), zero));
  }
}

// In float16, 2048 + 1 is 2048.
TEST(Upsampling, RoundsASumOfHalvesOnce) {
  const auto pixel = [](Real value) {
    return TensorOf(Reshape(FromValues(FLOAT16, {value}), {1, 1, 1, 1}));
  };
  EXPECT_TRUE(Holds(upsampling({pixel(2048), pixel(1), pixel(1)}, {1}, kNearest, kSum),
                    {1, 1, 1, 1}, {2050}));
}

TEST(Upsampling, InfersWithUnknownSizes) {
  const auto infer = [](const DDim& a, const DDim& b, const IntArray& scale, MultiInputMode mode) {
    const MetaTensor metas[] = {{FLOAT32, a}, {FLOAT32, b}};
    MetaTensor out;
    UpsamplingInferMeta({&metas[0], &metas[1]}, scale, kNearest, mode, &out);
    return out.dims();
  };
  EXPECT_EQ(infer({-1, 2, -1, 4}, {5, 3, 7, -1}, {2}, kConcat), DDim({5, 5, -1, 8}));
  EXPECT_EQ(infer({1, 2, 4, 4}, {-1, -1, 2, 2}, {2}, kConcat), DDim({1, -1, 8, 8}));
  EXPECT_EQ(infer({1, -1, 4, 4}, {1, 3, 2, 2}, WithUnknown<int64_t>({0, 3}, 0), kSum),
            DDim({1, 3, -1, 12}));
}

TEST(Upsampling, RefusesBadArguments) {
  const Tensor x = Empty({2, 3, 4, 6});
  Array channels_last(FLOAT32, {2, 4, 6, 3});
  channels_last.layout = DataLayout::NHWC;
  const struct {
    Tensors inputs;
    IntArray scale;
    std::string message;
    MultiInputMode mode = kConcat;
  } cases[] = {
      {{}, {2}, "inputs must hold at least one tensor"},
      {{x, Tensor()}, {2}, "inputs[1] is an undefined Tensor"},
      {{x}, {}, "scale [] must have 1, 2 or 4 entries"},
      {{x}, {2, 2, 2}, "scale [2, 2, 2] must have 1, 2 or 4 entries"},
      {{x}, {2, 0}, "scale [2, 0] must be at least 1"},
      {{x}, {-2}, "scale [-2] must be at least 1"},
      {{x}, {1LL << 62}, "scale [4611686018427387904] makes size 4 too large"},
      {{x, Empty({3, 4, 6})}, {2}, "input 1 must be [N, C, H, W], but has shape [3, 4, 6]"},
      {{TensorOf(channels_last)},
       {2},
       "input 0 must be [N, C, H, W], but has shape [2, 4, 6, 3] and layout NHWC"},
      {{x, Empty({2, 3, 4, 6}, FLOAT64)}, {2}, "input 1 is float64, but input 0 is float32"},
      {{x, Empty({1, 3, 4, 6})},
       {2},
       "input 1 has shape [1, 3, 4, 6], but its batch size must be 2"},
      {{x, Empty({2, 1, 4, 6})},
       {2},
       "input 1 has shape [2, 1, 4, 6], but its channel count must be 3",
       kSum},
      {{x, Empty({2, 3, 4, 8})},
       {2},
       "input 1 has shape [2, 3, 4, 8], but its height and width must divide the output's 8 and "
       "12"},
      {{x, Empty({2, 3, 16, 6})}, {2}, "input 1 has shape [2, 3, 16, 6], but its height and width"},
      {{Empty({2, 3, 0, 6})}, {2}, "input 0 has shape [2, 3, 0, 6], but its height and width"},
      {{x}, {2}, "multi_input_mode must be one of concat, sum, but is 7", MultiInputMode{7}},
  };
  for (const auto& c : cases) {
    EXPECT_ERROR(kInvalidArgument, "upsampling: " + c.message,
                 upsampling(c.inputs, c.scale, kNearest, c.mode));
  }
}

}  // namespace
}  // namespace pten::test

#include <cmath>

#include "pten/tests/support/harness.h"
#include "pten/tests/support/scratch_limit.h"

namespace pten::test {
namespace {

using enum DataType;

constexpr InterpolateMode kBilinear = InterpolateMode::kBilinear;

int64_t SideFor(int64_t scale) { return 2 * scale - scale % 2; }

// As MXNet's Bilinear initialiser fills it.
Array DefaultWeight(int64_t channels, int64_t scale) {
  const auto at = [&](int64_t i) {
    return 1 - std::abs(Real(i) / Real(scale) - Real(SideFor(scale) - 1) / Real(2 * scale));
  };
  Array weight(FLOAT64, {channels, 1, SideFor(scale), SideFor(scale)});
  for (int64_t i = 0; i < weight.size(); ++i) {
    const DDim index = Unravel(i, weight.shape);
    weight.set(i, at(index[2]) * at(index[3]));
  }
  return weight;
}

// Each input adds a scaled copy of its channel's weight to the output.
Array Scatter(const Array& x, const Array& weight, int64_t scale) {
  const int64_t side = SideFor(scale);
  Array y(FLOAT64, {x.shape[0], x.shape[1], x.shape[2] * scale, x.shape[3] * scale});
  auto* sums = reinterpret_cast<double*>(y.bytes.data());
  for (int64_t i = 0; i < x.size(); ++i) {
    const DDim from = Unravel(i, x.shape);
    const Real value = x.get(i).real();
    for (int64_t k = 0; k < side * side; ++k) {
      const int64_t row = from[2] * scale + k / side - scale / 2;
      const int64_t col = from[3] * scale + k % side - scale / 2;
      if (row < 0 || row >= y.shape[2] || col < 0 || col >= y.shape[3]) continue;
      sums[Ravel({from[0], from[1], row, col}, y.shape)] +=
          double(value * weight.get(from[1] * side * side + k).real());
    }
  }
  return AsType(y, x.dtype);
}

void Check(const DDim& shape, int64_t scale, DataType dtype,
           const std::vector<Form>& forms = AllForms()) {
  const OpUnderTest op = {
      .call =
          [&](const Tensors& in, Tensor* out) {
            return upsampling(in, {scale}, kBilinear, MultiInputMode::kConcat, out);
          },
      .reference =
          [&](const Arrays& in) {
            return Scatter(in[0], in.size() > 1 ? in[1] : DefaultWeight(shape[1], scale), scale);
          },
      .match = Match::kClose};
  const Array x = RandomValues(dtype, shape);
  const Array weight = RandomValues(dtype, {shape[1], 1, SideFor(scale), SideFor(scale)}, 1);
  EXPECT_TRUE(MatchesReference(op, {x}, forms)) << "scale " << scale;
  EXPECT_TRUE(MatchesReference(op, {x, weight}, forms)) << "scale " << scale << ", with a weight";
}

TEST(UpsamplingBilinear, TakesEveryFloat) {
  for (const DataType dtype : {FLOAT16, BFLOAT16, FLOAT32, FLOAT64}) {
    for (const int64_t scale : {2, 3}) Check({2, 3, 4, 7}, scale, dtype);
  }
  Check({0, 3, 4, 7}, 2, FLOAT32);
}

TEST(UpsamplingBilinear, ScalesAndWidthsAroundEachVectorSize) {
  for (const int64_t scale : {1, 2, 3, 4, 5, 7, 8, 9, 16, 17}) {
    for (const int64_t width : {1, 2, 4, 9, 17})
      Check({1, 2, 2, width}, scale, FLOAT32, {Form::kContiguous});
  }
}

// A thread of a GPU walks down 16 rows of the input, four at a time.
TEST(UpsamplingBilinear, HeightsAroundEachBand) {
  for (const int64_t height : {1, 3, 5, 15, 16, 17, 34}) {
    for (const int64_t scale : {2, 3}) {
      Check({2, 2, height, 5}, scale, FLOAT32, {Form::kContiguous, Form::kOffset});
    }
  }
}

// Tiles are cut from the batch, the channels, the rows and the columns.
TEST(UpsamplingBilinear, EnoughForTilesAndThreads) {
  for (const DDim& shape :
       {DDim{70, 3, 5, 4}, DDim{1, 30, 11, 13}, DDim{1, 1, 70, 61}, DDim{1, 1, 2, 3700}}) {
    Check(shape, 3, FLOAT32, {Form::kContiguous});
  }
  Check({1, 1, 2, 2100}, 4, FLOAT16, {Form::kContiguous});
}

TEST(UpsamplingBilinear, TakesAHugeWeightInLittleScratchSpace) {
  SKIP_UNLESS_CPU();
  const Tensors inputs = {Full({1, 1, 2, 2}, 1, FLOAT16), Full({1, 1, 3000, 3000}, 1, FLOAT16)};
  EXPECT_TRUE(ScratchIsWithinLimit(inputs, [&] { return upsampling(inputs, {1500}, kBilinear); }));
}

TEST(UpsamplingBilinear, BordersFade) {
  EXPECT_TRUE(Holds(upsampling({Full({1, 1, 1, 2}, 16)}, {2}, kBilinear), {1, 1, 2, 4},
                    {9, 12, 12, 9, 9, 12, 12, 9}));
}

// At scale 3 the weight is 5 wide, so the middle pixel of three reaches all outputs but two a side.
TEST(UpsamplingBilinear, InfinityReachesNoFurtherThanTheWeight) {
  Array x(FLOAT32, {1, 1, 3, 3});
  x.set(4, kInfinity);
  const Array weight = AsType(DefaultWeight(1, 3), FLOAT32);
  EXPECT_TRUE(
      Holds(upsampling({TensorOf(x), TensorOf(weight)}, {3}, kBilinear), Scatter(x, weight, 3)));
}

TEST(UpsamplingBilinear, InfersWithUnknownSizes) {
  const MetaTensor metas[] = {{FLOAT32, {-1, -1, 5, -1}}, {FLOAT32, {3, 1, -1, 4}}};
  MetaTensor out;
  UpsamplingInferMeta({&metas[0], &metas[1]}, {2}, kBilinear, MultiInputMode::kConcat, &out);
  EXPECT_EQ(out.dims(), DDim({-1, -1, 10, -1}));
}

TEST(UpsamplingBilinear, RefusesBadArguments) {
  const Tensor x = Empty({2, 3, 4, 6});
  const Tensor weight = Empty({3, 1, 4, 4});
  const std::tuple<Tensors, IntArray, std::string> cases[] = {
      {{x, weight, weight}, {2}, "bilinear takes the data and a weight, but inputs holds 3"},
      {{Empty({2, 3, 4, 6}, INT32)}, {2}, "bilinear needs floats, but input 0 is int32"},
      {{x}, {2, 3}, "bilinear needs one factor for the height and the width, but scale is [2, 3]"},
      {{x, Empty({3, 1, 4, 4}, FLOAT64)}, {2}, "the weight is float64, but the data is float32"},
      {{x, weight},
       {3},
       "the weight must have shape [3, 1, 5, 5] for scale [3], but has shape [3, 1, 4, 4]"},
      {{x, Empty({3, 4, 4})}, {2}, "the weight must have shape [3, 1, 4, 4]"}};
  for (const auto& bad : cases) {
    EXPECT_ERROR(kInvalidArgument, "upsampling: " + std::get<2>(bad),
                 upsampling(std::get<0>(bad), std::get<1>(bad), kBilinear));
  }
  EXPECT_ERROR(kInvalidArgument, "upsampling: sample_type must be nearest or bilinear, but is area",
               upsampling({x}, {2}, InterpolateMode::kArea));
}

}  // namespace
}  // namespace pten::test

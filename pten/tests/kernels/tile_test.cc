#include <random>

#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

void Check(const Array& x, const DDim& repeats, const std::vector<Form>& forms = AllForms()) {
  const OpUnderTest op = {
      .call = [&](const Tensors& in, Tensor* out) { return tile(in[0], repeats, out); },
      .reference =
          [&](const Arrays& in) {
            DDim padded;
            while (padded.size() + x.shape.size() < repeats.size()) padded.push_back(1);
            for (const int64_t size : x.shape) padded.push_back(size);
            Array y = Reshape(in[0], padded);
            for (int i = 0, axis = padded.size() - repeats.size(); i < repeats.size();
                 ++i, ++axis) {
              std::vector<int64_t> indices(static_cast<size_t>(padded[axis] * repeats[i]));
              for (int64_t j = 0; int64_t & index : indices) index = j++ % padded[axis];
              y = Take(y, axis, indices);
            }
            return y;
          }};
  EXPECT_TRUE(MatchesReference(op, {x}, forms)) << "repeated " << repeats;
}

struct Case {
  DDim shape, repeats;
};

TEST(Tile, PadsTheShorterOfShapeAndRepeats) {
  const Case cases[] = {{{}, {}},          {{}, {2, 35}},    {{3, 5}, {}},
                        {{2, 3, 19}, {2}}, {{5}, {2, 1, 3}}, {{2, 1, 7}, {1, 4, 1}},
                        {{3, 2}, {0, 4}},  {{0, 2}, {2, 2}}};
  for (const auto& [shape, repeats] : cases) {
    for (const DataType dtype : kAllDtypes) Check(RandomBits(dtype, shape), repeats);
  }
}

TEST(Tile, RepeatsShortRows) {
  for (const int64_t width : {2, 3, 5, 16, 17, 65}) {
    for (const DataType dtype : kDtypeOfEachSize) {
      Check(RandomBits(dtype, {2, width}), {1, 301}, {Form::kContiguous, Form::kMirrored});
      Check(RandomBits(dtype, {301, width}), {1, 2}, {Form::kContiguous, Form::kMirrored});
    }
  }
}

TEST(Tile, RandomShapesAndForms) {
  std::mt19937 random(1);
  const auto any_form = [&] { return AllForms()[random() % std::size(kFormNames)]; };
  for (int i = 0; i < 150; ++i) {
    Case c;
    for (auto left = random() % 5; left > 0; --left)
      c.shape.push_back(static_cast<int>(1 + random() % 7));
    for (auto left = random() % 5; left > 0; --left)
      c.repeats.push_back(static_cast<int>(1 + random() % 3));
    Check(RandomBits(kDtypeOfEachSize[i % 5], c.shape), c.repeats, {any_form(), any_form()});
  }
}

TEST(Tile, ManyTilesAndThreads) {
  const Case cases[] = {{{2, 1, 131, 263}, {1, 3, 1, 1}}, {{9'001, 3}, {2, 2}}, {{3}, {50'021}}};
  for (const auto& [shape, repeats] : cases) {
    Check(RandomBits(FLOAT32, shape), repeats, {Form::kContiguous, Form::kColumnMajor});
  }
}

TEST(Tile, RepeatsEachOfNineAxes) {
  const DDim twos = DDim::Filled(kMaxRank, 2);
  Check(RandomBits(INT16, twos), twos, {Form::kContiguous, Form::kColumnMajor});
}

TEST(Tile, KeepsTheLayoutUnlessItAddsAxes) {
  const Tensor image = Full({1, 2, 2, 3}, 1).with_layout(DataLayout::NHWC);
  EXPECT_EQ(tile(image, {2, 1}).layout(), DataLayout::NHWC);
  EXPECT_EQ(tile(image, {2, 1, 1, 1, 1}).layout(), DataLayout::NCHW);
}

TEST(Tile, ByNameATensorBeatsAListWhichBeatsTheAttribute) {
  NamedTensors inputs = {{"X", Full({1}, 0)}};
  const auto length = [&] {
    return run_op("tile", inputs, {{"repeat_times", {2}}})["Out"].numel();
  };
  EXPECT_EQ(length(), 2);
  inputs.push_back({"repeat_times_tensor", {ToTensor({3})}});
  EXPECT_EQ(length(), 3);
  inputs.push_back({"RepeatTimes", ToTensor({4})});
  EXPECT_EQ(length(), 4);
}

TEST(Tile, InfersWithUnknownSizes) {
  MetaTensor out;
  TileInferMeta(MetaTensor(FLOAT32, {-1, -1, 3, 2}), WithUnknown<int64_t>({2, 0, 5, 5}, 2), &out);
  EXPECT_EQ(out.dims(), DDim({-1, 0, -1, 10}));
  TileInferMeta(MetaTensor(FLOAT32, {0}), WithUnknown<int64_t>({-1}, 0), &out);
  EXPECT_EQ(out.dims(), DDim({0}));
}

TEST(Tile, RefusesBadArguments) {
  const Tensor x = Full({4}, 1);
  EXPECT_ERROR(kInvalidArgument, "tile: repeat_times [2, -1] has the negative count -1",
               tile(x, {2, -1}));
  EXPECT_ERROR(kInvalidArgument, "tile: rank must be at most 9", tile(x, std::vector(10, 1)));
  // In 64 bits, both counts would wrap to 4.
  EXPECT_ERROR(kInvalidArgument, "is too large for x of shape [4]", tile(x, {(1LL << 62) + 1}));
  EXPECT_ERROR(kInvalidArgument, "is too large", tile(x, {(1LL << 62) + 1, 1}));
  EXPECT_ERROR(kResourceExhausted, "tile: cannot allocate", tile(x, {1LL << 56}));
}

}  // namespace
}  // namespace pten::test

#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

TEST(Expand, IsABroadcastView) {
  const struct {
    DDim x, shape, result;
  } cases[] = {
      {{}, {}, {}},
      {{3}, {}, {3}},
      {{}, {2, 3}, {2, 3}},
      {{3, 1}, {2, -1, 5}, {2, 3, 5}},
      {{2, 1, 4, 1}, {2, 3, 4, -1}, {2, 3, 4, 1}},
      {{3}, {0, 3}, {0, 3}},
      {{1}, {2, 0}, {2, 0}},
      {{0}, {2, -1}, {2, 0}},
      {{2, 1}, {2, 1, 2, 1, 2, 1, 2, 2, 2}, {2, 1, 2, 1, 2, 1, 2, 2, 2}},
  };
  for (const auto& c : cases) {
    const OpUnderTest op = {
        .call = [&](const Tensors& in, Tensor*) { return expand(in[0], c.shape); },
        .reference = [&](const Arrays& in) { return BroadcastTo(in[0], c.result); },
        .result = Result::kView};
    for (const DataType dtype : kAllDtypes) {
      EXPECT_TRUE(MatchesReference(op, {RandomBits(dtype, c.x)})) << "to " << c.shape;
    }
  }
}

TEST(Expand, CostsNoMemoryAndCannotBeAnOutput) {
  const Tensor x = Full({1}, 7);
  EXPECT_TRUE(Holds(slice(expand(x, {1LL << 60}), {0}, {-2}, {INT64_MAX}), {2}, {7, 7}));
  Tensor out = expand(x, {2});
  EXPECT_ERROR(kInvalidArgument, "out must not be broadcast", assign(Full({2}, 1), &out));
}

TEST(Expand, KeepsTheLayoutUnlessItAddsAxes) {
  const Tensor image = Full({1, 2, 2, 1}, 1).with_layout(DataLayout::NHWC);
  EXPECT_EQ(expand(image, {1, 2, 2, 3}).layout(), DataLayout::NHWC);
  EXPECT_EQ(expand(image, {1, 1, 2, 2, 3}).layout(), DataLayout::NCHW);
}

TEST(Expand, ByNameATensorBeatsAListWhichBeatsTheAttribute) {
  NamedTensors inputs = {{"X", Full({1}, 0)}};
  const auto length = [&] { return run_op("expand_v2", inputs, {{"shape", {2}}})["Out"].numel(); };
  EXPECT_EQ(length(), 2);
  inputs.push_back({"expand_shapes_tensor", {ToTensor({3})}});
  EXPECT_EQ(length(), 3);
  inputs.push_back({"Shape", ToTensor({4})});
  EXPECT_EQ(length(), 4);
}

TEST(Expand, ByNameTakesTheShapeOfAnotherTensor) {
  const Tensor x = ToTensor({1, 2});
  EXPECT_EQ(run_op("expand_as_v2", {{"X", x}}, {{"target_shape", {3, 2}}})["Out"].dims(),
            DDim({3, 2}));

  const PreparedOp op("expand_as_v2", {{"X", x.meta()}, {"Y", MetaTensor(FLOAT32, {-1, 2})}},
                      {{"target_shape", {-1, 2}}});
  EXPECT_EQ(ToString(op.outputs()["Out"]), "int32[-1, 2]");
  EXPECT_TRUE(Holds(op.Run({x, Empty({2, 2})})[0], {2, 2}, {1, 2, 1, 2}));
}

TEST(Expand, InfersWithUnknownSizes) {
  const auto infer = [](const DDim& x, const IntArray& shape) {
    MetaTensor out;
    ExpandInferMeta(MetaTensor(FLOAT32, x), shape, &out);
    return out.dims();
  };
  EXPECT_EQ(infer({-1, -1, 1}, {2, -1, 5, 6}), DDim({2, -1, 5, 6}));
  EXPECT_EQ(infer({3}, WithUnknown<int64_t>({0, 3}, 0)), DDim({-1, 3}));
  EXPECT_EQ(infer({3}, WithUnknown<int64_t>({0}, 0)), DDim({3}));
  EXPECT_EQ(infer({1}, WithUnknown<int64_t>({0}, 0)), DDim({-1}));
}

TEST(Expand, RefusesBadArguments) {
  const struct {
    DDim x;
    IntArray shape;
    std::string message;
  } cases[] = {
      {{2, 3}, {3}, "shape [3] has fewer axes than x, which has shape [2, 3]"},
      {{3}, {1}, "x of shape [3] does not expand to shape [1]: only a size of 1 can change, not 3"},
      {{3}, {2, 0}, "x of shape [3] does not expand to shape [2, 0]"},
      {{0}, {3}, "x of shape [0] does not expand to shape [3]"},
      {{3}, {-1, 3}, "shape [-1, 3] has the negative size -1"},
      {{3}, {-2}, "shape [-2] has the negative size -2"},
      {{4}, {(1LL << 62) + 1, 4}, "shape [4611686018427387905, 4] is too large"},
      {{1}, std::vector(10, 1), "rank must be at most 9"},
  };
  for (const auto& c : cases) {
    EXPECT_ERROR(kInvalidArgument, "expand: " + c.message, expand(Empty(c.x), c.shape));
  }
}

}  // namespace
}  // namespace pten::test

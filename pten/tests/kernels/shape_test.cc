
#include <numeric>

#include "pten/infermeta/shape.h"
#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

// `view` gives `length` indices of `axis` from `first`, in the shape `result`.
void Check(const std::function<Tensor(const Tensor&)>& view, const DDim& shape, const DDim& result,
           int axis = 0, int64_t first = 0, int64_t length = -1, Result kind = Result::kView) {
  const OpUnderTest op = {.call = [&](const Tensors& in, Tensor*) { return view(in[0]); },
                          .reference =
                              [&](const Arrays& in) {
                                if (length < 0) return Reshape(in[0], result);
                                std::vector<int64_t> indices(static_cast<size_t>(length));
                                std::iota(indices.begin(), indices.end(), first);
                                return Reshape(Take(in[0], axis, indices), result);
                              },
                          .result = kind};
  for (const DataType dtype : {BOOL, COMPLEX64}) {
    EXPECT_TRUE(MatchesReference(op, {RandomBits(dtype, shape)})) << "to shape " << result;
  }
}

std::string Shapes(const auto& parts) {
  std::string text;
  for (const auto& part : parts) text += ToString(part.dims());
  return text;
}

struct Case {
  DDim shape, axes, result;
};

TEST(Squeeze, DropsOnlyAxesOfSizeOne) {
  const Case cases[] = {{{1, 3, 1, 2}, {}, {3, 2}}, {{1, 3, 1, 2}, {-2, 1, 2}, {1, 3, 2}},
                        {{1, 1}, {}, {}},           {{}, {-1}, {}},
                        {{0, 1}, {}, {0}},          {{2, 3}, {0}, {2, 3}}};
  for (const Case& c : cases) {
    Check([&](const Tensor& x) { return squeeze(x, c.axes); }, c.shape, c.result);
  }
  EXPECT_ERROR(kOutOfRange, "squeeze: axis 2 is out of range", squeeze(Empty({1, 1}), 2));
}

TEST(Unsqueeze, InsertsOneAfterAnother) {
  const Case cases[] = {{{2, 3}, {2, 0}, {1, 2, 3, 1}}, {{2, 3}, {-1, -3}, {2, 1, 3, 1}},
                        {{2, 3}, {0, 0}, {1, 1, 2, 3}}, {{}, {0}, {1}},
                        {{0, 2}, {1}, {0, 1, 2}},       {{2, 3}, {}, {2, 3}}};
  for (const Case& c : cases) {
    Check([&](const Tensor& x) { return unsqueeze(x, c.axes); }, c.shape, c.result);
  }
  EXPECT_ERROR(kOutOfRange, "unsqueeze: axis 3", unsqueeze(Empty({2, 3}), {3, 0}));
  EXPECT_ERROR(kInvalidArgument, "rank must be at most 9", unsqueeze(Empty(DDim::Filled(9, 1)), 0));
}

TEST(Flatten, MergesARangeOfAxes) {
  const Case cases[] = {{{2, 3, 4}, {0, -1}, {24}},
                        {{2, 3, 4, 2}, {1, 2}, {2, 12, 2}},
                        {{}, {0, -1}, {1}},
                        {{0, 2, 3}, {-2, -1}, {0, 6}}};
  for (const Case& c : cases) {
    Check([&](const Tensor& x) { return flatten(x, int(c.axes[0]), int(c.axes[1])); }, c.shape,
          c.result, 0, 0, -1, Result::kViewOrCopy);
  }
  const Tensor stepped = TensorOf(Arange(INT8, {2, 3}), Form::kStepped);
  EXPECT_TRUE(SharesMemory(flatten(stepped), stepped));
  EXPECT_ERROR(kInvalidArgument, "flatten: start_axis 1 must not come after stop_axis 0",
               flatten(stepped, 1, 0));
}

TEST(Select, AndUnbindDropTheAxis) {
  Check([](const Tensor& x) { return select(x, 1, -1); }, {2, 3, 4}, {2, 4}, 1, 2, 1);
  Check([](const Tensor& x) { return select(x, -1, 0); }, {5}, {}, 0, 0, 1);
  Check([](const Tensor& x) { return select(x, 0, 1); }, {2, 0}, {0}, 0, 1, 1);
  Check([](const Tensor& x) { return unbind(x, -1).at(3); }, {2, 3, 4}, {2, 3}, 2, 3, 1);
  EXPECT_EQ(Shapes(unbind(Empty({2, 3}))), "[3][3]");
  EXPECT_TRUE(unbind(Empty({0, 3})).empty());
  EXPECT_ERROR(kOutOfRange, "select: index -4 is out of range for axis 1 of size 3",
               select(Empty({2, 3}), 1, -4));
  EXPECT_ERROR(kOutOfRange, "unbind: axis 0 is out of range", unbind(Empty({})));
  EXPECT_ERROR(kResourceExhausted, "at most 2^22 tensors", unbind(Empty({1LL << 40, 0})));
}

TEST(Split, TakesACountOrSizes) {
  Check([](const Tensor& x) { return split(x, 3, 1).at(1); }, {2, 6}, {2, 2}, 1, 2, 2);
  Check([](const Tensor& x) { return split(x, {1, -1, 2}).at(2); }, {7, 2}, {2, 2}, 0, 5, 2);
  const Tensor x = Empty({3});
  EXPECT_EQ(Shapes(split(x, 3)), "[1][1][1]");
  EXPECT_EQ(Shapes(split(x, {3})), "[3]");
  EXPECT_EQ(Shapes(split(x, std::vector{3})), "[3]");
  EXPECT_EQ(Shapes(split(x, ToTensor({2, 1}))), "[2][1]");
  EXPECT_EQ(Shapes(split(x, {0, 3, -1})), "[0][3][0]");
  EXPECT_EQ(Shapes(split(Empty({0}), 2)), "[0][0]");
  EXPECT_EQ(split(x.with_layout(DataLayout::NHWC), 1)[0].layout(), DataLayout::NHWC);
}

TEST(Split, RefusesBadArguments) {
  const Tensor x = Empty({6});
  EXPECT_ERROR(kInvalidArgument, "split: num_or_sections 4 must divide", split(x, 4));
  EXPECT_ERROR(kInvalidArgument, "must be positive, but is 0", split(x, 0));
  EXPECT_ERROR(kInvalidArgument, "must not be empty", split(x, {}));
  EXPECT_ERROR(kInvalidArgument, "[2, 2] must add up to the size of the axis, which is 6",
               split(x, {2, 2}));
  EXPECT_ERROR(kInvalidArgument, "must add up", split(x, {7, -1}));
  EXPECT_ERROR(kInvalidArgument, "must add up", split(x, {INT64_MAX, INT64_MAX, 8}));
  EXPECT_ERROR(kInvalidArgument, "may have one -1", split(x, {-1, -1}));
  EXPECT_ERROR(kResourceExhausted, "at most 2^22 tensors", split(Empty({0}), 1LL << 40));
}

TEST(Shape, InfersWithUnknownSizes) {
  const MetaTensor x(FLOAT32, {-1, 1, -1, 6});
  const auto inferred = [&](std::string_view op, const Attributes& attributes) {
    return Shapes(infer_op(op, {{"X", x}}, attributes).list("Out"));
  };
  EXPECT_EQ(inferred("squeeze2", {}), "[-1, -1, 6]");
  EXPECT_EQ(inferred("squeeze", {{"axes", {0}}}), "[1, -1, 6]");
  EXPECT_EQ(inferred("unsqueeze2", {{"axes", {-1}}}), "[-1, 1, -1, 6, 1]");
  EXPECT_EQ(inferred("flatten_contiguous_range", {{"stop_axis", 2}}), "[-1, -1, 6]");
  EXPECT_EQ(inferred("flatten2", {{"axis", 3}}), "[-1, 6]");
  EXPECT_EQ(inferred("split", {{"sections", {2, -1}}}), "[2, 1, -1, 6][-1, 1, -1, 6]");
  EXPECT_EQ(inferred("split", {{"num", 2}, {"axis", 3}}), "[-1, 1, -1, 3][-1, 1, -1, 3]");
  EXPECT_EQ(inferred("unbind", {{"axis", 1}}), "[-1, -1, 6]");
  EXPECT_ERROR(kInvalidArgument, "must be known", inferred("unbind", {}));

  const MetaTensor axis(INT32, {1});
  EXPECT_EQ(Shapes(infer_op("split", {{"X", x}, {"AxisTensor", axis}}, {{"num", 1}}).list("Out")),
            "[-1, -1, -1, -1]");
  EXPECT_EQ(Shapes(infer_op("unsqueeze2", {{"X", x}, {"AxesTensor", axis}}).list("Out")),
            "[-1, -1, -1, -1, -1]");
  MetaTensor out;
  SelectInferMeta(x, 0, -7, &out);
  EXPECT_EQ(out.dims(), DDim({1, -1, 6}));
}

TEST(Shape, RunsByName) {
  const Tensor x = Empty({2, 3, 4});
  const NamedTensors flat = run_op("flatten2", {{"X", x}}, {{"axis", 2}});
  EXPECT_EQ(Shapes(Tensors{flat["Out"], flat["XShape"]}), "[6, 4][0, 2, 3, 4]");
  EXPECT_EQ(run_op("flatten", {{"X", x}}, {{"axis", 0}})["Out"].dims(), DDim({1, 24}));
  EXPECT_EQ(Shapes(run_op("unstack", {{"X", x}}, {{"num", 2}}).list("Y")), "[3, 4][3, 4]");
  const NamedTensors inputs = {{"X", x},
                               {"AxisTensor", ToTensor({2})},
                               {"SectionsTensorList", {ToTensor({1}), ToTensor({-1})}}};
  EXPECT_EQ(Shapes(run_op("split", inputs, {{"num", 0}}).list("Out")), "[2, 3, 1][2, 3, 3]");
}

}  // namespace
}  // namespace pten::test

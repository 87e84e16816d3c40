#include <algorithm>

#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

struct Shapes {
  DDim condition, x, y, result;
};

void Check(const Arrays& inputs, DataType dtype, const DDim& shape,
           const std::vector<Form>& forms = AllForms()) {
  const auto promoted = [&](const Array& x) {
    return BroadcastTo(x.dtype == dtype ? x : AsType(x, dtype), shape);
  };
  const OpUnderTest op = {
      .call = [](const Tensors& in, Tensor* out) { return where(in[0], in[1], in[2], out); },
      .reference =
          [&](const Arrays& in) {
            const Array condition = BroadcastTo(in[0], shape);
            const Array x = promoted(in[1]);
            Array result = promoted(in[2]);
            for (int64_t i = 0; i < result.size(); ++i) {
              if (*condition.at(i) != std::byte{0}) std::copy(x.at(i), x.at(i + 1), result.at(i));
            }
            return result;
          },
      .result = Result::kElementwise};
  EXPECT_TRUE(MatchesReference(op, inputs, forms));
}

void Check(const Shapes& shapes, DataType dtype, const std::vector<Form>& forms = AllForms()) {
  Check({RandomValues(BOOL, shapes.condition), RandomBits(dtype, shapes.x, 1),
         RandomBits(dtype, shapes.y, 2)},
        dtype, shapes.result, forms);
}

TEST(Where, BroadcastsAllThree) {
  const Shapes cases[] = {{{}, {}, {}, {}},
                          {{2, 131}, {2, 131}, {2, 131}, {2, 131}},
                          {{1, 1, 3, 35}, {1, 2, 3, 35}, {}, {1, 2, 3, 35}},
                          {{4, 1, 1}, {3, 1}, {5}, {4, 3, 5}},
                          {{0}, {2, 1}, {1}, {2, 0}}};
  for (const Shapes& shapes : cases) {
    for (const DataType dtype : kAllDtypes) Check(shapes, dtype);
  }
}

TEST(Where, ManyTilesAndThreads) {
  const Shapes cases[] = {{{50'021}, {50'021}, {50'021}, {50'021}},
                          {{131, 137}, {3, 131, 137}, {}, {3, 131, 137}},
                          {{9'001, 1, 1}, {9'001, 2, 3}, {9'001, 1, 3}, {9'001, 2, 3}}};
  for (const Shapes& shapes : cases) {
    for (const DataType dtype : {FLOAT16, FLOAT32}) {
      Check(shapes, dtype, {Form::kContiguous, Form::kColumnMajor});
    }
  }
}

// Among them are -0 and the signalling NaNs, which a round trip through float32 would quieten.
TEST(Where, KeepsEveryBitPatternOfAHalf) {
  for (const DataType dtype : {FLOAT16, BFLOAT16}) {
    Array all = Arange(UINT16, {1 << 16});
    all.dtype = dtype;
    const Tensor x = TensorOf(all, Form::kStepped);
    EXPECT_TRUE(Holds(where(Full({}, true, BOOL), x, Full({}, 0, dtype)), all));
    EXPECT_TRUE(Holds(where(Full({}, false, BOOL), Full({}, 0, dtype), x), all));
  }
}

// Paddle 3.3.1 was observed to give these dtypes.
TEST(Where, PromotesEvenWithA0DOperand) {
  const struct {
    DataType a, b, result;
  } cases[] = {{FLOAT32, FLOAT64, FLOAT64},
               {FLOAT16, BFLOAT16, FLOAT32},
               {INT32, COMPLEX64, COMPLEX64},
               {COMPLEX64, COMPLEX128, COMPLEX128}};
  const Array condition = RandomValues(BOOL, {37});
  for (const auto& [a, b, result] : cases) {
    const Array row = RandomValues(a, {37}, 1);
    const Array number = RandomValues(b, {}, 2);
    Check({condition, row, number}, result, {37}, {Form::kContiguous});
    Check({condition, number, row}, result, {37}, {Form::kContiguous});
  }
}

TEST(Where, KeepsChannelsLastFromAnyOperand) {
  const Tensor plain = Full({1, 2, 2, 3}, 1, BOOL);
  const Tensor image = plain.with_layout(DataLayout::NHWC);
  EXPECT_EQ(where(image, plain, plain).layout(), DataLayout::NHWC);
  EXPECT_EQ(where(plain, image, plain).layout(), DataLayout::NHWC);
  EXPECT_EQ(where(plain, plain, image).layout(), DataLayout::NHWC);
}

TEST(Where, RunsAndInfersByName) {
  const NamedTensors inputs = {
      {"Condition", ToTensor({true, false})}, {"X", ToTensor({1, 2})}, {"Y", ToTensor({3, 4})}};
  EXPECT_TRUE(Holds(run_op("where", inputs)["Out"], {2}, {1, 4}));
  const NamedMetas metas = {{"Condition", MetaTensor(BOOL, {-1, 1, -1})},
                            {"X", MetaTensor(FLOAT16, {-1, 1})},
                            {"Y", MetaTensor(FLOAT32, {4})}};
  EXPECT_EQ(ToString(infer_op("where", metas)["Out"]), "float32[-1, -1, 4]");
}

TEST(Where, RefusesBadArguments) {
  const Tensor mask = Empty({2}, BOOL);
  const Tensor x = Empty({2});
  EXPECT_ERROR(kInvalidArgument, "where: condition must be bool, but is float32", where(x, x, x));
  EXPECT_ERROR(kInvalidArgument, "where: dtypes float32 and int32 do not promote",
               where(mask, x, Empty({}, INT32)));
  EXPECT_ERROR(kInvalidArgument, "where: shapes [2] and [3] do not broadcast",
               where(mask, x, Empty({3})));
  EXPECT_ERROR(kInvalidArgument, "where: shapes [2] and [3] do not broadcast",
               where(Empty({3}, BOOL), x, x));
}

}  // namespace
}  // namespace pten::test

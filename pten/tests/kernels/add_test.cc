// add, and with it the broadcasting and tiling of the elementwise engine.
#include <random>

#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

void Check(const Array& x, const Array& y, DataType dtype, const DDim& shape,
           const std::vector<Form>& forms = AllForms()) {
  const OpUnderTest op = {
      .call = [](const Tensors& in, Tensor* out) { return add(in[0], in[1], out); },
      .reference =
          [&](const Arrays& in) {
            return Sum(BroadcastTo(AsType(in[0], dtype), shape),
                       BroadcastTo(AsType(in[1], dtype), shape));
          },
      .result = Result::kElementwise,
      .match = Match::kAnyNaN};
  EXPECT_TRUE(MatchesReference(op, {x, y}, forms));
}

struct Shapes {
  DDim x, y, sum;
};

void Check(const Shapes& shapes, DataType dtype, const std::vector<Form>& forms = AllForms()) {
  Check(RandomValues(dtype, shapes.x, 1), RandomValues(dtype, shapes.y, 2), dtype, shapes.sum,
        forms);
}

TEST(Add, Broadcasts) {
  const Shapes cases[] = {
      {{}, {}, {}},
      {{}, {2, 35}, {2, 35}},
      {{2, 3, 19}, {2, 3, 19}, {2, 3, 19}},
      {{2, 3, 19}, {19}, {2, 3, 19}},
      {{2, 3, 4, 5}, {3, 1, 1}, {2, 3, 4, 5}},
      {{4, 1}, {1, 33}, {4, 33}},
      {{5}, {1, 1, 5}, {1, 1, 5}},
      {{2, 1, 2, 1, 2, 1, 2, 1, 2}, {2, 1, 2, 1, 2, 1, 2, 1}, {2, 2, 2, 2, 2, 2, 2, 2, 2}},
      {{0, 3}, {3}, {0, 3}},
      {{2, 1}, {0}, {2, 0}},
  };
  for (const Shapes& shapes : cases) {
    for (const DataType dtype : kAllDtypes) Check(shapes, dtype);
  }
}

TEST(Add, RowsAroundEachVectorSize) {
  for (const int64_t width : {1, 3, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 129}) {
    for (const DataType dtype : {UINT8, FLOAT16, FLOAT32}) {
      Check({{3, width}, {3, width}, {3, width}}, dtype);
    }
  }
}

TEST(Add, ManyTilesAndThreads) {
  const Shapes cases[] = {{{50'021}, {50'021}, {50'021}},
                          {{16'001, 3}, {3}, {16'001, 3}},
                          {{2, 3, 83, 97}, {3, 1, 1}, {2, 3, 83, 97}},
                          {{19, 1}, {2'503}, {19, 2'503}},
                          {{3'001, 2, 4}, {3'001, 1, 4}, {3'001, 2, 4}},
                          {{67, 1'009}, {2, 1, 1'009}, {2, 67, 1'009}}};
  for (const Shapes& shapes : cases) {
    for (const DataType dtype : {FLOAT16, FLOAT32}) {
      Check(shapes, dtype, {Form::kContiguous, Form::kColumnMajor, Form::kMirrored});
    }
  }
}

TEST(Add, RandomShapesAndForms) {
  std::mt19937 random(1);
  const auto any_form = [&] { return AllForms()[random() % std::size(kFormNames)]; };
  for (int i = 0; i < 150; ++i) {
    Shapes shapes;
    for (auto axes_left = 1 + random() % 4; axes_left > 0; --axes_left) {
      const auto size = static_cast<int64_t>(1 + random() % (axes_left == 1 ? 70 : 6));
      const auto broadcast = random() % 4;
      shapes.x.push_back(broadcast == 0 ? 1 : size);
      shapes.y.push_back(broadcast == 1 ? 1 : size);
      shapes.sum.push_back(size);
    }
    const DataType dtype = kAllDtypes[random() % std::size(kAllDtypes)];
    Check(shapes, dtype, {any_form(), any_form()});
  }
}

TEST(Add, EveryPairOfSpecialValues) {
  for (const DataType dtype : kAllDtypes) {
    const Array values = SpecialValues(dtype);
    const int64_t count = values.size();
    Check(Reshape(values, {count, 1}), values, dtype, {count, count}, {Form::kContiguous});
  }
}

TEST(Add, FollowsTheDocumentedRules) {
  const struct {
    DataType dtype;
    std::vector<Number> x, y, sum;
  } cases[] = {
      {INT32, {INT32_MAX, INT32_MIN}, {1, -1}, {INT32_MIN, INT32_MAX}},
      {UINT64, {UINT64_MAX}, {2}, {1}},
      {FLOAT16, {2048, 2050, 65504}, {1, 1, 16}, {2048, 2052, kInfinity}},
      {FLOAT32, {kInfinity, -0.0, -0.0}, {-kInfinity, -0.0, 0}, {kNaN, -0.0, 0}},
  };
  for (const auto& [dtype, x, y, sum] : cases) {
    EXPECT_TRUE(Holds(add(TensorOf(FromValues(dtype, x)), TensorOf(FromValues(dtype, y))),
                      {std::ssize(sum)}, sum));
  }
  // As bytes, the last two would wrap to 0.
  const uint8_t x[] = {0, 0, 2, 128, 255};
  const uint8_t y[] = {0, 4, 1, 128, 1};
  EXPECT_TRUE(Holds(add(OnTestPlace(from_blob(x, {5}, BOOL)), OnTestPlace(from_blob(y, {5}, BOOL))),
                    {5}, {0, 1, 1, 1, 1}));
}

TEST(Add, AddsATensorToItselfInPlace) {
  Tensor x = TensorOf(Arange(FLOAT16, {3}), Form::kMirrored);
  EXPECT_TRUE(Holds(add(x, x, &x), {3}, {0, 2, 4}));
}

// Paddle 3.3.1 was observed to give these dtypes, but for halves, which it does not add on the CPU.
TEST(Add, Promotes) {
  const DDim row = {37};
  const DDim number = {};
  const struct {
    DataType a;
    DDim a_shape;
    DataType b;
    DDim b_shape;
    DataType sum;
  } cases[] = {
      {FLOAT16, row, BFLOAT16, row, FLOAT32},
      {FLOAT16, row, FLOAT32, row, FLOAT32},
      {FLOAT32, row, FLOAT64, row, FLOAT64},
      {FLOAT32, row, COMPLEX64, row, COMPLEX64},
      {FLOAT64, row, COMPLEX64, row, COMPLEX128},
      {COMPLEX64, row, COMPLEX128, row, COMPLEX128},
      {INT64, row, COMPLEX64, row, COMPLEX64},
      {BOOL, row, COMPLEX128, row, COMPLEX128},
      // A 0-D operand gives way to a tensor of its own kind.
      {FLOAT32, row, FLOAT64, number, FLOAT32},
      {FLOAT16, row, FLOAT32, number, FLOAT16},
      {COMPLEX64, row, COMPLEX128, number, COMPLEX64},
      {UINT8, row, INT64, number, UINT8},
      {FLOAT32, row, INT64, number, FLOAT32},
      {INT32, row, FLOAT64, number, FLOAT64},
      {BOOL, row, INT16, number, INT16},
      {COMPLEX64, row, FLOAT64, number, COMPLEX128},
      {FLOAT32, number, FLOAT64, number, FLOAT64},
      {INT32, number, INT64, number, INT64},
      {UINT8, number, INT8, number, INT16},
  };
  for (const auto& [a, a_shape, b, b_shape, sum] : cases) {
    const Array x = RandomValues(a, a_shape, 1);
    const Array y = RandomValues(b, b_shape, 2);
    Check(x, y, sum, a_shape);
    Check(y, x, sum, a_shape);
  }
}

TEST(Add, KeepsChannelsLastFromEitherSide) {
  const Tensor image = Full({1, 2, 2, 3}, 1).with_layout(DataLayout::NHWC);
  for (const Tensor& bias : {Full({3}, 1), Full({1, 1, 1, 3}, 1)}) {
    EXPECT_EQ(add(image, bias).layout(), DataLayout::NHWC);
    EXPECT_EQ(add(bias, image).layout(), DataLayout::NHWC);
  }
}

TEST(Add, InfersWithUnknownSizes) {
  const Shapes cases[] = {{{-1, 3}, {3}, {-1, 3}},
                          {{-1, -1, 1, -1}, {5, 1, -1, -1}, {5, -1, -1, -1}},
                          {{4, 0}, {-1, -1}, {4, 0}}};
  for (const auto& [x, y, sum] : cases) {
    MetaTensor out;
    ArithmeticInferMeta(MetaTensor(FLOAT32, x), MetaTensor(FLOAT32, y), &out);
    EXPECT_EQ(out.dims(), sum);
    ArithmeticInferMeta(MetaTensor(FLOAT32, y), MetaTensor(FLOAT32, x), &out);
    EXPECT_EQ(out.dims(), sum);
  }
}

TEST(Add, RefusesBadArguments) {
  const struct {
    Tensor x, y;
    std::string message;
  } cases[] = {
      {Empty({2, 3}), Empty({2}), "shapes [2, 3] and [2] do not broadcast: sizes 3 and 2 differ"},
      {Empty({0}), Empty({2}), "shapes [0] and [2] do not broadcast"},
      {Empty({2}, INT32), Empty({2}), "dtypes int32 and float32 do not promote"},
      {Empty({2}, INT32), Empty({2}, INT64), "dtypes int32 and int64 do not promote"},
      {Empty({2}, BOOL), Empty({1}, UINT8), "dtypes bool and uint8 do not promote"},
      {Empty({}, UINT64), Empty({}, INT8), "dtypes uint64 and int8 do not promote"},
      {Empty({2}), Tensor(), "y is an undefined Tensor"},
  };
  for (const auto& c : cases) EXPECT_ERROR(kInvalidArgument, "add: " + c.message, add(c.x, c.y));

  Tensor x = TensorOf(Arange(FLOAT32, {2, 2}));
  EXPECT_ERROR(kInvalidArgument, "add: out partly overlaps y", add(x, x.slice(0, 1), &x));
  EXPECT_TRUE(Holds(x, {2, 2}, {0, 1, 2, 3}));
}

}  // namespace
}  // namespace pten::test

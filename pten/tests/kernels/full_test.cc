#include <cmath>

#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

void Check(const DDim& shape, DataType dtype, const Scalar& value, Number expected,
           const std::vector<Form>& forms = AllForms()) {
  const OpUnderTest op = {
      .call = [&](const Tensors&,
                  Tensor* out) { return full(shape, value, dtype, TestPlace(), out); },
      .reference =
          [&](const Arrays&) {
            return BroadcastTo(Reshape(FromValues(dtype, {expected}), {}), shape);
          },
      .match = Match::kAnyNaN};
  EXPECT_TRUE(MatchesReference(op, {}, forms)) << "filled with " << value;
}

TEST(Full, FillsAnyShape) {
  for (const DDim& shape : {DDim{}, DDim{2, 0}, DDim{1}, DDim{7}, DDim{8}, DDim{63}, DDim{64},
                            DDim{65}, DDim{2, 3, 1, 19}}) {
    for (const DataType dtype : kAllDtypes) Check(shape, dtype, 101, 101);
  }
}

TEST(Full, ManyTilesAndThreads) {
  for (const DataType dtype : kDtypeOfEachSize) {
    Check({307, 461}, dtype, 101, 101, {Form::kContiguous, Form::kCropped});
  }
}

TEST(Full, OutputLargerThanTheCache) {
  SKIP_UNLESS_CPU();
  Check({2053, 2051}, FLOAT64, 0.1, 0.1, {Form::kOffset});
}

TEST(Full, ConvertsTheValue) {
  const struct {
    DataType dtype;
    Scalar value;
    Number expected;
  } cases[] = {
      // No float holds these.
      {INT64, (1LL << 53) + 1, 9'007'199'254'740'993},
      {INT64, "9007199254740993", 9'007'199'254'740'993},
      {UINT64, UINT64_MAX, UINT64_MAX},
      {INT64, INT64_MIN, INT64_MIN},
      {INT8, -128.9, -128},
      {UINT8, 255.9, 255},
      {INT32, true, 1},
      {BOOL, 0.5, 1},
      {BOOL, 256, 1},
      {BOOL, 0, 0},
      {FLOAT16, 0.1, 0.0999755859375},
      {FLOAT16, 1e5, kInfinity},
      {BFLOAT16, NAN, kNaN},
      {FLOAT32, -0.0, -0.0},
      {FLOAT32, "-inf", -kInfinity},
      {FLOAT64, 0.1, 0.1},
      {FLOAT64, TensorOf(FromValues(INT32, {7})), 7},
      {COMPLEX64, complex128(1.5, -2), {1.5, -2}},
  };
  for (const auto& [dtype, value, expected] : cases) Check({3}, dtype, value, expected);
}

TEST(Full, IsFloat32ByDefaultAndTakesTheShapeFromTensors) {
  for (const IntArray& shape : SpellingsOf({2, 1})) {
    EXPECT_TRUE(Holds(full(shape, 3), Reshape(FromValues(FLOAT32, {3, 3}), {2, 1})));
  }
}

// The shape goes through the checks of `empty`.
TEST(Full, RefusesAValueThatDoesNotFit) {
  const struct {
    DataType dtype;
    Scalar value;
    std::string message;
  } cases[] = {
      {UINT8, 256, "256 does not fit in uint8"},
      {UINT64, -1, "-1 does not fit in uint64"},
      {INT8, -129.0, "-129 does not fit in int8"},
      {INT32, NAN, "nan does not fit in int32"},
      {INT64, INFINITY, "inf does not fit in int64"},
      {INT64, 0x1p63, "9.223372036854776e+18 does not fit in int64"},
      {INT64, UINT64_MAX, "18446744073709551615 does not fit in int64"},
      {FLOAT32, complex64(1, 2), "(1+2j) does not fit in float32"},
  };
  for (const auto& c : cases) {
    EXPECT_ERROR(kInvalidArgument, "full: fill_value " + c.message, full({2}, c.value, c.dtype));
  }
  EXPECT_ERROR(kInvalidArgument, "full: shape [-1] has the negative size -1", full({-1}, 0));
}

}  // namespace
}  // namespace pten::test

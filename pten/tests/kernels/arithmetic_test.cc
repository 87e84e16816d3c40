// subtract, multiply, divide and the comparisons. add_test.cc covers broadcasting and promotion.
#include <cstdint>
#include <cstring>
#include <functional>

#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;
using Function = Tensor (*)(const Tensor&, const Tensor&, Tensor*);

// The low bytes of a difference or a product depend on those of the operands alone.
template <class Operation>
void SetWrapped(const Array& x, const Array& y, int64_t i, Array* result) {
  uint64_t a = 0;
  uint64_t b = 0;
  std::memcpy(&a, x.at(i), SizeOf(x.dtype));
  std::memcpy(&b, y.at(i), SizeOf(y.dtype));
  const uint64_t bits = Operation()(a, b);
  std::memcpy(result->at(i), &bits, SizeOf(x.dtype));
}

// The operands have one shape and dtype.
template <class Operation>
Array Arithmetic(const Arrays& in) {
  Array result = in[0];
  for (int64_t i = 0; i < result.size(); ++i) {
    const Number x = in[0].get(i);
    const Number y = in[1].get(i);
    if (IsInteger(result.dtype)) {
      SetWrapped<Operation>(in[0], in[1], i, &result);
    } else if (IsComplex(result.dtype)) {
      result.set(i, Operation()(x, y));
    } else if (result.dtype == FLOAT64) {
      result.set(i, Operation()(static_cast<double>(x.real()), static_cast<double>(y.real())));
    } else {
      result.set(i, Operation()(static_cast<float>(x.real()), static_cast<float>(y.real())));
    }
  }
  return result;
}

template <class Comparison>
Array Compare(const Arrays& in) {
  Array result(BOOL, in[0].shape);
  for (int64_t i = 0; i < result.size(); ++i) {
    result.set(i, Comparison()(in[0].get(i), in[1].get(i)) ? 1 : 0);
  }
  return result;
}

// Random values, and for real dtypes every pair of special ones.
void ExpectMatches(Function function, Array (*reference)(const Arrays&), DataType dtype) {
  const OpUnderTest op = {
      .call = [&](const Tensors& in, Tensor* out) { return function(in[0], in[1], out); },
      .reference = reference,
      .result = Result::kElementwise,
      .match = IsComplex(dtype) ? Match::kClose : Match::kAnyNaN};
  EXPECT_TRUE(
      MatchesReference(op, {RandomValues(dtype, {3, 67}, 1), RandomValues(dtype, {3, 67}, 2)}));
  if (IsComplex(dtype)) return;
  const Array special = SpecialValues(dtype);
  const DDim pairs = {special.size(), special.size()};
  EXPECT_TRUE(MatchesReference(
      op, {BroadcastTo(special, pairs), BroadcastTo(Reshape(special, {special.size(), 1}), pairs)},
      {Form::kContiguous}));
}

TEST(Arithmetic, SubtractsAndMultipliesEveryNumber) {
  for (const DataType dtype : kAllDtypes) {
    if (dtype != BOOL) ExpectMatches(subtract, Arithmetic<std::minus<>>, dtype);
    ExpectMatches(multiply, Arithmetic<std::multiplies<>>, dtype);
  }
  EXPECT_ERROR(kNotFound, "bool", subtract(Full({2}, 1, BOOL), Full({2}, 1, BOOL)));
}

TEST(Arithmetic, DividesFloatsAndComplexNumbers) {
  for (const DataType dtype : kAllDtypes) {
    if (IsFloating(dtype) || IsComplex(dtype))
      ExpectMatches(divide, Arithmetic<std::divides<>>, dtype);
  }
}

TEST(Arithmetic, DividesIntegersAsFloat32) {
  EXPECT_TRUE(Holds(ToTensor({7, INT32_MIN, 1, 0}) / ToTensor({2, -1, 0, 0}),
                    FromValues(FLOAT32, {3.5, 0x1p31, kInfinity, kNaN}), Match::kAnyNaN));
}

TEST(Arithmetic, ComparesEveryDtype) {
  for (const DataType dtype : kAllDtypes) {
    ExpectMatches(equal, Compare<std::equal_to<>>, dtype);
    ExpectMatches(not_equal, Compare<std::not_equal_to<>>, dtype);
  }
  const Tensor z = ToTensor<complex64>({{1, 2}, {1, 3}, {0, 2}});
  EXPECT_TRUE(Holds(equal(z, z.slice(0, 1)), {3}, {1, 0, 0}));
}

TEST(Arithmetic, ComparesA0DOperandInTheOthersDtype) {
  EXPECT_TRUE(Holds(equal(Full({1}, 0.1), Full({}, 0.1, FLOAT64)), {1}, {1}));
  EXPECT_TRUE(Holds(equal(Full({1}, 0.1), Full({1}, 0.1, FLOAT64)), {1}, {0}));
}

TEST(Arithmetic, RunsAsOperatorsAndByName) {
  const Tensor x = ToTensor<float>({6, 2});
  const Tensor y = ToTensor<float>({3, 2});
  EXPECT_TRUE(Holds((x - y) * x / y, {2}, {6, 0}));
  const auto run = [&](const char* name) { return run_op(name, {{"X", x}, {"Y", y}})["Out"]; };
  EXPECT_TRUE(Holds(run("elementwise_sub"), {2}, {3, 0}));
  EXPECT_TRUE(Holds(run("elementwise_mul"), {2}, {18, 4}));
  EXPECT_TRUE(Holds(run("elementwise_div"), {2}, {2, 1}));
  EXPECT_TRUE(Holds(run("equal"), {2}, {0, 1}));
  EXPECT_TRUE(Holds(run("not_equal"), {2}, {1, 0}));
  EXPECT_ERROR(kUnimplemented, "they are int32 and int32",
               run_op("elementwise_div", {{"X", ToTensor({7})}, {"Y", ToTensor({2})}}));
}

}  // namespace
}  // namespace pten::test

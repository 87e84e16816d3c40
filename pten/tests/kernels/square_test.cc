#include <cstdint>
#include <cstring>

#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

// By the schoolbook formula, rounded at each step.
template <class T>
Number Squared(Number value) {
  const auto a = static_cast<T>(value.real());
  const auto b = static_cast<T>(value.imag());
  return {a * a - b * b, a * b + b * a};
}

Array Reference(const Arrays& in) {
  Array y = in[0];
  for (int64_t i = 0; i < y.size(); ++i) {
    if (IsInteger(y.dtype)) {  // The low bytes of a product depend on those of the factors alone.
      uint64_t bits = 0;
      std::memcpy(&bits, y.at(i), SizeOf(y.dtype));
      bits *= bits;
      std::memcpy(y.at(i), &bits, SizeOf(y.dtype));
    } else {
      const bool is_double = y.dtype == FLOAT64 || y.dtype == COMPLEX128;
      y.set(i, is_double ? Squared<double>(y.get(i)) : Squared<float>(y.get(i)));
    }
  }
  return y;
}

const OpUnderTest kSquare = {
    .call = [](const Tensors& in, Tensor* out) { return square(in[0], out); },
    .reference = Reference,
    .result = Result::kElementwise,
    .match = Match::kAnyNaN};

TEST(Square, TakesEveryNumber) {
  for (const DataType dtype : kAllDtypes) {
    if (dtype == BOOL) continue;
    for (const DDim& shape : {DDim{}, DDim{2, 0}, DDim{2, 3, 1, 67}}) {
      EXPECT_TRUE(MatchesReference(kSquare, {RandomValues(dtype, shape)}));
    }
    EXPECT_TRUE(MatchesReference(kSquare, {SpecialValues(dtype)}));
  }
}

TEST(Square, ManyTilesAndThreads) {
  for (const DataType dtype : {BFLOAT16, FLOAT32}) {
    EXPECT_TRUE(MatchesReference(kSquare, {RandomValues(dtype, {211, 257})},
                                 {Form::kContiguous, Form::kColumnMajor}));
  }
}

TEST(Square, WrapsIntegers) {
  EXPECT_TRUE(Holds(square(ToTensor<int32_t>({46'341, INT32_MIN})), {2}, {-2'147'479'015, 0}));
  EXPECT_TRUE(Holds(square(ToTensor<uint16_t>({65'535})), {1}, {1}));
}

TEST(Square, ReadsABorrowedViewWithSteps) {
  const Tensor values = TensorOf(Arange(FLOAT32, {4, 6}));
  const Tensor x = from_blob(values.data<float>() + 1, {2, 2}, FLOAT32,
                             {.strides = {12, 3}, .place = TestPlace()});
  EXPECT_TRUE(Holds(square(x), {2, 2}, {1, 16, 169, 256}));
}

TEST(Square, RunsByName) {
  EXPECT_TRUE(Holds(run_op("square", {{"X", ToTensor({3, -4})}})["Out"], {2}, {9, 16}));
}

TEST(Square, RefusesBool) { EXPECT_ERROR(kNotFound, "bool", square(Full({2}, 1, BOOL))); }

}  // namespace
}  // namespace pten::test

#include <cmath>

#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

const OpUnderTest kFloor = {
    .call = [](const Tensors& in, Tensor* out) { return floor(in[0], out); },
    .reference =
        [](const Arrays& in) {
          Array y = in[0];
          for (int64_t i = 0; i < y.size(); ++i) y.set(i, std::floor(y.get(i).real()));
          return y;
        },
    .result = Result::kElementwise,
    .match = Match::kAnyNaN};

TEST(Floor, TakesEveryRealDtype) {
  for (const DataType dtype : kAllDtypes) {
    if (!IsInteger(dtype) && !IsFloating(dtype)) continue;
    for (const DDim& shape : {DDim{}, DDim{2, 0}, DDim{2, 3, 1, 67}}) {
      EXPECT_TRUE(MatchesReference(kFloor, {RandomValues(dtype, shape)}));
    }
    EXPECT_TRUE(MatchesReference(kFloor, {SpecialValues(dtype)}));
  }
}

TEST(Floor, AnyBitsOnManyThreads) {
  for (const DataType dtype : {FLOAT16, BFLOAT16, FLOAT32, FLOAT64}) {
    EXPECT_TRUE(MatchesReference(kFloor, {RandomBits(dtype, {211, 257})}, {Form::kOffset}));
  }
}

TEST(Floor, KeepsTheSignOfZero) {
  EXPECT_TRUE(Holds(floor(ToTensor({-0.0F, 0.5F, -0.5F})), FromValues(FLOAT32, {-0.0, 0, -1})));
}

TEST(Floor, DoesNotPassIntegersThroughAFloat) {
  const Array x = FromValues(INT64, {16'777'217, 9'007'199'254'740'993, INT64_MIN + 1});
  EXPECT_TRUE(Holds(floor(TensorOf(x)), x));
}

TEST(Floor, RunsByName) {
  EXPECT_TRUE(Holds(run_op("floor", {{"X", ToTensor({1.5, -1.5})}})["Out"], {2}, {1, -2}));
}

TEST(Floor, RefusesBoolAndComplex) {
  EXPECT_ERROR(kNotFound, "bool", floor(Full({2}, 1, BOOL)));
  EXPECT_ERROR(kNotFound, "complex64", floor(Full({2}, 1, COMPLEX64)));
}

}  // namespace
}  // namespace pten::test

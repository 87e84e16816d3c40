#include "pten/core/scalar.h"

#include <cmath>

#include "pten/api/all.h"
#include "pten/tests/support/errors.h"

namespace pten {
namespace {

constexpr int64_t kNoDouble = (int64_t{1} << 53) + 1;

TEST(Scalar, KeepsIntegersExact) {
  for (const int64_t value : {kNoDouble, -kNoDouble, INT64_MAX, INT64_MIN}) {
    EXPECT_EQ(Scalar(value).to<int64_t>(), value);
    EXPECT_EQ(Scalar(std::to_string(value)).to<int64_t>(), value);
    EXPECT_EQ(Scalar(to_tensor({value})).to<int64_t>(), value);
  }
  EXPECT_EQ(Scalar("18446744073709551615").to<uint64_t>(), UINT64_MAX);
  EXPECT_EQ(Scalar(UINT64_MAX).to<double>(), 0x1p64);
}

TEST(Scalar, ConvertsAsCastDoes) {
  EXPECT_EQ(Scalar(-2.9).to<int>(), -2);
  EXPECT_EQ(Scalar(1e30).to<int64_t>(), INT64_MAX);
  EXPECT_EQ(Scalar(NAN).to<int>(), 0);
  EXPECT_EQ(Scalar(257).to<uint8_t>(), 1);
  EXPECT_EQ(Scalar(true).to<float16>(), 1);
  EXPECT_EQ(Scalar(complex64(1, 2)).to<double>(), 1);
  EXPECT_EQ(Scalar(3).to<complex128>(), complex128(3, 0));
  EXPECT_TRUE(Scalar(complex64(0, 2)).to<bool>());
}

TEST(Scalar, ParsesDecimalsAndSpecialValues) {
  EXPECT_EQ(Scalar("0.1").to<double>(), 0.1);
  EXPECT_EQ(Scalar("-1e+3").to<double>(), -1000);
  EXPECT_EQ(Scalar("inf").to<float>(), INFINITY);
  EXPECT_EQ(Scalar("-inf").to<float>(), -INFINITY);
  EXPECT_TRUE(std::isnan(Scalar("nan").to<float>()));
  for (const char* text : {"", "two", "1.5f", "1,5", static_cast<const char*>(nullptr)}) {
    EXPECT_ERROR(kInvalidArgument, "is not a number", Scalar(text));
  }
}

TEST(Scalar, KnowsTheLimitsOfEachDataType) {
  const struct {
    DataType dtype;
    Scalar fits;
    Scalar does_not;
  } cases[] = {
      {DataType::UINT8, 255, 256},
      {DataType::UINT8, -0.9, -1},
      {DataType::INT8, -128.9, -129.0},
      {DataType::INT32, true, NAN},
      {DataType::INT64, uint64_t{INT64_MAX}, uint64_t{INT64_MAX} + 1},
      {DataType::INT64, -0x1p63, 0x1p63},
      {DataType::UINT64, 0x1p63, INFINITY},
      {DataType::FLOAT32, complex64(1, 0), complex64(1, 1)},
  };
  for (const auto& [dtype, fits, does_not] : cases) {
    EXPECT_TRUE(fits.FitsIn(dtype)) << fits << " in " << dtype;
    EXPECT_FALSE(does_not.FitsIn(dtype)) << does_not << " in " << dtype;
  }
}

TEST(Scalar, PrintsTheShortestText) {
  const std::pair<Scalar, const char*> cases[] = {
      {true, "true"},         {int8_t{65}, "65"},       {kNoDouble, "9007199254740993"},
      {0.1F, "0.1"},          {float16(0.1), "0.1"},    {float16(65504), "65504"},
      {bfloat16(NAN), "nan"}, {bfloat16(3.14), "3.14"}, {complex64(1, -2), "(1-2j)"}};
  for (const auto& [scalar, text] : cases) EXPECT_EQ(ToString(scalar), text);
}

TEST(Scalar, ReadsATensorOfOneElement) {
  const Scalar scalar = slice(to_tensor<double>({1, 2.5}, {2, 1}), {0}, {1}, {2});
  EXPECT_EQ(scalar.dtype(), DataType::FLOAT64);
  EXPECT_EQ(scalar.to<double>(), 2.5);
  EXPECT_ERROR(kInvalidArgument, "one element, but has shape [2]", Scalar(to_tensor({1, 2})));
  EXPECT_ERROR(kInvalidArgument, "undefined Tensor", Scalar(Tensor()));
}

TEST(Scalar, LoadsAnyNonZeroBoolByteAsTrue) {
  const uint8_t byte = 2;
  EXPECT_EQ(LoadScalar(&byte, DataType::BOOL).to<int>(), 1);
}

}  // namespace
}  // namespace pten

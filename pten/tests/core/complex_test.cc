#include "pten/core/complex.h"

#include <gtest/gtest.h>

#include <bit>
#include <complex>

namespace pten {
namespace {

std::complex<double> Standard(complex128 value) {
  return std::bit_cast<std::complex<double>>(value);
}

TEST(Complex, HasTheLayoutAndArithmeticOfTheStandardOne) {
  // Chosen so that every quotient is exact.
  const complex128 values[] = {{4, 0}, {0, -2}, {1, 1}, {-2, 2}, {0.5, -0.5}};
  for (const complex128 a : {complex128(3, -7), complex128(0, 5), complex128(-1.5)}) {
    EXPECT_EQ(Standard(-a), std::complex(-a.real, -a.imag));
    for (const complex128 b : values) {
      SCOPED_TRACE(testing::Message() << a << " and " << b);
      EXPECT_EQ(Standard(a + b), Standard(a) + Standard(b));
      EXPECT_EQ(Standard(a - b), Standard(a) - Standard(b));
      EXPECT_EQ(Standard(a * b), Standard(a) * Standard(b));
      EXPECT_EQ(Standard(a / b), Standard(a) / Standard(b));
    }
  }
}

TEST(Complex, DividesWhereTheSquaredModulusOverflows) {
  EXPECT_EQ(complex64(0x1p100F, 0x3p100F) / complex64(0x1p100F, 0x1p100F), complex64(2, 1));
}

TEST(Complex, AssignsInPlace) {
  complex64 value(1, 2);
  EXPECT_EQ(value += 1, complex64(2, 2));
  EXPECT_EQ(value *= value, complex64(0, 8));
  EXPECT_EQ(value -= 4, complex64(-4, 8));
  EXPECT_EQ(value /= 2, complex64(-2, 4));
  EXPECT_NE(value, complex64(-2, -4));
}

}  // namespace
}  // namespace pten

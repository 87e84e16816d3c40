#include "pten/core/float16.h"

#include <gtest/gtest.h>

#include <bit>
#include <cfloat>
#include <cmath>

namespace pten {
namespace {

constexpr unsigned kSign = 0x8000;

// A 16-bit format as IEEE 754 defines it, beside the conversions under test.
struct Format {
  const char* name;
  int mantissa_bits;
  int bias;
  unsigned (*encode)(float);
  float (*decode)(unsigned);

  unsigned infinity() const { return static_cast<unsigned>(2 * bias + 1) << mantissa_bits; }

  // For infinity, this is the power of two that the format would have held next.
  double ValueOf(unsigned magnitude) const {
    const auto exponent = static_cast<int>(magnitude >> mantissa_bits);
    const double fraction = std::ldexp(magnitude % (1U << mantissa_bits), -mantissa_bits);
    return exponent == 0 ? std::ldexp(fraction, 1 - bias)
                         : std::ldexp(1 + fraction, exponent - bias);
  }
};

template <class T>
constexpr Format Describe(const char* name, int mantissa_bits, int bias) {
  return {name, mantissa_bits, bias, [](float value) -> unsigned { return T(value).x; },
          [](unsigned bits) -> float { return T::FromBits(bits); }};
}

constexpr Format kFormats[] = {Describe<float16>("float16", 10, 15),
                               Describe<bfloat16>("bfloat16", 7, 127)};

TEST(Half, DecodesEveryBitPattern) {
  for (const Format& format : kFormats) {
    SCOPED_TRACE(format.name);
    for (unsigned bits = 0; bits <= 0xffff; ++bits) {
      const unsigned magnitude = bits & ~kSign;
      const float value = format.decode(bits);
      ASSERT_EQ(std::signbit(value), bits >= kSign) << bits;
      ASSERT_EQ(std::isnan(value), magnitude > format.infinity()) << bits;
      ASSERT_EQ(std::isinf(value), magnitude == format.infinity()) << bits;
      if (magnitude >= format.infinity()) continue;
      ASSERT_EQ(std::abs(value), format.ValueOf(magnitude)) << bits;
    }
  }
}

TEST(Half, RoundsToNearestAndTiesToEvenBetweenAllNeighbours) {
  for (const Format& format : kFormats) {
    SCOPED_TRACE(format.name);
    for (unsigned low = 0; low < format.infinity(); ++low) {
      const auto tie = static_cast<float>((format.ValueOf(low) + format.ValueOf(low + 1)) / 2);
      const std::pair<float, unsigned> cases[] = {{format.ValueOf(low), low},
                                                  {std::nextafter(tie, 0.0F), low},
                                                  {tie, low + low % 2},
                                                  {std::nextafter(tie, INFINITY), low + 1}};
      for (const auto& [value, expected] : cases) {
        ASSERT_EQ(format.encode(value), expected) << value;
        ASSERT_EQ(format.encode(-value), expected | kSign) << value;
      }
    }
  }
}

TEST(Half, OverflowsToInfinityAndUnderflowsToZero) {
  for (const Format& format : kFormats) {
    SCOPED_TRACE(format.name);
    EXPECT_EQ(format.encode(FLT_MAX), format.infinity());
    EXPECT_EQ(format.encode(-INFINITY), format.infinity() | kSign);
    EXPECT_EQ(format.encode(-FLT_TRUE_MIN), kSign);
  }
}

TEST(Half, KeepsANaNWhateverItsPayload) {
  for (const Format& format : kFormats) {
    for (const uint32_t nan : {0x7f800001U, 0x7f801000U, 0x7fc00000U, 0x7fffffffU, 0xffffffffU}) {
      const unsigned bits = format.encode(std::bit_cast<float>(nan));
      EXPECT_GT(bits & ~kSign, format.infinity()) << format.name << ' ' << nan;
      EXPECT_EQ(bits >> 15, nan >> 31) << format.name << ' ' << nan;
    }
  }
}

TEST(Half, RoundsTheResultOfEachOperation) {
  EXPECT_EQ(float16(2048) + float16(1), 2048);
  EXPECT_EQ(float16(2048) + float16(3), 2052);
  EXPECT_EQ(bfloat16(512) - bfloat16(1), 512);
  EXPECT_EQ(float16(300) * float16(300), INFINITY);
  EXPECT_EQ(float16(1) / float16(3), 1365.0F / 4096);
  EXPECT_EQ(-bfloat16(1.5), -1.5);
  EXPECT_EQ(float16(2048) + 1.0F, 2049) << "mixed arithmetic is float's";
}

TEST(Half, ComparesByValue) {
  EXPECT_EQ(float16(-0.0F), float16(0));
  EXPECT_NE(float16(NAN), float16(NAN));
  EXPECT_LT(bfloat16(-2), bfloat16(-1));
}

TEST(Half, HasNumericLimits) {
  using Binary = std::numeric_limits<float16>;
  EXPECT_EQ(Binary::max(), 65504);
  EXPECT_EQ(Binary::lowest(), -65504);
  EXPECT_EQ(Binary::min(), 0x1p-14);
  EXPECT_EQ(Binary::denorm_min(), 0x1p-24);
  EXPECT_EQ(Binary::epsilon(), 0x1p-10);
  EXPECT_EQ(Binary::round_error(), 0.5);
  EXPECT_EQ(Binary::infinity(), INFINITY);
  EXPECT_TRUE(std::isnan(float{Binary::quiet_NaN()}));
  static_assert(Binary::digits10 == 3 && Binary::max_digits10 == 5);
  static_assert(Binary::min_exponent == -13 && Binary::max_exponent10 == 4);

  using Brain = std::numeric_limits<bfloat16>;
  EXPECT_EQ(Brain::max(), 0x1.fep127);
  EXPECT_EQ(Brain::min(), FLT_MIN);
  EXPECT_EQ(Brain::epsilon(), 0x1p-7);
  static_assert(Brain::min_exponent10 == FLT_MIN_10_EXP && Brain::max_exponent10 == FLT_MAX_10_EXP);
}

}  // namespace
}  // namespace pten

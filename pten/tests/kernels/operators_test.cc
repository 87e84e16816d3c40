// Numbers as operands, C++'s operators, and the forms that work in place.
#include <cstdint>

#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

TEST(Numbers, TakeTheTensorsDtypeUnlessOfAHigherKind) {
  EXPECT_EQ((Full({1}, 1, FLOAT16) * 0.5).dtype(), FLOAT16);
  EXPECT_EQ((Full({}, 1, UINT8) + int64_t{2}).dtype(), UINT8);
  EXPECT_EQ((2.5 * Full({1}, 1, INT64)).dtype(), FLOAT32);
  EXPECT_EQ((Full({1}, 1, BOOL) + 1).dtype(), INT64);
  EXPECT_EQ((Full({1}, 1, FLOAT64) + complex64(1)).dtype(), COMPLEX128);
  EXPECT_TRUE(Holds(maximum(ToTensor({1, 3}), 2.5), FromValues(FLOAT32, {2.5, 3})));
  EXPECT_TRUE(Holds(ToTensor<int64_t>({0}) + (INT64_MAX - 1), {1}, {INT64_MAX - 1}));
  EXPECT_TRUE(Holds(ToTensor<int16_t>({16384}) / 32768, FromValues(FLOAT32, {0.5})));
  EXPECT_ERROR(kInvalidArgument, "add: the number 256 does not fit in uint8",
               Full({1}, 1, UINT8) + 256);
  EXPECT_ERROR(kInvalidArgument, "pow: y is an undefined Tensor", pow(2, Tensor()));
}

TEST(Numbers, AreEitherChoiceOfWhere) {
  const Tensor mask = ToTensor({true, false});
  EXPECT_TRUE(Holds(where(mask, ToTensor({1, 2}), 0.5), FromValues(FLOAT32, {1, 0.5})));
  EXPECT_TRUE(Holds(where(mask, 0, ToTensor({1, 2})), FromValues(INT32, {0, 2})));
  EXPECT_TRUE(Holds(where(mask, 1, 0), FromValues(INT64, {1, 0})));
}

TEST(Operators, TakeNumbersOnEitherSide) {
  const Tensor x = ToTensor({-4, 2, 8});
  EXPECT_TRUE(Holds(1 - -x * 2 + x, {3}, {-11, 7, 25}));
  EXPECT_TRUE(Holds(8 / x + x / 8, {3}, {-2.5, 4.25, 2}));
  EXPECT_TRUE(Holds(x % 3 + 3 % x, {3}, {1, 3, 5}));
  EXPECT_TRUE(Holds(x < 2, {3}, {1, 0, 0}));
  EXPECT_TRUE(Holds(x <= 2, {3}, {1, 1, 0}));
  EXPECT_TRUE(Holds(2 > x, {3}, {1, 0, 0}));
  EXPECT_TRUE(Holds(x >= Scalar(2), {3}, {0, 1, 1}));
  EXPECT_TRUE(Holds(2 == x, {3}, {0, 1, 0}));
  EXPECT_TRUE(Holds(x != abs(x), {3}, {1, 0, 0}));
}

TEST(Operators, AreLogicalOnlyOnBools) {
  const Tensor x = ToTensor({true, true, false, false});
  const Tensor y = ToTensor({true, false, true, false});
  EXPECT_TRUE(Holds(x & y, {4}, {1, 0, 0, 0}));
  EXPECT_TRUE(Holds(x | ~y, {4}, {1, 1, 0, 1}));
  EXPECT_TRUE(Holds(true ^ x ^ y, {4}, {1, 0, 0, 1}));
  EXPECT_TRUE(Holds(!ToTensor({0, 2}), {2}, {1, 0}));
  EXPECT_ERROR(kInvalidArgument, "operator&: operands must be bool, but one is int32",
               x & ToTensor({2}));
  EXPECT_ERROR(kInvalidArgument, "operator|", x | 1);
  EXPECT_ERROR(kInvalidArgument, "operator~", ~ToTensor({2}));
}

TEST(Operators, AssignToTheElements) {
  Tensor x = ToTensor<float>({1, 2, 3});
  const Tensor alias = x;
  ((x += 1) *= x) -= 2;
  x.slice(1, 3) /= 2;
  x %= 4;
  EXPECT_TRUE(Holds(alias, {3}, {2, 3.5, 3}));

  Tensor mask = x > 3;
  ((mask |= x < 3) &= x > 2) ^= true;
  EXPECT_TRUE(Holds(mask, {3}, {1, 0, 1}));

  Tensor integers = ToTensor({4});
  EXPECT_ERROR(kInvalidArgument, "out must be float32", integers /= 2);
  EXPECT_TRUE(Holds(integers, {1}, {4}));
}

TEST(InPlace, GivesWhatTheOperatorDoes) {
  using Pair = std::pair<Tensor (*)(Tensor), Tensor (*)(const Tensor&, Tensor*)>;
  const Pair pairs[] = {{neg_, neg},        {abs_, abs},     {sign_, sign}, {relu_, relu},
                        {conj_, conj},      {floor_, floor}, {ceil_, ceil}, {square_, square},
                        {sqrt_, sqrt},      {rsqrt_, rsqrt}, {exp_, exp},   {log_, log},
                        {log2_, log2},      {sin_, sin},     {cos_, cos},   {tanh_, tanh},
                        {sigmoid_, sigmoid}};
  for (const auto& [in_place, plain] : pairs) {
    const Tensor x = ToTensor<float>({-1.5, 2.5});
    const Array expected = Read(plain(x, nullptr));
    EXPECT_EQ(in_place(x).impl(), x.impl());
    EXPECT_TRUE(Holds(x, expected, Match::kAnyNaN));
  }
}

TEST(InPlace, TakesArgumentsAndViews) {
  const Tensor x = ToTensor<float>({-3, 1.25, 9});
  clip_(x.slice(1, 3), {}, 5);
  EXPECT_TRUE(Holds(x, {3}, {-3, 1.25, 5}));
  floor_divide_(minimum_(maximum_(pow_(round_(scale_(x, 2, 1)), 2), 20), 100), Full({3}, 3));
  EXPECT_TRUE(Holds(x, {3}, {8, 6, 33}));
  EXPECT_TRUE(Holds(logical_not_(x > 7), {3}, {0, 1, 0}));
}

}  // namespace
}  // namespace pten::test

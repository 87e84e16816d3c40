// The harness must notice each way of being wrong, and its arithmetic must be right.
#include <cstring>

#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;
using testing::HasSubstr;

// What the harness says about a copy that `spoil` then tampers with.
std::string VerdictOn(const std::function<void(const Tensor& x, const Tensor& y)>& spoil) {
  const OpUnderTest op = {.call =
                              [&](const Tensors& in, Tensor* out) {
                                Tensor y = assign(in[0], out);
                                spoil(in[0], y);
                                return y;
                              },
                          .reference = [](const Arrays& in) { return in[0]; }};
  return MatchesReference(op, {Arange(INT32, {3, 5})}).message();
}

TEST(Harness, NamesTheRunThatFails) {
  const SimdTarget best = simd_targets().back();
  const std::string verdict = VerdictOn([&](const Tensor&, const Tensor& y) {
    const CPUContext& context = CPUContext::Current();
    if (context.num_threads() == 8 && context.simd_target() == best) y.data<int32_t>()[7] = 0;
  });
  EXPECT_THAT(verdict,
              HasSubstr("element [1, 2] of int32[3, 5] is 0 (0x00000000), but should be 7"));
  EXPECT_THAT(verdict, HasSubstr("contiguous (strides [5, 1])"));
  EXPECT_THAT(verdict, HasSubstr("on " + std::string(ToString(best)) + ", with 8 threads"));
}

TEST(Harness, AllowsRoundingAndNoMore) {
  const auto is_close = [](DataType dtype, Real actual, Real expected) {
    return Holds(TensorOf(FromValues(dtype, {100, actual})), FromValues(dtype, {100, expected}),
                 Match::kClose);
  };
  EXPECT_TRUE(is_close(FLOAT32, 1.0009, 1));
  EXPECT_FALSE(is_close(FLOAT32, 1.0011, 1));
  EXPECT_FALSE(is_close(FLOAT64, 1 + 2e-10L, 1));
  EXPECT_TRUE(is_close(BFLOAT16, 1 + 0x1p-7, 1));
  EXPECT_FALSE(is_close(BFLOAT16, 1 + 0x1p-6, 1));
  EXPECT_FALSE(is_close(FLOAT32, kNaN, 1));
  EXPECT_FALSE(is_close(FLOAT32, 1e38, kInfinity));
  EXPECT_FALSE(is_close(INT64, 1e9 + 1, 1e9));
}

TEST(Harness, NoticesRoundingThatDependsOnThreads) {
  const auto call = [](const Tensors& in, Tensor* out) {
    return add(in[0], full({}, 1e-6 * CPUContext::Current().num_threads()), out);
  };
  const OpUnderTest op = {
      .call = call, .reference = [](const Arrays& in) { return in[0]; }, .match = Match::kClose};
  EXPECT_THAT(MatchesReference(op, {Arange(FLOAT32, {3})}).message(),
              HasSubstr("as in an earlier run"));
}

TEST(Harness, NoticesStridesThatAreIgnored) {
  EXPECT_THAT(VerdictOn([](const Tensor& x, const Tensor& y) {
                if (x.strides()[1] > 0)
                  y.strided_data<int32_t>()[y.strides()[1]] = x.strided_data<int32_t>()[1];
              }),
              HasSubstr("column-major"));
}

TEST(Harness, NoticesStrayWrites) {
  EXPECT_THAT(VerdictOn([](const Tensor& x, const Tensor&) { x.data<int32_t>()[0] = 1; }),
              HasSubstr("an input was written"));
  EXPECT_THAT(VerdictOn([](const Tensor&, const Tensor& y) { y.data<int32_t>()[15] = 1; }),
              HasSubstr("around an allocation"));
  EXPECT_THAT(VerdictOn([](const Tensor&, const Tensor& y) {
                if (y.strides()[1] == 2) y.strided_data<int32_t>()[1] = 1;
              }),
              HasSubstr("around the elements of out"));
}

TEST(Harness, TellsViewsFromCopies) {
  OpUnderTest op = {.call = [](const Tensors& in, Tensor*) { return assign(in[0]); },
                    .reference = [](const Arrays& in) { return in[0]; },
                    .result = Result::kView};
  EXPECT_THAT(MatchesReference(op, {Arange(INT32, {4})}).message(), HasSubstr("not a view"));
  op.call = [](const Tensors& in, Tensor*) { return in[0]; };
  op.result = Result::kComputed;
  EXPECT_THAT(MatchesReference(op, {Arange(INT32, {4})}).message(), HasSubstr("shares the memory"));
}

TEST(Harness, ComparesSignsOfZeroAndNaNs) {
  const Tensor zero = TensorOf(FromValues(FLOAT32, {0}));
  EXPECT_TRUE(Holds(zero, {1}, {0}));
  EXPECT_FALSE(Holds(zero, {1}, {-0.0}));
  EXPECT_FALSE(Holds(zero, {1}, {kNaN}));
  EXPECT_FALSE(Holds(zero, {}, {0}));
  const Tensor nan = TensorOf(FromValues(FLOAT32, {kNaN}));
  EXPECT_TRUE(Holds(nan, FromValues(FLOAT32, {-kNaN}), Match::kAnyNaN));
  EXPECT_FALSE(Holds(nan, FromValues(FLOAT32, {-kNaN}), Match::kBits));
}

TEST(Harness, KnowsTheBitsOfHalves) {
  const struct {
    DataType dtype;
    Real value;
    uint16_t bits;
  } cases[] = {
      {FLOAT16, 1, 0x3c00},       {FLOAT16, -2.5, 0xc100},      {FLOAT16, 65504, 0x7bff},
      {FLOAT16, 0x1p-24, 0x0001}, {FLOAT16, 0x1p-14, 0x0400},   {FLOAT16, kInfinity, 0x7c00},
      {BFLOAT16, 1, 0x3f80},      {BFLOAT16, 0x1p-133, 0x0001}, {BFLOAT16, -0.0, 0x8000}};
  for (const auto& [dtype, value, bits] : cases) {
    const Array x = FromValues(dtype, {value});
    EXPECT_EQ(std::memcmp(x.at(0), &bits, sizeof(bits)), 0) << x.Describe(0);
    EXPECT_EQ(x.get(0), value);
  }
}

TEST(HarnessDeathTest, GuardPagesFault) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto read = [](Guard guard, int64_t i) {
    const GuardedTensor x(Arange(UINT8, {5}), Form::kContiguous, guard);
    return static_cast<const volatile uint8_t*>(x.tensor().data<uint8_t>())[i];
  };
  EXPECT_DEATH(read(Guard::kAfter, 5), "");
  EXPECT_DEATH(read(Guard::kBefore, -1), "");
}

}  // namespace
}  // namespace pten::test

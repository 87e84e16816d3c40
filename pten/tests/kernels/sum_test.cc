#include <algorithm>
#include <optional>
#include <random>
#include <utility>

#include "pten/tests/support/harness.h"
#include "pten/tests/support/scratch_limit.h"

namespace pten::test {
namespace {

using enum DataType;
using enum Form;

struct Case {
  DDim shape;
  IntArray axis;
  bool keepdim = false;
};

// In long double.
Array Reference(const Array& x, const Case& c, DataType dtype) {
  const int rank = x.shape.size();
  DDim collapsed = x.shape;
  DDim shape;
  for (int a = 0; a < rank; ++a) {
    const auto is_this = [&](int64_t axis) { return axis == a || axis == a - rank; };
    const bool is_reduced = c.axis.empty() || std::ranges::any_of(c.axis, is_this);
    if (is_reduced) collapsed[a] = 1;
    if (!is_reduced || c.keepdim) shape.push_back(collapsed[a]);
  }
  Array out(dtype, shape);
  std::vector<Number> totals(static_cast<size_t>(out.size()));
  for (int64_t i = 0; i < x.size(); ++i) {
    DDim index = Unravel(i, x.shape);
    for (int a = 0; a < rank; ++a) index[a] %= collapsed[a];
    totals[static_cast<size_t>(Ravel(index, collapsed))] += x.get(i);
  }
  for (int64_t i = 0; i < out.size(); ++i) out.set(i, totals[static_cast<size_t>(i)]);
  return out;
}

// Their sums are exact in any order, so one term too few or too many shows.
Array SmallIntegers(DataType dtype, const DDim& shape) {
  Array x(dtype, shape);
  std::minstd_rand random;
  const auto next = [&] { return static_cast<Real>(random() % 15) - (IsInteger(dtype) ? 0 : 7); };
  for (int64_t i = 0; i < x.size(); ++i) x.set(i, Number{next(), next()});
  return x;
}

void Check(const Case& c, const Array& x, const std::vector<Form>& forms = AllForms(),
           Match match = Match::kAnyNaN, std::optional<DataType> dtype = std::nullopt) {
  const DataType result = dtype.value_or(x.dtype == BOOL || x.dtype == INT32 ? INT64 : x.dtype);
  const OpUnderTest op = {
      .call = [&](const Tensors& in,
                  Tensor* out) { return sum(in[0], c.axis, dtype, c.keepdim, out); },
      .reference = [&](const Arrays& in) { return Reference(AsType(in[0], result), c, result); },
      .match = match};
  EXPECT_TRUE(MatchesReference(op, {x}, forms)) << "over axes " << c.axis << " to " << result;
}

TEST(Sum, ReducesEverySetOfAxes) {
  for (const DDim& shape : {DDim{3, 4, 5, 2}, DDim{2, 35, 1, 9}}) {
    for (int set = 0; set < 16; ++set) {
      Case c = {shape, {}, set % 3 == 0};
      for (int a = 3; a >= 0; --a) {
        if ((set >> a & 1) != 0) c.axis.push_back(set % 2 == 0 ? a : a - 4);
      }
      Check(c, SmallIntegers(FLOAT32, shape));
    }
  }
  const Case alternating = {{2, 3, 2, 2, 3, 2, 2, 3, 2}, {0, 2, 4, 6, 8}};
  Check(alternating, SmallIntegers(FLOAT32, alternating.shape));
}

TEST(Sum, TakesEveryDtypeInEachDirection) {
  const Case cases[] = {
      {{3, 301}, {1}}, {{41, 70}, {0}}, {{70, 3}, {0}}, {{70, 3}, {1}}, {{20, 3, 3}, {1}}};
  for (const DataType dtype : kAllDtypes) {
    for (const Case& c : cases) {
      const bool is_exact = dtype == BOOL || (IsInteger(dtype) && SizeOf(dtype) < 8);
      Check(c, is_exact ? RandomValues(dtype, c.shape) : SmallIntegers(dtype, c.shape),
            {kContiguous, kMirrored, kBroadcastInner});
    }
  }
}

// Long rows, and columns that come in multiples of 16 bytes.
TEST(Sum, TakesTheCommonDtypesInPacks) {
  const std::pair<DataType, DataType> casts[] = {
      {FLOAT16, FLOAT16}, {BFLOAT16, BFLOAT16}, {BFLOAT16, FLOAT32}, {FLOAT32, FLOAT32},
      {FLOAT32, FLOAT64}, {FLOAT64, FLOAT64},   {BOOL, INT64},       {UINT8, INT64},
      {INT32, INT64},     {INT64, INT64}};
  const Case cases[] = {{{5, 301}, {1}}, {{21, 24}, {0}}, {{8, 3, 16}, {1}}};
  for (const auto& [from, to] : casts) {
    for (const Case& c : cases) {
      const bool is_exact = to == INT64 && from != INT64;
      Check(c, is_exact ? RandomValues(from, c.shape) : SmallIntegers(from, c.shape),
            {kContiguous, kOffset, kColumnMajor, kFlipped}, Match::kAnyNaN, to);
    }
  }
}

TEST(Sum, TakesColumnsWhoseBatchesAreNotAligned) {
  const Array x = SmallIntegers(FLOAT32, {3, 32});
  const Case c = {{3, 2, 16}, {1}};
  const Tensor padded = TensorOf(Concatenate({x, Array(FLOAT32, {3, 1})}, 1));
  const Tensor view = reshape(slice(padded, {1}, {0}, {32}), c.shape);
  ASSERT_EQ(view.strides(), DDim({33, 16, 1}));
  EXPECT_TRUE(Holds(sum(view, c.axis), Reference(Reshape(x, c.shape), c, FLOAT32)));
}

TEST(Sum, TakesRowsAndColumnsOfAnyLength) {
  for (const int64_t length : {1, 2, 3, 4, 5, 7, 8, 9, 16, 31, 32, 33, 63, 64, 65, 513, 2049}) {
    for (const int axis : {0, 1}) {
      const Case c = {{length > 100 ? 3 : 37, length}, {axis}};
      Check(c, SmallIntegers(FLOAT32, c.shape), {kContiguous, kCropped, kColumnMajor});
    }
  }
}

// These casts are made in registers, so each has loops of its own for every length.
TEST(Sum, WidensRowsAndColumnsOfAnyLength) {
  SKIP_UNLESS_CPU();
  for (const DataType dtype : {FLOAT16, BFLOAT16, BOOL, INT32}) {
    for (const int64_t length : {2, 3, 4, 7, 12, 16, 49, 64, 67, 128, 211}) {
      const DDim shape = {19, length};
      const Array x = IsHalf(dtype) ? SmallIntegers(dtype, shape) : RandomValues(dtype, shape);
      for (const int axis : {0, 1}) Check({shape, {axis}}, x, {kContiguous, kCropped, kStepped});
    }
  }
}

TEST(Sum, CountsAnyNonZeroByteAsTrue) {
  for (const int64_t length : {5, 21, 100}) {
    Array x(BOOL, {length, length});
    for (int64_t i = 0; i < x.size(); ++i) *x.at(i) = static_cast<std::byte>(i % 255 + 1);
    const Array counts = BroadcastTo(FromValues(INT64, {static_cast<Real>(length)}), {length});
    for (const int axis : {0, 1}) EXPECT_TRUE(Holds(sum(TensorOf(x), axis), counts));
  }
}

TEST(Sum, NeverGivesNegativeZero) {
  for (const int64_t length : {3, 5, 8, 16, 49, 300}) {
    const Tensor x = Full({length, length}, -0.0);
    for (const int axis : {0, 1}) EXPECT_TRUE(Holds(sum(x, axis), Array(FLOAT32, {length})));
  }
}

const Case kLargeCases[] = {
    {{200'003}, {}},        {{3, 50'001}, {1}},     {{50'001, 3}, {0}},
    {{50'001, 3}, {1}},     {{301, 517}, {0}},      {{35, 4100}, {0}},
    {{67, 45, 49}, {0, 2}}, {{9001, 3, 4}, {0, 2}}, {{3, 3001, 2, 2, 3}, {2, 4}}};

TEST(Sum, CountsEachTermOnceInLargeTensors) {
  for (const Case& c : kLargeCases) Check(c, SmallIntegers(FLOAT32, c.shape), {kContiguous});
  for (const Case& c : {Case{{2, 40'001}, {1}}, Case{{30'001, 3}, {0}}}) {
    Check(c, SmallIntegers(BFLOAT16, c.shape), {kContiguous, kStepped});
    Check(c, RandomValues(BOOL, c.shape), {kCropped});
  }
}

// One call, for a case that is too large to run in every way.
void CheckOnce(const Case& c, DataType dtype, Form form = kContiguous) {
  const Array x = SmallIntegers(dtype, c.shape);
  const Tensor sums = sum(TensorOf(x, form), c.axis);
  EXPECT_TRUE(Holds(sums, Reference(x, c, sums.dtype()))) << c.shape << " " << dtype;
}

TEST(Sum, CountsEachTermOnceInTheLastChunk) {
  // A last chunk that is whole, has one term, and starts and ends within one 16-byte pack.
  for (const int64_t length : {32'768, 32'769, 49'152, 49'154})
    CheckOnce({{2, length}, {1}}, FLOAT32, kOffset);
  CheckOnce({{131'075}, {}}, BOOL);
  CheckOnce({{1153, 136}, {0}}, FLOAT16);
  CheckOnce({{1025, 2, 36}, {0}}, INT32, kCropped);
  CheckOnce({{3, 2, 900, 2, 5}, {0, 2, 4}}, FLOAT32);
  CheckOnce({{150, 2, 3, 132}, {0, 2}}, FLOAT64);
  CheckOnce({{17'000, 65}, {0}}, FLOAT32);
  CheckOnce({{33'000, 33}, {0}}, UINT8);  // The partial totals need chunks of their own.
}

TEST(Sum, CountsEachTermOnceInLongLeaves) {
  SKIP_UNLESS_CPU();
  constexpr int64_t kLength = 5'000'011;
  for (const DataType dtype : {FLOAT32, BOOL}) {
    EXPECT_TRUE(Holds(sum(Full({kLength}, 1, dtype)), {}, {kLength}));
  }
}

TEST(Sum, NeedsLittleScratchSpace) {
  SKIP_UNLESS_CPU();
  const Tensor x = Full({3, 2000, 1000}, 1, BOOL);
  for (const IntArray& axis : {IntArray(), IntArray(0), IntArray(1), IntArray(2)}) {
    EXPECT_TRUE(ScratchIsWithinLimit({x}, [&] { return sum(x, axis); }));
  }
}

Array Normal(DataType dtype, const DDim& shape) {
  Array x(dtype, shape);
  std::mt19937 random;
  std::normal_distribution<double> normal(0.05);
  for (int64_t i = 0; i < x.size(); ++i) x.set(i, normal(random));
  return x;
}

TEST(Sum, RoundsAlikeForEveryThreadCount) {
  for (const Case& c : kLargeCases)
    Check(c, Normal(FLOAT32, c.shape), {kContiguous}, Match::kClose);
}

TEST(Sum, RoundsAlikeOnEveryRun) {
  const Tensor x = TensorOf(Normal(FLOAT32, {200'003}));
  const Array first = Read(sum(x));
  for (int run = 1; run < 100; ++run) ASSERT_TRUE(Holds(sum(x), first)) << "in run " << run;
}

TEST(Sum, RoundsAlikeAtEveryAddress) {
  const Case cases[] = {{{70'001}, {}}, {{3, 1000}, {1}}, {{300, 72}, {0}}, {{1100, 16}, {0}}};
  for (const DataType dtype : {FLOAT16, FLOAT32, FLOAT64}) {
    const DataType to = dtype == FLOAT16 ? FLOAT32 : dtype;  // Or the rounding would hide a change.
    for (const Case& c : cases) {
      const Array x = Normal(dtype, {product(c.shape)});
      const Array first = Read(sum(reshape(TensorOf(x), c.shape), c.axis, to));
      for (const int64_t shift : {1, 2, 7}) {
        const Tensor padded = TensorOf(Concatenate({Array(dtype, {shift}), x}, 0));
        const Tensor moved = reshape(padded.slice(shift, padded.numel()), c.shape);
        EXPECT_TRUE(Holds(sum(moved, c.axis, to), first)) << c.shape << " " << dtype;
      }
    }
  }
}

TEST(Sum, GivesEqualRowsEqualSums) {
  for (const int64_t length : {3, 4, 7, 12, 49, 777, 20'001}) {
    const Array rows = BroadcastTo(RandomValues(FLOAT32, {length}), {19, length});
    const Tensor sums = sum(TensorOf(rows), 1);
    EXPECT_TRUE(Holds(sums, BroadcastTo(Read(sums.slice(0, 1)), {19}))) << "of " << length;
  }
}

// A float32 running sum is 1% off here.
TEST(Sum, HasNoMoreErrorOnALongAxis) {
  const auto expect_near = [](const Tensor& sums, double expected, double tolerance) {
    for (const double value : sums.to_vector<double>()) EXPECT_NEAR(value / expected, 1, tolerance);
  };
  constexpr int64_t kLength = 1 << 20;
  for (const DataType dtype : {FLOAT32, FLOAT64}) {
    const double expected = dtype == FLOAT32 ? 104857.6015625 : 0.1 * kLength;
    const double tolerance = dtype == FLOAT32 ? 1e-6 : 1e-14;
    const Tensor tall = Full({kLength, 3}, 0.1, dtype);
    expect_near(sum(tall, 0), expected, tolerance);
    expect_near(sum(transpose(tall, {1, 0}), 1), expected, tolerance);
    expect_near(sum(contiguous(transpose(tall, {1, 0})), 1), expected, tolerance);
    expect_near(sum(tall), 3 * expected, tolerance);
    expect_near(sum(reshape(tall, {-1, 96}), 0), expected / 32, tolerance);
    expect_near(sum(reshape(tall, {-1, 3, 32}), {0, 2}), expected, tolerance);
  }
}

TEST(Sum, AddsHalvesInFloat32) {
  EXPECT_TRUE(Holds(sum(Full({5000, 2}, 1, FLOAT16), 0), {2}, {5000, 5000}));
  EXPECT_TRUE(Holds(sum(Full({4096}, 1, BFLOAT16)), {}, {4096}));
  EXPECT_TRUE(Holds(sum(TensorOf(FromValues(FLOAT16, {60000, 60000, -60000}))), {}, {60000}));
}

TEST(Sum, CastsEachTermFirst) {
  const Case c = {{3, 37}, {1}};
  for (const DataType from : kAllDtypes) {
    for (const DataType to : kAllDtypes) {
      Check(c, AsType(SmallIntegers(UINT8, c.shape), from), {kStepped}, Match::kAnyNaN, to);
    }
  }
  const Tensor x = ToTensor({0.75F, 0.75F, -1.5F});
  EXPECT_TRUE(Holds(sum(x, {}, INT32), {}, {-1}));
  EXPECT_TRUE(Holds(sum(x, {}, BOOL), {}, {1}));
  EXPECT_TRUE(Holds(sum(ToTensor({2049.F, -2048.F}), {}, FLOAT16), {}, {0}));
  EXPECT_TRUE(Holds(sum(ToTensor({0x1p24F, 1.F}), {}, FLOAT64), {}, {0x1p24 + 1}));
  EXPECT_EQ(sum(x, {}, UNDEFINED).dtype(), FLOAT32);
}

TEST(Sum, WidensOnlyBoolAndInt32) {
  EXPECT_TRUE(Holds(sum(Full({3}, 1 << 30, INT32)), Reshape(FromValues(INT64, {3LL << 30}), {})));
  EXPECT_TRUE(Holds(sum(Full({3}, 1 << 30, INT32), {}, INT32), {}, {-(1 << 30)}));
  EXPECT_TRUE(Holds(sum(Full({300}, 100, UINT8)), Reshape(FromValues(UINT8, {48}), {})));
  EXPECT_EQ(sum(ToTensor<int64_t>({INT64_MAX, 1})).item<int64_t>(), INT64_MIN);
}

TEST(Sum, PassesOnInfinityAndNaN) {
  const Array x = Reshape(
      FromValues(FLOAT32, {kInfinity, 1, kInfinity, -kInfinity, kNaN, 1, -0.0, -0.0}), {4, 2});
  EXPECT_TRUE(Holds(sum(TensorOf(x), 1), {4}, {kInfinity, kNaN, kNaN, 0.0}));
}

TEST(Sum, GivesZerosOfTheRightDtypeForNoTerms) {
  for (const Case& c : {Case{{0, 3}, {0}}, Case{{0, 3}, {1}}, Case{{2, 0}, {}, true}}) {
    for (const DataType dtype : {INT32, FLOAT16, FLOAT64, COMPLEX64}) {
      Check(c, Array(FLOAT32, c.shape), {kContiguous, kStepped}, Match::kBits, dtype);
    }
  }
  EXPECT_TRUE(Holds(sum(Empty({0, 3}), 0), {3}, {0, 0, 0}));
}

TEST(Sum, LeavesANumberAsItIs) {
  for (const IntArray& axis : {IntArray(), IntArray(0), IntArray(-1)}) {
    EXPECT_TRUE(Holds(sum(Full({}, 2.5), axis), {}, {2.5}));
    EXPECT_TRUE(Holds(sum(Full({}, 2.5), axis, std::nullopt, true), {}, {2.5}));
  }
}

TEST(Sum, DoesNotWalkBroadcastAxes) {
  const Tensor row = ToTensor<int64_t>({6, 7, 8});
  const auto repeated = [&](int64_t count) { return expand(row, {count, 3}); };
  EXPECT_TRUE(Holds(sum(repeated(5), 0), {3}, {30, 35, 40}));
  constexpr int64_t kHuge = 1'000'000'000'000'003;
  EXPECT_EQ(sum(repeated(kHuge)).item<int64_t>(), 21 * kHuge);
  EXPECT_ERROR(kResourceExhausted, "sum: ", sum(repeated(kHuge), 1));
  EXPECT_TRUE(Holds(sum(expand(Full({40'000}, 1), {11, 40'000})), {}, {440'000}));
  EXPECT_TRUE(Holds(sum(expand(Full({100}, 1), {11, 100})), {}, {1100}));
}

TEST(Sum, TakesAxesFromTensors) {
  for (const IntArray& axis : SpellingsOf({2, -3})) {
    EXPECT_TRUE(Holds(sum(TensorOf(Arange(FLOAT32, {2, 2, 2})), axis), {2}, {10, 18}));
  }
}

TEST(Sum, RefusesBadArguments) {
  const Tensor x = Full({2, 3}, 1);
  EXPECT_ERROR(kOutOfRange, "sum: axis 2 is out of range for a tensor of rank 2", sum(x, 2));
  EXPECT_ERROR(kOutOfRange, "sum: axis -3 is out of range", sum(x, {0, -3}));
  EXPECT_ERROR(kOutOfRange, "sum: axis 4294967296 is out of range", sum(x, int64_t{1} << 32));
  EXPECT_ERROR(kOutOfRange, "axis 1 is out of range for a tensor of rank 0", sum(Full({}, 1), 1));
  EXPECT_ERROR(kInvalidArgument, "sum: axis [1, -1] names axis 1 twice", sum(x, {1, -1}));
  EXPECT_ERROR(kInvalidArgument, "dtype", sum(x, {}, static_cast<DataType>(99)));
  EXPECT_ERROR(kResourceExhausted, "sum: ", sum(Empty({0, int64_t{1} << 60}), 0));
}

TEST(Sum, InfersShapesWithUnknownSizesAndAxes) {
  const auto infer = [](const IntArray& axis, bool keepdim) {
    const Attributes attributes = {{"dim", axis}, {"keep_dim", keepdim}};
    return infer_op("reduce_sum", {{"X", MetaTensor(INT32, {-1, 1, 5})}}, attributes)["Out"];
  };
  EXPECT_EQ(infer({2}, false).DebugString(), "int64[-1, 1]");
  EXPECT_EQ(infer({0}, true).dims(), DDim({1, 1, 5}));
  EXPECT_EQ(infer(WithUnknown<int64_t>({0}, 0), false).dims(), DDim({-1, -1}));
  EXPECT_EQ(infer(WithUnknown<int64_t>({0, 0}, 1), false).dims(), DDim({-1}));
  EXPECT_EQ(infer(WithUnknown<int64_t>({0, 0}, 1), true).dims(), DDim({1, 1, -1}));
  EXPECT_EQ(infer(WithUnknown<int64_t>({0, 0, 1}, 1), true).dims(), DDim({1, 1, 1}));
  EXPECT_ERROR(kInvalidArgument, "names more axes",
               infer(WithUnknown<int64_t>({0, 0, 1, 2}, 0), false));
}

TEST(Sum, IsReduceSumInPaddlesPrograms) {
  const auto run = [](const Attributes& attributes) {
    return run_op("reduce_sum", {{"X", TensorOf(Arange(FLOAT32, {2, 3}))}}, attributes)["Out"];
  };
  EXPECT_TRUE(Holds(run({}), {3}, {3, 5, 7}));
  EXPECT_TRUE(Holds(run({{"dim", {-1}}, {"keep_dim", true}}), {2, 1}, {3, 12}));
  EXPECT_TRUE(Holds(run({{"dim", {1}}, {"reduce_all", true}}), {}, {15}));
  EXPECT_TRUE(Holds(run({{"dim", IntArray()}}), {}, {15}));
  EXPECT_EQ(run({{"in_dtype", -1}, {"out_dtype", -1}}).dtype(), FLOAT32);
  EXPECT_EQ(run({{"in_dtype", 5}, {"out_dtype", 6}}).dtype(), FLOAT64);
}

}  // namespace
}  // namespace pten::test

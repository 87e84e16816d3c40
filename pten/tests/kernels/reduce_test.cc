// mean, prod, max, min, all, any, and the operators that give indices. sum_test.cc tests how the
// engines cut up a reduction.
#include <cmath>
#include <optional>
#include <span>

#include "pten/infermeta/reduce.h"
#include "pten/tests/kernels/reduced_groups.h"
#include "pten/tests/support/scratch_limit.h"

namespace pten::test {
namespace {

using enum DataType;
using enum Form;
using Forms = std::vector<Form>;
using Numbers = std::vector<Number>;

// Long and short rows, wide and thin columns, and two axes that do not merge.
const AlongAxes kEachDirection[] = {{{3, 301}, {1}},
                                    {{70, 3}, {-1}, true},
                                    {{21, 72}, {0}},
                                    {{70, 3}, {0}, true},
                                    {{4, 5, 19}, {0, 2}}};

void CheckFold(const AlongAxes& c, const Array& x, DataType dtype,
               FunctionRef<Tensor(const Tensor&, Tensor*)> call,
               FunctionRef<Number(const Numbers&)> fold, const Forms& forms,
               Match match = Match::kAnyNaN) {
  const ReducedGroups groups(c);
  const auto reference = [&](const Arrays& in) {
    Array out(dtype, groups.shape);
    for (int64_t i = 0; const auto& members : groups.members) {
      Numbers terms;
      for (const int64_t member : members) terms.push_back(in[0].get(member));
      out.set(i++, fold(terms));
    }
    return out;
  };
  const OpUnderTest op = {.call = [&](const Tensors& in, Tensor* out) { return call(in[0], out); },
                          .reference = reference,
                          .match = match};
  EXPECT_TRUE(MatchesReference(op, {x}, forms)) << "over axes " << c.axis;
}

void CheckMean(const AlongAxes& c, const Array& x, const Forms& forms = {kContiguous},
               std::optional<DataType> dtype = std::nullopt) {
  const DataType result = dtype.value_or(x.dtype);
  CheckFold(
      c, x, result,
      [&](const Tensor& in, Tensor* out) { return mean(in, c.axis, c.keepdim, dtype, out); },
      [&](const Numbers& terms) {
        Number total = 0;
        for (const Number& term : terms) total += term;
        total /= static_cast<Real>(terms.size());
        return IsInteger(result) ? std::trunc(total.real()) : total;
      },
      forms, Match::kClose);
}

TEST(Mean, TakesEachDtypeInEachDirection) {
  for (const DataType dtype : {INT32, FLOAT16, BFLOAT16, FLOAT32, FLOAT64, COMPLEX64, COMPLEX128}) {
    for (const AlongAxes& c : kEachDirection) CheckMean(c, RandomValues(dtype, c.shape));
  }
  CheckMean({{9, 5, 3}, {0, 1}}, RandomValues(UINT8, {9, 5, 3}), AllForms(), FLOAT32);
  CheckMean({{9, 5}, {1}}, RandomValues(BOOL, {9, 5}), {kContiguous}, FLOAT64);
  CheckMean({{9, 5}, {1}}, Arange(INT64, {9, 5}), {kContiguous, kBroadcastInner});
}

TEST(Mean, DividesOnceAndBeforeItRounds) {
  CheckMean({{40'001}, {}}, BroadcastTo(FromValues(FLOAT16, {60'000}), {40'001}));
  CheckMean({{9001, 3}, {0}}, BroadcastTo(FromValues(FLOAT32, {0.1F}), {9001, 3}));
}

TEST(Mean, OfNothingIsNaNAndOfOneIntegerIsExact) {
  EXPECT_TRUE(Holds(mean(Empty({0, 2}), 0), FromValues(FLOAT32, {kNaN, kNaN}), Match::kAnyNaN));
  EXPECT_TRUE(Holds(mean(Empty({0, 2}, INT32), 0), {2}, {0, 0}));
  EXPECT_EQ(mean(Empty({0, 2}, INT32), 1).dims(), DDim({0}));
  EXPECT_EQ(mean(Full({1}, INT64_MAX - 1, INT64)).item<int64_t>(), INT64_MAX - 1);
}

TEST(Prod, TakesEachDtypeInEachDirection) {
  for (const DataType dtype : kAllDtypes) {
    // Mostly units, so that every partial product is exact.
    Numbers factors(60, 1);
    if (dtype == INT8 || dtype == INT32 || dtype >= INT64) factors.resize(80, -1);
    if (IsComplex(dtype)) factors.resize(90, Number(0, 1));
    factors.emplace_back(2);
    const bool widens = dtype < UINT32;
    for (const AlongAxes& c : kEachDirection) {
      CheckFold(
          c, DrawnFrom(FromValues(dtype, factors), c.shape), widens ? INT64 : dtype,
          [&](const Tensor& in, Tensor* out) { return prod(in, c.axis, c.keepdim, {}, out); },
          [](const Numbers& terms) {
            Number total = 1;
            for (const Number& term : terms) total *= term;
            return total;
          },
          {kContiguous}, Match::kClose);
      if (widens) break;
    }
  }
}

TEST(Prod, WrapsCastsAndRepeats) {
  EXPECT_TRUE(Holds(prod(ToTensor<int32_t>({65'536, 65'537, -1})), {}, {-65'536}));
  EXPECT_TRUE(Holds(prod(ToTensor<float>({2.5, 3.5}), {}, false, INT32), {}, {6}));
  EXPECT_TRUE(Holds(prod(expand(ToTensor<float>({2}), {21})), {}, {1 << 21}));
  EXPECT_TRUE(Holds(prod(Empty({0, 2}, BFLOAT16), 0), {2}, {1, 1}));
}

// Whether `a` comes before `b` in the search for the greatest, with `sign` 1, or the least.
bool Beats(Real a, Real b, int sign) {
  return !std::isnan(b) && (std::isnan(a) || sign * a > sign * b);
}

void CheckExtremes(const AlongAxes& c, const Array& x, const Forms& forms = {kContiguous}) {
  for (const int sign : {1, -1}) {
    CheckFold(
        c, x, x.dtype,
        [&](const Tensor& in, Tensor* out) {
          return (sign > 0 ? max : min)(in, c.axis, c.keepdim, out);
        },
        [&](const Numbers& terms) {
          Real best = terms[0].real();
          for (const Number& term : terms) {
            const bool has_better_sign = term == best && std::signbit(term.real()) == (sign < 0);
            if (Beats(term.real(), best, sign) || has_better_sign) best = term.real();
          }
          return best;
        },
        forms);
  }
}

TEST(MaxAndMin, TakeEachDtypeInEachDirection) {
  for (const DataType dtype : kAllDtypes) {
    if (IsComplex(dtype)) continue;
    for (const AlongAxes& c : kEachDirection) CheckExtremes(c, RandomValues(dtype, c.shape));
    CheckExtremes({{150, 2}, {1}}, DrawnFrom(SpecialValues(dtype), {150, 2}));
  }
  CheckExtremes({{3, 4, 5}, {1}}, RandomValues(FLOAT32, {3, 4, 5}), AllForms());
}

// One element of each line is odd, at another place in each.
Array OddOnes(DataType dtype, int64_t length, Real usual, Real odd) {
  Array x = BroadcastTo(FromValues(dtype, {usual}), {19, length});
  for (int64_t row = 0; row < 19; ++row) x.set(row * length + row * (length - 1) / 18, odd);
  return x;
}

TEST(MaxAndMin, FindOneNaNOrSignedZeroAnywhere) {
  for (const int64_t length : {3, 4, 7, 21, 211}) {
    const AlongAxes c = {{19, length}, {1}};
    CheckExtremes(c, OddOnes(FLOAT32, length, 1, kNaN), {kContiguous, kColumnMajor});
    CheckExtremes(c, OddOnes(FLOAT32, length, -0.0, 0));
    CheckExtremes(c, OddOnes(FLOAT16, length, 0, -0.0));
  }
}

TEST(MaxAndMin, JoinThePartsOfALongAxis) {
  for (const DataType dtype : {UINT16, BFLOAT16, FLOAT32}) {
    const AlongAxes c = {{TestsGpu() ? 35'001 : 150'001}, {}};
    CheckExtremes(c, RandomValues(dtype, c.shape));
  }
}

TEST(Reductions, FoldSmallBlocksDownTheirColumns) {
  SKIP_UNLESS_CPU();
  for (const DDim& shape : {DDim{3, 10, 17}, DDim{3, 7, 5}, DDim{2, 3, 67}}) {
    for (const DataType dtype : {UINT8, INT64, FLOAT32}) {
      CheckExtremes({shape, {1}}, RandomValues(dtype, shape), {kContiguous, kFlipped});
    }
    CheckMean({shape, {1}}, RandomValues(FLOAT16, shape));
  }
  CheckMean({{3, 4, 5, 17}, {0, 2}}, RandomValues(FLOAT32, {3, 4, 5, 17}));
}

void CheckAllAndAny(const AlongAxes& c, const Array& x, const Forms& forms = {kContiguous}) {
  for (const bool is_all : {true, false}) {
    CheckFold(
        c, x, BOOL,
        [&](const Tensor& in, Tensor* out) {
          return (is_all ? all : any)(in, c.axis, c.keepdim, out);
        },
        [&](const Numbers& terms) {
          const auto zeros = std::ranges::count(terms, Number(0));
          return zeros < (is_all ? 1 : std::ssize(terms)) ? 1 : 0;
        },
        forms);
  }
}

TEST(AllAndAny, AskWhetherElementsAreZero) {
  for (const DataType dtype : kAllDtypes) {
    CheckAllAndAny({{150, 2}, {1}}, DrawnFrom(SpecialValues(dtype), {150, 2}));
  }
  CheckAllAndAny({{64, 2, 8}, {1}}, RandomValues(BOOL, {64, 2, 8}), AllForms());
  CheckAllAndAny({{0, 3}, {0}}, Array(FLOAT32, {0, 3}));
  CheckAllAndAny({{0}, {}}, Array(BOOL, {0}));
}

TEST(AllAndAny, FindOneOddElementAnywhere) {
  for (const int64_t length : {21, 301, 5003}) {
    for (const Real usual : {0, 1}) {
      Array x = OddOnes(BOOL, length, usual, 1 - usual);
      x.set(9 * length + (length - 1) / 2, usual);
      CheckAllAndAny({x.shape, {1}}, x);
    }
  }
}

TEST(AllAndAny, StopOnlyWhenEveryResultIsCertain) {
  SKIP_UNLESS_CPU();
  constexpr int64_t kLength = 600'000;
  for (const bool usual : {false, true}) {
    const auto op = usual ? all : any;
    for (const int64_t place : {0, 511, 512, 2560, 10'752, 131'072, 400'000, 599'999}) {
      const Tensor x = Full({3, kLength}, usual, BOOL);
      for (const int64_t at : {place, 3 * kLength - 1 - place}) {
        Tensor odd = reshape(x, {-1}).slice(at, at + 1);
        assign(Full({1}, !usual, BOOL), &odd);
      }
      const std::vector<bool> expected = {!usual, usual, !usual};
      EXPECT_EQ(op(x, 1, false, nullptr).to_vector<bool>(), expected) << "at " << place;
      EXPECT_EQ(op(x, {}, false, nullptr).item<bool>(), !usual) << "at " << place;
      const Tensor columns = transpose(x, {1, 0}).contiguous();
      EXPECT_EQ(op(columns, 0, false, nullptr).to_vector<bool>(), expected) << "at " << place;
    }
  }
}

void CheckIndices(const AlongAxes& c, const Array& x, const Forms& forms = {kContiguous},
                  bool with_values = false) {
  for (const int sign : {1, -1}) {
    const auto first_best = [&](const Numbers& terms) {
      size_t best = 0;
      for (size_t i = 0; i < terms.size(); ++i) {
        if (Beats(terms[i].real(), terms[best].real(), sign)) best = i;
      }
      return best;
    };
    const DataType dtype = c.keepdim ? INT32 : INT64;
    CheckFold(
        c, x, dtype,
        [&](const Tensor& in, Tensor* out) {
          return (sign > 0 ? argmax : argmin)(in, c.axis, c.keepdim, dtype, out);
        },
        [&](const Numbers& terms) { return static_cast<Real>(first_best(terms)); }, forms);
    if (!with_values) continue;
    CheckFold(
        c, x, x.dtype,
        [&](const Tensor& in, Tensor* out) {
          return std::get<0>(
              (sign > 0 ? max_with_index : min_with_index)(in, c.axis, c.keepdim, out, nullptr));
        },
        [&](const Numbers& terms) { return terms[first_best(terms)]; }, forms);
  }
}

TEST(ArgmaxAndArgmin, TakeEachDtypeInEachDirection) {
  for (const DataType dtype : kAllDtypes) {
    if (IsComplex(dtype)) continue;
    for (const AlongAxes& c : std::span(kEachDirection).first(4)) {
      CheckIndices(c, RandomValues(dtype, c.shape));
    }
    for (const AlongAxes& c : {AlongAxes{{3, 70}, {0}}, AlongAxes{{2, 70}, {1}}}) {
      CheckIndices(c, DrawnFrom(SpecialValues(dtype), c.shape), {kContiguous}, dtype != BOOL);
    }
  }
}

TEST(ArgmaxAndArgmin, TakeAnyStrides) {
  const Array x = DrawnFrom(Arange(FLOAT32, {20}), {2, 17, 3, 5});
  for (const IntArray& axis : {IntArray(), IntArray(1), IntArray(-1)}) {
    CheckIndices({x.shape, axis}, x, AllForms());
  }
  CheckIndices({{}, {-1}, true}, Arange(INT32, {}), {kContiguous}, true);
  CheckIndices({{0, 3}, {1}}, Array(FLOAT32, {0, 3}), {kContiguous}, true);
}

TEST(ArgmaxAndArgmin, GiveTheFirstOfEqualsAndOfNaNs) {
  for (const int64_t length : {2, 9, 48, 80, 333}) {
    const AlongAxes c = {{19, length}, {1}};
    CheckIndices(c, OddOnes(FLOAT32, length, kInfinity, kNaN), {kContiguous, kColumnMajor});
    CheckIndices(c, OddOnes(FLOAT32, length, kNaN, 1));
    CheckIndices(c, OddOnes(FLOAT64, length, -kInfinity, kInfinity));
    CheckIndices(c, OddOnes(FLOAT32, length, -0.0, 0), {kContiguous}, true);
  }
}

TEST(ArgmaxAndArgmin, JoinTheSegmentsOfLongLines) {
  const int64_t scale = TestsGpu() ? 1 : 8;
  const AlongAxes cases[] = {
      {{scale * 17'001}, {}}, {{scale * 3001, 3}, {0}}, {{scale * 1101, 17}, {0}, true}};
  for (const AlongAxes& c : cases) {
    // Few enough values that the segments tie.
    CheckIndices(c, DrawnFrom(Arange(FLOAT32, {product(c.shape) / 50}), c.shape));
  }
}

TEST(ArgmaxAndArgmin, SearchTheChunkOfARowThatWins) {
  SKIP_UNLESS_CPU();
  for (const int64_t length : {64, 65, 257, 2048}) {
    for (const DataType dtype : {UINT8, INT16, FLOAT32}) {
      Array x = OddOnes(dtype, length, 7, 9);
      for (int64_t row = 0; row < 19; ++row) x.set((row + 1) * length - 1 - row, 9);  // A tie.
      CheckIndices({x.shape, {1}}, x);
    }
  }
  // Their sum is NaN, though no element is.
  CheckIndices({{5, 130}, {1}},
               DrawnFrom(FromValues(FLOAT32, {1, kInfinity, -kInfinity}), {5, 130}));
}

TEST(ArgmaxAndArgmin, SearchThePieceOfARowThatWins) {
  SKIP_UNLESS_CPU();
  CheckIndices({{19, 4500}, {1}}, OddOnes(BFLOAT16, 4500, 1, kNaN));
  CheckIndices({{19, 4500}, {1}}, OddOnes(UINT8, 4500, 7, 200), {kContiguous, kFlipped});
  CheckIndices({{3, 1100}, {0}}, RandomValues(INT64, {3, 1100}), {kContiguous, kColumnMajor}, true);
}

TEST(MaxWithIndex, GivesValuesAndIndices) {
  const Tensor x = ToTensor<float>({1, 5, 5, 4, 2, 2}, {2, 3});
  const auto [values, indices] = max_with_index(x, 1);
  EXPECT_TRUE(Holds(values, {2}, {5, 4}));
  EXPECT_TRUE(Holds(indices, FromValues(INT64, {1, 0})));
  Tensor places = Empty({1, 1}, INT64);
  EXPECT_TRUE(Holds(std::get<0>(min_with_index(x, {}, true, nullptr, &places)), {1, 1}, {1}));
  EXPECT_TRUE(Holds(places, {1, 1}, {0}));
}

TEST(Reductions, DoNotWalkABroadcastAxis) {
  const Tensor x = expand(ToTensor<float>({3, 7}), {int64_t{1} << 40, 2});
  EXPECT_TRUE(Holds(max(x), {}, {7}));
  EXPECT_TRUE(Holds(mean(x), {}, {5}));
  EXPECT_TRUE(Holds(argmax(x, 0), {2}, {0, 0}));
  EXPECT_ERROR(kResourceExhausted, "at most 2^32 elements", argmax(x));
  EXPECT_ERROR(kInvalidArgument, "dtype must be int64 to index 1099511627776 elements",
               argmin(x, 0, false, INT32));
}

TEST(Reductions, KeepToTheLimitOnScratch) {
  SKIP_UNLESS_CPU();
  const Tensor x = Full({1 << 18, 20}, 1, INT32);
  const Tensor column = reshape(x, {-1, 1});
  EXPECT_TRUE(ScratchIsWithinLimit({x}, [&] { return argmax(x, 0); }));
  EXPECT_TRUE(ScratchIsWithinLimit({x}, [&] { return mean(column, 1); }));
}

TEST(Reductions, RefuseBadArguments) {
  const Tensor x = Empty({2, 0});
  const Tensor bytes = Empty({2}, UINT8);
  EXPECT_ERROR(kInvalidArgument, "max: axis 1 of x must not be empty, but x has shape [2, 0]",
               max(x));
  EXPECT_ERROR(kInvalidArgument, "argmin: axis 1 of x must not be empty", argmin(x, -1));
  EXPECT_ERROR(kInvalidArgument, "axis must be one number or none, but is [0, 1]",
               max_with_index(x, {0, 1}));
  EXPECT_ERROR(kOutOfRange, "any: axis 2", any(x, 2));
  EXPECT_ERROR(kInvalidArgument, "dtype must be int32 or int64, but is uint8",
               argmax(bytes, 0, false, UINT8));
  EXPECT_ERROR(kInvalidArgument, "mean: dtype must be a float or complex for x of uint8",
               mean(bytes));
  EXPECT_ERROR(kInvalidArgument, "but is int32", mean(x, 0, false, INT32));
  EXPECT_ERROR(kInvalidArgument, "prod: dtype must be a float, complex, or a 32-",
               prod(x, 0, false, INT8));
  EXPECT_ERROR(kNotFound, "complex64", min(Empty({2}, COMPLEX64)));
}

TEST(Reductions, InferUnknownSizes) {
  const MetaTensor x(FLOAT32, {kUnknownDim, 5, kUnknownDim});
  MetaTensor values;
  MetaTensor indices;
  ExtremeWithIndexInferMeta(x, -1, false, &values, &indices);
  EXPECT_EQ(values.DebugString(), "float32[-1, 5]");
  EXPECT_EQ(indices.DebugString(), "int64[-1, 5]");
  ArgExtremeInferMeta(x, WithUnknown(IntArray(0), 0), false, INT32, &indices);
  EXPECT_EQ(indices.DebugString(), "int32[-1, -1]");
  CumsumInferMeta(x, {}, {}, false, false, &values);
  EXPECT_EQ(values.DebugString(), "float32[-1]");
}

}  // namespace
}  // namespace pten::test


#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>

#include "pten/tests/support/harness.h"
#include "pten/tests/support/scratch_limit.h"

namespace pten::test {
namespace {

using enum DataType;

const std::vector<Form> kPacked = {Form::kContiguous};

struct Sorted {
  Array values;
  Array indices;
};

bool IsBelow(Real a, Real b) { return a < b || (std::isnan(b) && !std::isnan(a)); }

Sorted Reference(const Array& x, int axis, bool descending, int64_t k) {
  DDim shape = x.shape;
  const int64_t length = std::exchange(shape[axis], k);
  const int64_t inner =
      std::accumulate(shape.begin() + axis + 1, shape.end(), int64_t{1}, std::multiplies());
  Sorted sorted = {Array(x.dtype, shape), Array(INT64, shape)};
  std::vector<std::pair<Real, int64_t>> line(static_cast<size_t>(length));
  for (int64_t number = 0; number * k < sorted.values.size(); ++number) {
    const auto at = [&](int64_t size, int64_t i) {
      return (number / inner * size + i) * inner + number % inner;
    };
    for (int64_t i = 0; i < length; ++i) line[i] = {x.get(at(length, i)).real(), i};
    std::ranges::sort(line, [&](const auto& a, const auto& b) {
      if (IsBelow(a.first, b.first)) return !descending;
      return IsBelow(b.first, a.first) ? descending : a.second < b.second;
    });
    for (int64_t i = 0; i < k; ++i) {
      std::memcpy(sorted.values.at(at(k, i)), x.at(at(length, line[i].second)), x.element_size());
      sorted.indices.set(at(k, i), static_cast<Real>(line[i].second));
    }
  }
  return sorted;
}

void CheckSort(const Array& x, int axis, bool descending,
               const std::vector<Form>& forms = kPacked) {
  const auto expected = [&](const Arrays& in) {
    return Reference(in[0], axis, descending, x.shape[axis]);
  };
  const OpUnderTest ops[] = {
      {[&](const Tensors& in, Tensor* out) { return argsort(in[0], axis, descending, false, out); },
       [&](const Arrays& in) { return expected(in).indices; }},
      {[&](const Tensors& in, Tensor* out) { return sort(in[0], axis, descending, false, out); },
       [&](const Arrays& in) { return expected(in).values; }}};
  for (const OpUnderTest& op : ops) {
    EXPECT_TRUE(MatchesReference(op, {x}, forms)) << "axis " << axis << ", down " << descending;
  }
}

void CheckTopk(const Array& x, int64_t k, int axis, const std::vector<Form>& forms = kPacked) {
  const bool largest = k % 2 == 1;
  const OpUnderTest op = {
      [&](const Tensors& in, Tensor* out) {
        return std::get<1>(topk(in[0], k, axis, largest, true, nullptr, out));
      },
      [&](const Arrays& in) { return Reference(in[0], axis, largest, k).indices; }};
  EXPECT_TRUE(MatchesReference(op, {x}, forms)) << "k " << k << ", axis " << axis;
  EXPECT_TRUE(Holds(std::get<0>(topk(TensorOf(x), k, axis, largest)),
                    Reference(x, axis, largest, k).values));
}

// One run of each operator, for a line that is too long for the harness's many.
void CheckOnce(const Array& x, int64_t k, int threads) {
  set_num_threads(threads);
  const Tensor tensor = TensorOf(x);
  const Sorted all = Reference(x, 0, false, x.size());
  EXPECT_TRUE(Holds(argsort(tensor), all.indices));
  EXPECT_TRUE(Holds(sort(tensor), all.values));
  EXPECT_TRUE(Holds(std::get<1>(topk(tensor, k, 0, false)),
                    Read(slice(TensorOf(all.indices), {0}, {0}, {k}))));
  set_num_threads(0);
}

Array Generated(DataType dtype, int64_t count, FunctionRef<int64_t(int64_t)> value) {
  Array x(dtype, {count});
  for (int64_t i = 0; i < count; ++i) x.set(i, static_cast<Real>(value(i)));
  return x;
}

TEST(Sort, GivesWorkedExamples) {
  const Tensor x = TensorOf(FromValues(FLOAT32, {kNaN, 1, kNaN, 0.0, -0.0, 1, -kInfinity}));
  EXPECT_TRUE(Holds(argsort(x), {7}, {6, 3, 4, 1, 5, 0, 2}));
  EXPECT_TRUE(Holds(argsort(x, -1, true), {7}, {0, 2, 1, 5, 3, 4, 6}));
  for (const IntArray& k : SpellingsOf({2})) {
    const auto [values, indices] = topk(ToTensor<int>({3, 7, 7, 9, 1, 1}, {2, 3}), k);
    EXPECT_TRUE(Holds(values, {2, 2}, {7, 7, 9, 1}));
    EXPECT_TRUE(Holds(indices, {2, 2}, {1, 2, 0, 1}));
  }
}

TEST(Sort, OrdersSpecialValuesAndAnyBitsOfEveryDtype) {
  for (const DataType dtype : kAllDtypes) {
    if (IsComplex(dtype)) continue;
    const Array special = SpecialValues(dtype);
    const Array x = Concatenate({special, RandomBits(dtype, {150}), special}, 0);
    for (const bool descending : {false, true}) CheckSort(x, 0, descending);
    CheckSort(RandomValues(dtype, {140}), 0, SizeOf(dtype) % 4 == 0);
    CheckTopk(x, 9, 0);
  }
}

TEST(Sort, TakesAnyAxisAndStrides) {
  CheckSort(RandomValues(FLOAT32, {3, 5, 7}), 2, true, AllForms());
  CheckSort(RandomValues(INT64, {2, 70, 3}), 1, false, AllForms());
  CheckTopk(RandomValues(FLOAT16, {90, 2, 3}), 4, 0, AllForms());
  CheckTopk(RandomValues(UINT8, {2, 6, 2, 3}), 3, 1, AllForms());
}

// Each count of vectors has its own loop, and a GPU puts several short lines in a tile.
TEST(Sort, TakesShortLinesOfEveryLength) {
  for (int64_t length = 1; length <= 70; ++length) {
    for (const DataType dtype : {INT8, FLOAT64}) {
      const Array x = RandomValues(dtype, {3, length});
      EXPECT_TRUE(Holds(argsort(TensorOf(x)), Reference(x, 1, false, length).indices)) << length;
    }
  }
  CheckSort(RandomValues(FLOAT32, {900, 5}), 1, false);
  CheckTopk(RandomValues(FLOAT32, {70, 80}), 1, 1);
}

// Values alone go through a network for each power of two of vectors.
TEST(Sort, TakesTheValuesOfShortLinesOfEveryLength) {
  SKIP_UNLESS_CPU();
  for (int64_t length = 1; length <= 16 * 16 + 1; ++length) {
    for (const DataType dtype : {INT32, UINT64}) {
      const Array x = RandomBits(dtype, {2, length});
      EXPECT_TRUE(Holds(sort(TensorOf(x)), Reference(x, 1, false, length).values)) << length;
    }
  }
  CheckSort(Concatenate({RandomValues(FLOAT32, {60, 20}), RandomBits(FLOAT32, {60, 20})}, 0), 1,
            true);
}

TEST(Sort, FindsTheOneElementThatIsOutOfOrder) {
  SKIP_UNLESS_CPU();
  for (const int64_t length : {17, 100, 9300}) {
    for (const int64_t low : {int64_t{1}, int64_t{1024}, length - 1, length}) {
      const auto value = [&](int64_t i) { return i == low ? -1 : i / 2; };
      CheckOnce(Generated(FLOAT32, length, value), 15, 2);
    }
  }
}

// Threads share a line by bands, and a GPU merges an odd number of runs.
TEST(Sort, TakesLongLines) {
  CheckSort(RandomValues(FLOAT32, {8400}), 0, true);
  SKIP_UNLESS_CPU();
  CheckSort(RandomValues(FLOAT64, {2, 13'001}), 1, false);
  CheckSort(RandomBits(BFLOAT16, {17'000, 2}), 0, true);
}

TEST(Sort, CountsTheValuesOfNarrowDtypes) {
  SKIP_UNLESS_CPU();
  CheckSort(RandomBits(FLOAT16, {32'768}), 0, true);
  CheckTopk(RandomBits(INT8, {2, 1100}), 700, 1);
}

TEST(Topk, PicksTheFirstOfLinesThatLieSideBySide) {
  CheckTopk(RandomBits(INT8, {2, 5, 1100}), 1, 1);
  CheckTopk(RandomBits(FLOAT64, {70, 19}), 1, 0, {Form::kContiguous, Form::kMirrored});
}

TEST(Topk, TakesAnyK) {
  const Array x = RandomValues(FLOAT32, {2, 4300});
  for (const int64_t k : {1, 300, 513, 2500}) CheckTopk(x, k, 1);
  CheckTopk(RandomValues(UINT8, {11'000}), 512, 0);
  SKIP_UNLESS_CPU();
  for (const int64_t k : {5, 100, 1001}) CheckTopk(RandomValues(FLOAT64, {40'000}), k, 0);
}

TEST(Sort, TakesLinesWithPatterns) {
  constexpr int64_t kCount = 6200;
  for (const DataType dtype : {INT32, FLOAT64}) {
    CheckOnce(Generated(dtype, kCount, [](int64_t i) { return i; }), 7, 1);
    CheckOnce(Generated(dtype, kCount, [](int64_t i) { return -i; }), 7, 1);
    CheckOnce(Generated(dtype, kCount, [](int64_t) { return INT32_MAX; }), 7, 1);
    CheckOnce(Generated(dtype, kCount, [](int64_t i) { return i % 2 * INT32_MIN; }), 7, 1);
  }
}

// The samples of each partition hold its lowest keys, so that it splits off hardly any.
TEST(Sort, OutlastsHostilePivots) {
  constexpr int64_t kCount = 3000;
  std::vector<int64_t> values(kCount, INT32_MAX);
  std::vector<int64_t> rest(kCount);
  std::iota(rest.begin(), rest.end(), 0);
  for (int64_t low = 0; rest.size() > 100; ++low) {
    for (size_t i = 0; i < 9; ++i) values[rest[i * ((rest.size() - 1) / 8)]] = low;
    std::erase_if(rest, [&](int64_t i) { return values[i] == low; });
  }
  CheckOnce(Generated(INT32, kCount, [&](int64_t i) { return values[i]; }), 2000, 1);
}

// With many threads each has little room, so the band of the common value overflows it.
TEST(Sort, TakesMoreTiesThanItsScratchSpaceHolds) {
  SKIP_UNLESS_CPU();
  std::mt19937 random(1);
  const auto mostly_seven = [&](int64_t) { return random() % 4 == 0 ? random() % 1000 : 7; };
  CheckOnce(Generated(INT32, 200'000, mostly_seven), 2000, 16);
  CheckOnce(Generated(INT64, 100'000, mostly_seven), 50'000, 16);
}

TEST(Sort, KeepsItsScratchSpaceWithinTheLimit) {
  SKIP_UNLESS_CPU();
  for (const Tensor& x : {Full({1'500'000}, 1, FLOAT32), Full({64, 20'000}, 1, FLOAT64)}) {
    EXPECT_TRUE(ScratchIsWithinLimit({x}, [&] { return argsort(x); })) << x.dims();
  }
}

TEST(Sort, TakesEmptyAndZeroDimensionalTensors) {
  EXPECT_TRUE(Holds(argsort(Empty({0, 3})), {0, 3}, {}));
  EXPECT_TRUE(Holds(sort(Empty({3, 0})), {3, 0}, {}));
  EXPECT_TRUE(Holds(std::get<1>(topk(Full({2, 3}, 1), 0)), {2, 0}, {}));
  EXPECT_TRUE(Holds(argsort(Full({}, 4)), {}, {0}));
  EXPECT_TRUE(Holds(std::get<0>(topk(Full({}, 4), 1, 0)), {}, {4}));
}

TEST(Sort, WritesOverItsInput) {
  Tensor x = ToTensor({3, 1, 2});
  sort(x, -1, false, false, &x);
  EXPECT_TRUE(Holds(x, {3}, {1, 2, 3}));
}

TEST(Sort, RefusesBadArguments) {
  const Tensor x = Empty({4, 3});
  EXPECT_ERROR(kOutOfRange, "argsort: axis 2", argsort(x, 2));
  EXPECT_ERROR(kInvalidArgument, "sort: x must have a dtype with an order, but is complex64",
               sort(Empty({2}, COMPLEX64)));
  EXPECT_ERROR(kInvalidArgument, "axis 1 of x, which has shape [4, 3], but is 4", topk(x, 4));
  EXPECT_ERROR(kInvalidArgument, "but is -1", topk(x, -1));
  EXPECT_ERROR(kInvalidArgument, "k must be one number, but is [1, 2]", topk(x, {1, 2}));
  EXPECT_ERROR(kInvalidArgument, "k must be 1 for a 0-D x, but is 0", topk(Empty({}), 0));
  EXPECT_ERROR(kResourceExhausted, "broadcast", topk(expand(Empty({1}), {int64_t{1} << 40}), 1));
}

TEST(Sort, RunsByPaddlesNames) {
  const Tensor x = ToTensor<int>({3, 9, 5, 8, 2, 4}, {2, 3});
  auto sorted = run_op("argsort", {{"X", x}}, {{"axis", 0}, {"descending", true}});
  EXPECT_TRUE(Holds(sorted["Out"], {2, 3}, {8, 9, 5, 3, 2, 4}));
  EXPECT_TRUE(Holds(sorted["Indices"], {2, 3}, {1, 0, 0, 0, 1, 1}));
  EXPECT_TRUE(Holds(run_op("top_k", {{"X", x}})["Out"], {2, 1}, {9, 8}));
  const NamedTensors inputs = {{"X", x}, {"K", Full({1}, 2, INT32)}};
  EXPECT_TRUE(
      Holds(run_op("top_k_v2", inputs, {{"largest", false}})["Indices"], {2, 2}, {0, 2, 1, 2}));

  const MetaTensor open(INT32, {2, -1});
  const PreparedOp prepared("argsort", {{"X", open}});
  EXPECT_EQ(prepared.outputs()["Indices"].dims(), DDim({2, -1}));
  EXPECT_TRUE(Holds(prepared.Run({x})[0], {2, 3}, {3, 5, 9, 2, 4, 8}));
  EXPECT_EQ(infer_op("top_k_v2", {{"X", open}}, {{"k", 9}})["Out"].dims(), DDim({2, 9}));
  EXPECT_EQ(infer_op("top_k_v2", {{"X", x.meta()}, {"K", MetaTensor(INT32, {1})}})["Out"].dims(),
            DDim({2, -1}));
}

}  // namespace
}  // namespace pten::test

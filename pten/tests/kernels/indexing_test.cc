// index_select, take_along_axis, put_along_axis, scatter, and the operators that take a mask.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <random>
#include <span>

#include "pten/tests/support/harness.h"
#include "pten/tests/support/scratch_limit.h"

namespace pten::test {
namespace {

using enum DataType;
using enum PutReduce;

const std::vector<Form> kPacked = {Form::kContiguous};
const std::vector<Form> kSomeForms = {Form::kContiguous, Form::kColumnMajor, Form::kFlipped,
                                      Form::kBroadcastInner};

// Whole numbers in [low, high).
Array RandomIntegers(DataType dtype, const DDim& shape, int64_t low, int64_t high) {
  Array x(dtype, shape);
  std::mt19937_64 random(static_cast<uint64_t>(x.size() + high));
  std::uniform_int_distribution<int64_t> draw(low, high - 1);
  for (int64_t i = 0; i < x.size(); ++i) x.set(i, static_cast<Real>(draw(random)));
  return x;
}

Array IndicesFor(const DDim& arr, const DDim& shape, int axis) {
  return RandomIntegers(product(shape) % 2 == 0 ? INT64 : INT32, shape, -arr[axis], arr[axis]);
}

// The position in `x` of an index in a shape that it broadcasts to.
int64_t Position(const Array& x, const DDim& index) {
  int64_t position = 0;
  for (int i = -x.shape.size(); i < 0; ++i) {
    position = position * x.shape.at(i) + (x.shape.at(i) == 1 ? 0 : index.at(i));
  }
  return position;
}

int64_t IndexedPosition(const Array& arr, const Array& indices, DDim index, int axis) {
  const auto along = static_cast<int64_t>(indices.get(Position(indices, index)).real());
  index[axis] = along < 0 ? along + arr.shape[axis] : along;
  return Position(arr, index);
}

void CheckTake(const Array& arr, const DDim& index_shape, int axis, bool broadcast,
               const std::vector<Form>& forms = kPacked) {
  const auto reference = [&](const Arrays& in) {
    DDim shape = index_shape;
    for (int i = 0; i < shape.size(); ++i) {
      if (broadcast && i != axis && shape[i] == 1) shape[i] = arr.shape[i];
    }
    Array out(arr.dtype, shape);
    for (int64_t i = 0; i < out.size(); ++i) {
      const int64_t source = IndexedPosition(arr, in[1], Unravel(i, shape), axis);
      std::memcpy(out.at(i), in[0].at(source), arr.element_size());
    }
    return out;
  };
  const OpUnderTest op = {
      .call = [&](const Tensors& in,
                  Tensor* out) { return take_along_axis(in[0], in[1], axis, broadcast, out); },
      .reference = reference,
      .waits = true};
  EXPECT_TRUE(MatchesReference(op, {arr, IndicesFor(arr.shape, index_shape, axis)}, forms));
}

struct Put {
  // Exact for small whole numbers.
  Number Fold(const std::vector<Number>& terms, DataType dtype) const {
    Number total = terms[0];
    for (const Number& term : std::span(terms).subspan(1)) {
      if (reduce == kAdd || reduce == kMean) total += term;
      if (reduce == kMul || reduce == kMultiply) total *= term;
      if (reduce == kAmin) total = std::min(total.real(), term.real());
      if (reduce == kAmax) total = std::max(total.real(), term.real());
    }
    if (reduce == kMean) total /= static_cast<Real>(terms.size());
    return IsInteger(dtype) ? std::floor(total.real()) : total;
  }

  Array Reference(const Arrays& in) const {
    Array out = in[0];
    DDim shape = broadcast ? out.shape : in[1].shape;
    shape[axis] = in[1].shape[axis];
    std::map<int64_t, std::vector<Number>> terms;
    for (int64_t i = 0; i < product(shape); ++i) {
      const DDim index = Unravel(i, shape);
      const int64_t target = IndexedPosition(out, in[1], index, axis);
      std::memcpy(out.at(target), in[2].at(Position(in[2], index)), out.element_size());
      if (reduce == kAssign) continue;
      if (include_self && terms[target].empty()) terms[target].push_back(in[0].get(target));
      terms[target].push_back(out.get(target));
    }
    for (const auto& [target, some] : terms) out.set(target, Fold(some, out.dtype));
    return out;
  }

  void Check(DataType dtype, const DDim& shape, const DDim& index_shape, const DDim& value_shape,
             const std::vector<Form>& forms = kPacked) const {
    const auto draw = [&](const DDim& dims, uint64_t seed) {
      return reduce == kAssign ? RandomBits(dtype, dims, seed) : RandomIntegers(dtype, dims, 1, 4);
    };
    const OpUnderTest op = {.call =
                                [&](const Tensors& in, Tensor* out) {
                                  return put_along_axis(in[0], in[1], in[2], axis, reduce,
                                                        include_self, broadcast, out);
                                },
                            .reference = [&](const Arrays& in) { return Reference(in); },
                            .result = Result::kElementwise,
                            .waits = true};
    EXPECT_TRUE(MatchesReference(
        op, {draw(shape, 1), IndicesFor(shape, index_shape, axis), draw(value_shape, 2)}, forms))
        << reduce << " along " << axis << ", include_self " << include_self;
  }

  int axis = 0;
  PutReduce reduce = kAssign;
  bool include_self = true;
  bool broadcast = true;
};

// Any non-zero byte is true.
Array RandomMask(const DDim& shape, int percent) {
  Array mask = RandomIntegers(UINT8, shape, 0, 100);
  for (std::byte& byte : mask.bytes) byte = static_cast<int>(byte) < percent ? ~byte : std::byte{0};
  mask.dtype = BOOL;
  return mask;
}

std::vector<int64_t> NonzeroPositions(const Array& x) {
  std::vector<int64_t> positions;
  for (int64_t i = 0; i < x.size(); ++i) {
    if (x.get(i) != Number(0)) positions.push_back(i);
  }
  return positions;
}

void CheckSized(const decltype(OpUnderTest::call)& call,
                const decltype(OpUnderTest::reference)& reference, const Arrays& inputs,
                const std::vector<Form>& forms) {
  EXPECT_TRUE(MatchesReference({call, reference, Result::kViewOrCopy, Match::kBits, /*waits=*/true},
                               inputs, forms));
}

void CheckNonzero(const Array& x, const std::vector<Form>& forms = kPacked) {
  const auto reference = [&](const Arrays& in) {
    const std::vector<int64_t> positions = NonzeroPositions(in[0]);
    Array out(INT64, {std::ssize(positions), x.shape.size()});
    for (int64_t i = 0; const int64_t position : positions) {
      for (const int64_t index : Unravel(position, x.shape)) out.set(i++, static_cast<Real>(index));
    }
    return out;
  };
  CheckSized([](const Tensors& in, Tensor*) { return nonzero(in[0]); }, reference, {x}, forms);
}

void CheckCompress(const Array& x, int axis, int percent,
                   const std::vector<Form>& forms = kPacked) {
  CheckSized([&](const Tensors& in, Tensor*) { return compress(in[0], in[1], axis); },
             [&](const Arrays& in) { return Take(in[0], axis, NonzeroPositions(in[1])); },
             {x, RandomMask({x.shape[axis]}, percent)}, forms);
}

TEST(IndexSelect, IsGatherForAList) {
  const Tensor x = TensorOf(Arange(FLOAT32, {2, 3}));
  EXPECT_TRUE(Holds(index_select(x, ToTensor({2, -3}), 1), {2, 2}, {2, 0, 5, 3}));
  EXPECT_ERROR(kOutOfRange, "index_select: index 2 at position 0", index_select(x, ToTensor({2})));
  EXPECT_ERROR(kInvalidArgument, "index must have shape [K] or [K, 1], but has shape []",
               index_select(x, Full({}, 0, INT32)));
}

TEST(TakeAlongAxis, TakesAnyAxisDtypeAndStrides) {
  for (const DataType dtype : kAllDtypes) CheckTake(RandomBits(dtype, {3, 9}), {3, 5}, 1, true);
  CheckTake(RandomBits(COMPLEX64, {4, 3, 5}), {6, 3, 5}, 0, true, AllForms());
  CheckTake(RandomBits(FLOAT32, {2, 9, 21}), {2, 4, 1}, 1, true, AllForms());
  CheckTake(RandomBits(INT16, {1, 4, 7}), {3, 1, 2}, 2, true, kSomeForms);
  CheckTake(RandomBits(UINT8, {4, 5, 6}), {1, 9, 3}, 1, false, kSomeForms);
  CheckTake(RandomBits(FLOAT32, {90, 300}), {90, 201}, 1, true);
  CheckTake(Array(FLOAT32, {0, 3}), {1, 2}, 1, true);
  CheckTake(Array(FLOAT32, {2, 3}), {2, 0}, 1, true);
}

TEST(PutAlongAxis, LetsTheLastValueWin) {
  for (const DataType dtype : kDtypeOfEachSize) {
    Put{1}.Check(dtype, {3, 4}, {3, 9}, {3, 9});
    Put{0}.Check(dtype, {4, 19}, {6, 1}, {6, 19});
    Put{0}.Check(dtype, {4, 19}, {3, 1}, {});
  }
  Put{1}.Check(FLOAT32, {2, 4, 3}, {2, 5, 3}, {5, 1}, AllForms());
  Put{.axis = 0, .broadcast = false}.Check(BOOL, {3, 4}, {5, 2}, {6, 3}, kSomeForms);
  Put{1}.Check(INT32, {300, 5}, {300, 1}, {});
  Put{1}.Check(INT32, {0, 5}, {1, 2}, {});
  Put{1}.Check(INT32, {2, 5}, {2, 0}, {});
}

TEST(PutAlongAxis, WritesOverItsIndicesOrValues) { Put{1}.Check(INT64, {2, 9}, {2, 9}, {2, 9}); }

TEST(PutAlongAxis, ReducesEveryDtype) {
  for (const DataType dtype : kAllDtypes) {
    for (const PutReduce reduce : {kAdd, kMul, kMean, kAmin, kAmax}) {
      if (dtype == BOOL || (IsComplex(dtype) && reduce >= kMean)) continue;
      for (const bool include_self : {false, true}) {
        const Put put = {0, reduce, include_self};
        const Arrays in = {RandomIntegers(dtype, {5, 37}, 1, 5),
                           IndicesFor({5, 37}, {4, include_self ? 1 : 37}, 0),
                           RandomIntegers(dtype, {4, 37}, 1, 4)};
        const Tensor result = put_along_axis(TensorOf(in[0]), TensorOf(in[1]), TensorOf(in[2]), 0,
                                             reduce, include_self);
        EXPECT_TRUE(Holds(result, put.Reference(in))) << reduce << " " << include_self;
      }
    }
  }
  Put{1, kMean, false, false}.Check(FLOAT16, {3, 4, 2}, {2, 6, 2}, {2, 7, 3}, kSomeForms);
  Put{0, kMultiply}.Check(FLOAT64, {4, 9}, {5, 1}, {}, kSomeForms);
}

// By lines, by groups of columns, and by windows of the axis. A GPU merges runs of indices.
TEST(PutAlongAxis, SharesLargeUpdates) {
  Put{0, kAdd}.Check(FLOAT32, {50}, {2500}, {2500});
  SKIP_UNLESS_CPU();
  Put{1, kAdd}.Check(FLOAT32, {70, 40}, {70, 500}, {70, 500});
  Put{0, kAmax, false}.Check(INT32, {9, 300}, {120, 300}, {120, 300});
  Put{0, kAdd, false}.Check(FLOAT32, {21, 40}, {900, 1}, {900, 40});
}

TEST(PutAlongAxis, FollowsTheRulesForSpecialValues) {
  const Tensor twice = ToTensor({0, 0});
  const auto put = [&](const Tensor& arr, const Tensor& values, PutReduce reduce) {
    return put_along_axis(arr, twice, values, 0, reduce);
  };
  EXPECT_TRUE(Holds(put(ToTensor({1}), ToTensor({-4, -4}), kMean), {1}, {-3}));
  for (const PutReduce reduce : {kAmin, kAmax}) {
    EXPECT_TRUE(std::isnan(put(ToTensor({1.0f}), ToTensor({NAN, 2.0f}), reduce).item<float>()));
  }
  // One by one, each 1 would be rounded away. And 1e8 swallows a 1 only if it comes first.
  EXPECT_TRUE(Holds(put(Full({1}, 256, BFLOAT16), Full({2}, 1, BFLOAT16), kAdd), {1}, {258}));
  EXPECT_TRUE(Holds(put(ToTensor({1e8f}), ToTensor({1.0f, -1e8f}), kAdd), {1}, {0}));
  EXPECT_EQ(put_along_axis(Full({1}, 0, FLOAT64), twice, 0.1, 0).item<double>(), 0.1);
}

// The counts of a mean are kept for a part of the result at a time.
TEST(PutAlongAxis, KeepsItsScratchSpaceWithinTheLimit) {
  SKIP_UNLESS_CPU();
  constexpr int64_t kLength = 1'500'000;
  const Tensor arr = Full({3, kLength}, 2, FLOAT16);
  const Tensor indices = ToTensor<int64_t>({0, -1, 5, 5}, {2, 2});
  const auto call = [&] { return put_along_axis(arr, indices, 8, 1, kMean, true, false); };
  EXPECT_TRUE(ScratchIsWithinLimit({arr, indices}, call));
  EXPECT_TRUE(
      Holds(index_select(call(), ToTensor({0, 5, -1}), 1), {3, 3}, {5, 2, 5, 2, 6, 2, 2, 2, 2}));
}

TEST(Scatter, ReplacesOrSumsRows) {
  Tensor x = TensorOf(Arange(FLOAT32, {3, 2}));
  const Tensor index = ToTensor({-1, 0, 2});
  const Tensor updates = ToTensor<float>({10, 11, 20, 21, 30, 31, 40, 41}, {4, 2});
  EXPECT_TRUE(Holds(scatter(x, index, updates), {3, 2}, {20, 21, 2, 3, 30, 31}));
  EXPECT_TRUE(
      Holds(scatter(x, reshape(index, {3, 1}), updates, false), {3, 2}, {20, 21, 2, 3, 40, 42}));
  scatter(x, Full({}, 1, INT64), ToTensor<float>({8, 9}), true, &x);
  EXPECT_TRUE(Holds(x, {3, 2}, {0, 1, 8, 9, 4, 5}));

  const Tensor on_host = OnHost(TensorOf(FromValues(INT32, {1, 1}), Form::kStepped));
  const int64_t waits = HostWaits();
  const Tensor result = scatter(x, on_host, updates, false);
  EXPECT_EQ(HostWaits(), waits);
  EXPECT_TRUE(Holds(result, {3, 2}, {0, 1, 30, 32, 4, 5}));
}

TEST(Indexing, RefusesAnIndexOutOfRangeBeforeItWrites) {
  const Tensor x = Full({2, 2}, 1);
  const Tensor bad = ToTensor({0, 1, -3, 0}, {2, 2});
  Tensor out = Full({2, 2}, 7);
  const std::string message = "index -3 at position 2 is out of range for axis 1 of size 2";
  EXPECT_ERROR(kOutOfRange, "take_along_axis: " + message, take_along_axis(x, bad, 1, true, &out));
  EXPECT_ERROR(kOutOfRange, "put_along_axis: " + message,
               put_along_axis(x, bad, x, 1, kAdd, false, true, &out));
  EXPECT_ERROR(kOutOfRange, "scatter: index 2 at position 1",
               scatter(x, ToTensor({0, 2}), x, true, &out));
  EXPECT_TRUE(Holds(out, {2, 2}, {7, 7, 7, 7}));

  // Into a new result, each of the CPU's loops checks for itself.
  for (const int64_t index : {int64_t{2}, int64_t{-3}, INT64_MAX, INT64_MIN}) {
    const Tensor square = ToTensor<int64_t>({0, 1, 0, index}, {2, 2});
    const Tensor column = ToTensor<int64_t>({0, index}, {2, 1});
    const std::string blame = "index " + std::to_string(index) + " at position ";
    for (const int axis : {0, 1}) {
      EXPECT_ERROR(kOutOfRange, blame + "3", take_along_axis(x, square, axis));
      EXPECT_ERROR(kOutOfRange, blame + "1", take_along_axis(x, column, axis));
      for (const PutReduce reduce : {kAssign, kMean}) {
        EXPECT_ERROR(kOutOfRange, blame + "3", put_along_axis(x, square, x, axis, reduce));
        EXPECT_ERROR(kOutOfRange, blame + "1", put_along_axis(x, column, 1, axis, reduce));
      }
    }
  }
  EXPECT_ERROR(kOutOfRange, "axis 1 of size 0", put_along_axis(Empty({2, 0}), bad, 1, 1));
  EXPECT_ERROR(kOutOfRange, "axis 1 of size 0", take_along_axis(Empty({2, 0}), bad, 1));
}

TEST(Nonzero, TakesAnyDtypeRankAndDensity) {
  for (const DataType dtype : kAllDtypes) CheckNonzero(SpecialValues(dtype));
  CheckNonzero(FromValues(COMPLEX64, {{0, 1}, {-0.0, 0}, {2, 0}}));
  for (const DDim& shape : {DDim{}, {0, 3}, {70, 3}, {3, 5, 67}, {2, 3, 1, 4, 5}}) {
    CheckNonzero(RandomMask(shape, 50));
  }
  CheckNonzero(RandomMask({5, 30}, 50), AllForms());
  for (const int percent : {0, 3, 100}) CheckNonzero(RandomMask({9, 1001}, percent));
  SKIP_UNLESS_CPU();
  CheckNonzero(RandomMask({140'001}, 15));
}

// A GPU adds up its tiles of 8192 in turns of 256.
TEST(Nonzero, TakesALongMask) {
  const std::vector<int64_t> positions = {0, 8191, 8192, 2'097'151, 2'097'152, 2'100'000};
  const Tensor mask = put_along_axis(Full({2'100'001}, false, BOOL), ToTensor(positions), true, 0);
  EXPECT_TRUE(Holds(nonzero(mask), {6, 1}, {positions.begin(), positions.end()}));
}

TEST(Compress, PicksAlongAnyAxis) {
  for (const DataType dtype : kDtypeOfEachSize) CheckCompress(RandomBits(dtype, {131}), 0, 50);
  CheckCompress(RandomBits(FLOAT32, {70, 6}), 0, 50, kSomeForms);
  CheckCompress(RandomBits(FLOAT32, {3, 9, 20}), 1, 50, kSomeForms);
  for (const int percent : {0, 5, 100}) CheckCompress(RandomBits(INT16, {4500, 2}), 0, percent);
  CheckCompress(Array(FLOAT32, {4, 0}), 0, 50);
}

TEST(MaskedSelect, BroadcastsBothWays) {
  const DDim cases[][3] = {{{3, 30}, {3, 30}, {3, 30}},
                           {{2, 1, 5}, {4, 1}, {2, 4, 5}},
                           {{}, {9}, {9}},
                           {{}, {}, {}},
                           {{0, 2}, {2}, {0, 2}}};
  for (const auto& shapes : cases) {
    const auto reference = [&](const Arrays& in) {
      const Array flat = Reshape(BroadcastTo(in[0], shapes[2]), {product(shapes[2])});
      return Take(flat, 0, NonzeroPositions(BroadcastTo(in[1], shapes[2])));
    };
    CheckSized([](const Tensors& in, Tensor*) { return masked_select(in[0], in[1]); }, reference,
               {RandomBits(FLOAT32, shapes[0]), RandomMask(shapes[1], 60)},
               {Form::kContiguous, Form::kFlipped});
  }
}

TEST(Indexing, RefusesBadArguments) {
  const Tensor x = Empty({2, 3});
  const auto index = [](const IntArray& shape) { return Full(shape, 0, INT32); };
  const std::pair<const char*, std::function<Tensor()>> cases[] = {
      {"indices must be int32 or int64, but is float32", [&] { return take_along_axis(x, x, 0); }},
      {"must have the rank of arr", [&] { return take_along_axis(x, index({2}), 0); }},
      {"do not broadcast on axis 1",
       [&] {
         return take_along_axis(x, index({2, 2}), 0);
       }},
      {"must not be longer on axis 1",
       [&] {
         return take_along_axis(x, index({2, 4}), 0, false);
       }},
      {"on every axis but 1",
       [&] {
         return put_along_axis(x, index({3, 1}), 1, 1);
       }},
      {"must broadcast to [2, 1]",
       [&] {
         return put_along_axis(x, index({1, 1}), x, 1);
       }},
      {"or as long on each axis",
       [&] {
         return put_along_axis(x, index({2, 4}), x, 1, kAdd, true, false);
       }},
      {"values must be float32",
       [&] {
         return put_along_axis(x, index({1, 1}), index({}), 1);
       }},
      {"does not fit in int32", [&] { return put_along_axis(index({1}), index({1}), 1e10, 0); }},
      {"amax is not defined for complex64",
       [&] { return put_along_axis(Empty({1}, COMPLEX64), index({1}), 1, 0, kAmax); }},
      {"must have a row of x", [&] { return scatter(x, index({3}), x); }},
      {"must have a row of x",
       [&] {
         return scatter(x, index({2}), Empty({2, 1}));
       }},
      {"mask must be bool, but is float32", [&] { return masked_select(x, x); }},
      {"do not broadcast", [&] { return masked_select(x, Empty({2}, BOOL)); }},
      {"mask must have shape [2]", [&] { return compress(x, Empty({3}, BOOL)); }}};
  for (const auto& c : cases) EXPECT_ERROR(kInvalidArgument, c.first, c.second());
}

TEST(Indexing, RunsByPaddlesNames) {
  const Tensor x = TensorOf(Arange(FLOAT32, {2, 2}));
  const Tensor one = ToTensor({1}, {1, 1});
  const Tensor mask = ToTensor({false, true});
  EXPECT_TRUE(Holds(run_op("index_select", {{"X", x}, {"Index", one}}, {{"dim", 1}})["Out"], {2, 1},
                    {1, 3}));
  EXPECT_TRUE(
      Holds(run_op("take_along_axis", {{"Input", x}, {"Index", one}}, {{"Axis", 0}})["Result"],
            {1, 1}, {2}));
  const NamedTensors put = {{"Input", x}, {"Index", one}, {"Value", Full({1, 1}, 5)}};
  EXPECT_TRUE(Holds(run_op("put_along_axis", put, {{"Axis", 0}, {"Reduce", "add"}})["Result"],
                    {2, 2}, {0, 1, 7, 3}));
  EXPECT_TRUE(Holds(run_op("scatter", {{"X", x}, {"Ids", one}, {"Updates", x}})["Out"], {2, 2},
                    {0, 1, 0, 1}));
  EXPECT_TRUE(Holds(run_op("where_index", {{"Condition", mask}})["Out"], {1, 1}, {1}));
  EXPECT_TRUE(Holds(run_op("masked_select", {{"X", x}, {"Mask", mask}})["Y"], {2}, {1, 3}));
}

TEST(Indexing, InfersWithUnknownSizes) {
  const MetaTensor x(FLOAT32, {-1, 5, -1});
  const MetaTensor index(INT64, {4, -1, 3});
  EXPECT_EQ(
      infer_op("take_along_axis", {{"Input", x}, {"Index", index}}, {{"Axis", 2}})["Result"].dims(),
      index.dims());
  EXPECT_EQ(infer_op("put_along_axis", {{"Input", x}, {"Index", index}, {"Value", x}},
                     {{"Axis", 2}})["Result"]
                .dims(),
            x.dims());
  EXPECT_EQ(infer_op("scatter", {{"X", x}, {"Ids", MetaTensor(INT32, {-1})}, {"Updates", x}})["Out"]
                .dims(),
            x.dims());
  EXPECT_EQ(infer_op("where_index", {{"Condition", x}})["Out"].dims(), DDim({-1, 3}));
}

}  // namespace
}  // namespace pten::test

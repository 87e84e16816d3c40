#include <random>

#include "pten/infermeta/indexing.h"
#include "pten/tests/support/harness.h"
#include "pten/tests/support/scratch_limit.h"

namespace pten::test {
namespace {

using enum DataType;

Array IndexOf(const std::vector<int64_t>& values, DataType dtype = INT64) {
  return FromValues(dtype, {values.begin(), values.end()});
}

// In [-size, size), with both ends.
Array RandomIndex(int64_t count, int64_t size, DataType dtype) {
  std::mt19937_64 random(static_cast<uint64_t>(count));
  std::vector<int64_t> values = {size - 1, -size};
  while (std::ssize(values) < count) {
    values.push_back(static_cast<int64_t>(random() % static_cast<uint64_t>(2 * size)) - size);
  }
  values.resize(static_cast<size_t>(count));
  return IndexOf(values, dtype);
}

testing::AssertionResult Gathers(const Array& x, const Array& index, int axis,
                                 const std::vector<Form>& forms = AllForms()) {
  const auto reference = [&](const Arrays& in) {
    const int along = axis < 0 ? axis + x.shape.size() : axis;
    std::vector<int64_t> sources;
    for (int64_t j = 0; j < in[1].size(); ++j) {
      const auto source = static_cast<int64_t>(in[1].get(j).real());
      sources.push_back(source < 0 ? source + x.shape[along] : source);
    }
    std::vector<int64_t> without_axis = x.shape.to_vector();
    without_axis.erase(without_axis.begin() + along);
    const Array taken = Take(in[0], along, sources);
    return index.shape.size() == 0 ? Reshape(taken, without_axis) : taken;
  };
  const OpUnderTest op = {
      .call = [&](const Tensors& in, Tensor* out) { return gather(in[0], in[1], axis, out); },
      .reference = reference,
      .waits = true};
  return MatchesReference(op, {x, index}, forms) << "\nalong axis " << axis;
}

struct Case {
  DDim shape;
  int axis;
  int64_t count;
};

void Check(const Case& c, DataType dtype, const std::vector<Form>& forms = AllForms()) {
  const Array index = RandomIndex(c.count, c.shape.at(c.axis), c.count % 2 == 0 ? INT64 : INT32);
  EXPECT_TRUE(Gathers(RandomBits(dtype, c.shape), index, c.axis, forms));
}

TEST(Gather, GivesWorkedExamples) {
  const Tensor x = TensorOf(Arange(FLOAT32, {4, 3}));
  EXPECT_TRUE(
      Holds(gather(x, TensorOf(IndexOf({3, 0, -1}))), {3, 3}, {9, 10, 11, 0, 1, 2, 9, 10, 11}));
  EXPECT_TRUE(Holds(gather(x, TensorOf(Reshape(IndexOf({2}), {}))), {3}, {6, 7, 8}));
  EXPECT_TRUE(Holds(gather(x, TensorOf(IndexOf({}))), {0, 3}, {}));
  const Tensor column = TensorOf(Reshape(IndexOf({2, -3}, INT32), {2, 1}));
  for (const IntArray& axis : SpellingsOf({-1})) {
    EXPECT_TRUE(Holds(gather(x, column, axis), {4, 2}, {2, 0, 5, 3, 8, 6, 11, 9}));
  }
}

TEST(Gather, TakesEveryDtype) {
  for (const DataType dtype : kAllDtypes) Check({{3, 5, 2}, 1, 4}, dtype, {Form::kContiguous});
}

TEST(Gather, PicksAlongAnyAxis) {
  for (const DataType dtype : kDtypeOfEachSize) {
    for (int axis = -1; axis < 3; ++axis) Check({{3, 4, 5, 7}, axis, 5 + axis}, dtype);
    Check({{37}, 0, 70}, dtype);
    Check({{9, 3}, 0, 11}, dtype);
  }
  Check({{2, 1, 2, 1, 3, 2, 1, 2, 2}, 4, 4}, INT16);
}

TEST(Gather, RemovesTheAxisForAZeroDimensionalIndex) {
  const Array index = Reshape(IndexOf({-2}), {});
  EXPECT_TRUE(Gathers(RandomBits(FLOAT32, {5}), index, 0));
  for (int axis = 0; axis < 3; ++axis) {
    EXPECT_TRUE(Gathers(RandomBits(FLOAT32, {6, 5, 9}), index, axis));
  }
}

// Rows are interleaved in bands of up to 16, and the last band and the last vector are partial.
TEST(Gather, PicksManyElementsFromEachRow) {
  for (const DataType dtype : kDtypeOfEachSize) {
    Check({{19, 41}, 1, 133}, dtype);
    Check({{3, 6, 1100}, 2, 600}, dtype, {Form::kContiguous, Form::kCropped});
  }
  Check({{7, 50, 2}, 1, 64}, FLOAT16);
  Check({{3, 500}, 1, 40'001}, FLOAT32, {Form::kContiguous});
  Check({{90, 500}, 1, 1001}, FLOAT32, {Form::kContiguous});
}

// A GPU copies bands of rows to shared memory, if they fit in its 48 KB, and there may be several
// tiles across the result and down it. A band may start at any address.
TEST(Gather, PicksFromRowsOfAnyLength) {
  const Case cases[] = {{{2, 12'288}, 1, 3100},
                        {{3, 12'289}, 1, 3100},
                        {{2, 90, 3}, 1, 1500},
                        {{1100, 70}, 1, 300},
                        {{700, 3}, 1, 2}};
  for (const Case& c : cases) Check(c, FLOAT32, {Form::kContiguous});
}

// Slices move in the widest units that their length, the strides and both addresses allow.
TEST(Gather, TakesSlicesOfAnyAlignment) {
  for (const int64_t bytes : {33, 34, 36, 40, 48}) {
    Check({{2, 5, bytes}, 1, 7}, UINT8, {Form::kContiguous, Form::kOffset, Form::kCropped});
  }
}

TEST(Gather, PicksFewSlicesFromALargeView) {
  for (int axis = 0; axis < 3; ++axis) Check({{17, 19, 23}, axis, 3}, FLOAT32);
  Check({{9, 6, 31, 45}, 0, 7}, FLOAT64, {Form::kChannelsLast, Form::kFlipped});
}

TEST(Gather, ReordersTheChannelsOfPixels) {
  for (const DataType dtype : {UINT8, FLOAT32}) {
    EXPECT_TRUE(Gathers(RandomBits(dtype, {20, 33, 4}), IndexOf({2, 1, 0}), -1));
    EXPECT_TRUE(Gathers(RandomBits(dtype, {3, 301, 4}), IndexOf({3, 0, 1}), -1));
  }
}

TEST(Gather, SharesLongListsAndLargeSlicesAmongThreads) {
  const Case cases[] = {{{1000}, 0, 100'001}, {{300, 192}, 0, 1000}, {{3, 100, 5}, 1, 9001},
                        {{2000, 9, 6}, 1, 7}, {{30'000, 5}, 1, 3},   {{2, 3, 40'000}, 1, 2}};
  for (const Case& c : cases) Check(c, FLOAT32, {Form::kContiguous});
}

// The loops differ where no index has to be wrapped.
TEST(Gather, TakesIndicesThatAreNeverNegative) {
  std::vector<int64_t> values(131);
  for (int64_t j = 0; int64_t & value : values) value = j++ * 17 % 41;
  for (const DataType index_dtype : {INT32, INT64}) {
    const Array index = IndexOf(values, index_dtype);
    for (const DataType dtype : kDtypeOfEachSize) {
      EXPECT_TRUE(Gathers(RandomBits(dtype, {41}), index, 0));
      EXPECT_TRUE(Gathers(RandomBits(dtype, {41, 3}), index, 0, {Form::kContiguous}));
      EXPECT_TRUE(Gathers(RandomBits(dtype, {19, 41}), index, 1, {Form::kContiguous}));
    }
  }
}

// The first has too long rows for each of 8 threads to interleave its own, and the second takes
// its indices in two parts.
TEST(Gather, PicksFromSeveralLongRowsAndByLongLists) {
  SKIP_UNLESS_CPU();
  Check({{8, 100'001}, 1, 50'001}, FLOAT32, {Form::kContiguous});
  Check({{3, 50}, 1, 1'050'001}, FLOAT32, {Form::kContiguous});
}

TEST(Gather, KeepsItsScratchSpaceWithinTheLimit) {
  SKIP_UNLESS_CPU();
  const auto check = [](const Tensor& x, int64_t count) {
    const Tensor index = expand(Full({1}, 0, INT32), {count});
    EXPECT_TRUE(ScratchIsWithinLimit({x, index}, [&] { return gather(x, index, -1); }))
        << x.dims() << " by " << count;
  };
  check(Full({9, 2}, 1, UINT8), 5'000'000);
  check(Full({9, 3'000'000}, 1, UINT8), 1'500'000);
  check(Full({17, 500'000}, 1, UINT8), 250'000);
  check(transpose(Full({30'000, 8, 32}, 1, FLOAT32), {2, 1, 0}), 15'000);
}

TEST(Gather, WritesOutputsLargerThanTheCache) {
  Check({{50, 256}, 0, 6400}, COMPLEX128, {Form::kContiguous});
}

TEST(Gather, TakesEmptyTensors) {
  EXPECT_TRUE(Gathers(Array(FLOAT32, {4, 0}), IndexOf({3, 1, 1}), 0));
  EXPECT_TRUE(Gathers(Array(FLOAT32, {0, 4}), IndexOf({3, 1, 1}), 1));
  EXPECT_TRUE(Gathers(Array(FLOAT32, {0, 4}), IndexOf({}), 0));
  EXPECT_TRUE(Gathers(Arange(FLOAT32, {4, 3}), Array(INT32, {0, 1}), 1));
}

TEST(Gather, RefusesAnIndexOutOfRangeBeforeItWrites) {
  const Tensor x = TensorOf(Arange(FLOAT32, {4, 3}));
  Tensor out = Full({3, 3}, -1.0f);
  // 7 and -5 lie among the elements of x, and 2^32 + 1 is 1 in 32 bits.
  for (const int64_t bad :
       {int64_t{4}, int64_t{7}, int64_t{-5}, (int64_t{1} << 32) + 1, INT64_MAX, INT64_MIN}) {
    EXPECT_ERROR(kOutOfRange,
                 "gather: index " + std::to_string(bad) +
                     " at position 2 is out of range for axis 0 of size 4",
                 gather(x, TensorOf(IndexOf({1, 0, bad})), 0, &out));
  }
  EXPECT_TRUE(Holds(out, {3, 3}, std::vector<Number>(9, -1)));
  EXPECT_TRUE(Holds(gather(x, TensorOf(IndexOf({1}))), {1, 3}, {3, 4, 5}));

  EXPECT_ERROR(kOutOfRange, "index -2147483648 at position 0 is out of range for axis 1 of size 3",
               gather(x, TensorOf(IndexOf({INT32_MIN}, INT32)), -1));
  EXPECT_ERROR(kOutOfRange, "index 0 at position 0 is out of range for axis 0 of size 0",
               gather(Empty({0, 3}), TensorOf(IndexOf({0}))));
  EXPECT_ERROR(kOutOfRange, "index 9 at position 0 is out of range for axis 0 of size 4",
               gather(Empty({4, 0}), TensorOf(IndexOf({9}))));
}

TEST(Gather, BlamesTheFirstBadIndexOfALongList) {
  std::vector<int64_t> values(200'000, 1);
  std::fill(values.begin() + 98'000, values.end(), 5);
  EXPECT_ERROR(kOutOfRange, "index 5 at position 98000 ",
               gather(Empty({2}), TensorOf(IndexOf(values))));
}

// A GPU checks up to 16384 in one block. The later bad ones fall to any of the threads.
TEST(Gather, BlamesTheFirstOfScatteredBadIndices) {
  for (const int64_t count : {100, 16'384, 16'385, 70'000}) {
    std::vector<int64_t> values(static_cast<size_t>(count), -2);
    const auto first = static_cast<size_t>(count * 2 / 3);
    for (size_t i = first; i < values.size(); i += 13) values[i] = i == first ? -3 : 2;
    Tensor out = Full({2, count}, 7);
    EXPECT_ERROR(kOutOfRange, "index -3 at position " + std::to_string(first) + " ",
                 gather(Full({2, 2}, 1), TensorOf(IndexOf(values, INT32)), 1, &out));
    EXPECT_TRUE(Holds(out, {2, count}, std::vector<Number>(2 * values.size(), 7)));
  }
}

TEST(Gather, LeavesOutAloneForABadIndexOfLongSlices) {
  Tensor out = Full({2, 64}, 7);
  EXPECT_ERROR(kOutOfRange, "index 3 at position 1 ",
               gather(Full({3, 64}, 1), TensorOf(IndexOf({0, 3})), 0, &out));
  EXPECT_TRUE(Holds(out, {2, 64}, std::vector<Number>(128, 7)));
}

TEST(Gather, WaitsOnceForAnIndexOnTheDeviceAndNeverForOneOnTheHost) {
  const Tensor x = TensorOf(Arange(FLOAT32, {4, 2}));
  for (const DataType dtype : {INT32, INT64}) {
    const Tensor index = TensorOf(IndexOf({3, -4}, dtype), Form::kStepped);
    for (const bool on_host : {false, true}) {
      const Tensor given = on_host ? OnHost(index) : index;
      const int64_t waits = HostWaits();
      const Tensor picked = gather(x, given);
      EXPECT_EQ(HostWaits() - waits, TestsGpu() && IsEmulated() && !on_host ? 1 : 0);
      EXPECT_TRUE(Holds(picked, {2, 2}, {6, 7, 0, 1}));
    }
  }
  EXPECT_ERROR(kOutOfRange, "gather: index -5 at position 1 is out of range for axis 0 of size 4",
               gather(x, to_tensor({0, -5, 4})));
}

// A broadcast costs no memory, so its axis may be longer than 32 bits can count.
TEST(Gather, TakesAnAxisPast32Bits) {
  constexpr int64_t kLength = int64_t{1} << 40;
  const Tensor x = expand(TensorOf(Arange(FLOAT32, {1, 2})), {kLength, 2});
  EXPECT_TRUE(Holds(gather(x, TensorOf(IndexOf({kLength - 1, -kLength}))), {2, 2}, {0, 1, 0, 1}));
  EXPECT_ERROR(kOutOfRange, "index 1099511627776 at position 0",
               gather(x, TensorOf(IndexOf({kLength}))));
}

TEST(Gather, InfersWithUnknownSizes) {
  const auto infer = [](const DDim& x, const DDim& index, const IntArray& axis) {
    MetaTensor out;
    GatherInferMeta({FLOAT32, x}, {INT64, index}, axis, &out);
    return out.dims();
  };
  EXPECT_EQ(infer({-1, 4, -1}, {7}, -1), DDim({-1, 4, 7}));
  EXPECT_EQ(infer({2, 4, 3}, {-1, -1}, 1), DDim({2, -1, 3}));
  EXPECT_EQ(infer({2, -1, 3}, {}, 1), DDim({2, 3}));
  EXPECT_EQ(infer({2, 4, 3}, {7}, WithUnknown<int64_t>(0, 0)), DDim({-1, -1, -1}));
  EXPECT_EQ(infer({2, 4, 3}, {}, WithUnknown<int64_t>(0, 0)), DDim({-1, -1}));
}

TEST(Gather, KeepsTheLayoutWithTheRank) {
  Array image(FLOAT32, {2, 4, 5, 3});
  image.layout = DataLayout::NHWC;
  EXPECT_EQ(gather(TensorOf(image), Full({2}, 0, INT32), -1).layout(), DataLayout::NHWC);
  EXPECT_EQ(gather(TensorOf(image), Full({}, 0, INT32), -1).layout(), DataLayout::NCHW);
}

TEST(Gather, RefusesBadArguments) {
  const Tensor x = Empty({4, 3});
  const Tensor index = Full({2}, 0, INT32);
  EXPECT_ERROR(kOutOfRange, "gather: axis 2", gather(x, index, 2));
  EXPECT_ERROR(kOutOfRange, "gather: axis -3", gather(x, index, -3));
  EXPECT_ERROR(kInvalidArgument, "axis must be one number, but is [0, 1]",
               gather(x, index, {0, 1}));
  EXPECT_ERROR(kInvalidArgument, "x must have rank 1 or more", gather(Empty({}), index));
  EXPECT_ERROR(kInvalidArgument, "index must be int32 or int64, but is float32", gather(x, x));
  EXPECT_ERROR(kInvalidArgument, "index must have shape [], [K] or [K, 1], but has shape [1, 2]",
               gather(x, Full({1, 2}, 0, INT32)));
}

TEST(Gather, RunsByPaddlesName) {
  const Tensor x = TensorOf(Arange(FLOAT32, {2, 3}));
  const Tensor index = TensorOf(IndexOf({1}));
  NamedTensors inputs = {{"X", x}, {"Index", index}};
  EXPECT_TRUE(Holds(run_op("gather", inputs)["Out"], {1, 3}, {3, 4, 5}));
  EXPECT_TRUE(Holds(run_op("gather", inputs, {{"axis", 1}})["Out"], {2, 1}, {1, 4}));
  inputs.push_back({"Axis", Full({1}, -1, INT32)});
  EXPECT_TRUE(Holds(run_op("gather", inputs, {{"axis", 0}})["Out"], {2, 1}, {1, 4}));

  const NamedMetas metas = {{"X", x.meta()}, {"Index", index.meta()}, {"Axis", index.meta()}};
  EXPECT_EQ(infer_op("gather", metas)["Out"].dims(), DDim({-1, -1}));
}

}  // namespace
}  // namespace pten::test

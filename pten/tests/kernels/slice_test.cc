#include <numeric>

#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

// The indices [begin, end) of an axis.
struct Kept {
  int axis;
  int64_t begin;
  int64_t end;
};

Array Keep(Array x, const std::vector<Kept>& ranges) {
  for (const auto& [axis, begin, end] : ranges) {
    std::vector<int64_t> indices(static_cast<size_t>(end - begin));
    std::iota(indices.begin(), indices.end(), begin);
    x = Take(x, axis, indices);
  }
  return x;
}

TEST(Slice, ViewsTheRanges) {
  const struct {
    IntArray axes, starts, ends, decrease_axis;
    std::vector<Kept> kept;
    DDim shape;
  } cases[] = {
      {{}, {}, {}, {}, {}, {4, 1, 5, 6}},
      {{0}, {1}, {3}, {}, {{0, 1, 3}}, {2, 1, 5, 6}},
      {{3, -2}, {-4, 1}, {-1, 4}, {}, {{3, 2, 5}, {2, 1, 4}}, {4, 1, 3, 3}},
      {{0, 3}, {-99, 2}, {2, 99}, {}, {{0, 0, 2}, {3, 2, 6}}, {2, 1, 5, 4}},
      {{1, 2}, {INT64_MIN, INT64_MIN}, {INT64_MAX, INT64_MAX}, {}, {}, {4, 1, 5, 6}},
      {{2}, {3}, {1}, {}, {{2, 0, 0}}, {4, 1, 0, 6}},
      {{2}, {7}, {9}, {}, {{2, 0, 0}}, {4, 1, 0, 6}},
      {{2}, {-1}, {0}, {}, {{2, 0, 0}}, {4, 1, 0, 6}},
      {{2}, {3}, {4}, {2}, {{2, 3, 4}}, {4, 1, 6}},
      {{0}, {1}, {2}, {-3}, {{0, 1, 2}}, {1, 5, 6}},
      {{0, 2}, {1, 2}, {2, 2}, {0}, {{0, 1, 2}, {2, 0, 0}}, {1, 0, 6}},
      {{-1}, {-1}, {0}, {3}, {{3, 5, 6}}, {4, 1, 5}},
      {{0, 2, 3}, {2, -2, 0}, {3, -1, 1}, {0, 1, 2, 3}, {{0, 2, 3}, {2, 3, 4}, {3, 0, 1}}, {}},
  };
  for (const auto& c : cases) {
    const OpUnderTest op = {
        .call = [&](const Tensors& in,
                    Tensor*) { return slice(in[0], c.axes, c.starts, c.ends, c.decrease_axis); },
        .reference = [&](const Arrays& in) { return Reshape(Keep(in[0], c.kept), c.shape); },
        .result = Result::kView};
    for (const DataType dtype : kAllDtypes) {
      EXPECT_TRUE(MatchesReference(op, {RandomBits(dtype, {4, 1, 5, 6})}))
          << c.starts << " to " << c.ends << " on " << c.axes;
    }
  }
}

TEST(Slice, WritesThroughToX) {
  const Tensor x = TensorOf(Arange(INT32, {2, 3}));
  Tensor corner = slice(slice(x, {1}, {1}, {3}), {0, 1}, {1, 1}, {2, 2});
  assign(Full({1, 1}, 9, INT32), &corner);
  EXPECT_TRUE(Holds(x, {2, 3}, {0, 1, 2, 3, 4, 9}));
}

TEST(Slice, TakesEmptyAnd0DTensors) {
  EXPECT_TRUE(Holds(slice(TensorOf(Array(INT32, {0, 5})), {0, 1}, {0, 1}, {2, 4}), {0, 3}, {}));
  EXPECT_TRUE(Holds(slice(Full({}, 7), {}, {}, {}), {}, {7}));
}

// Paddle's programs write 10000000 for "the end".
TEST(Slice, FindsTheLastElementOfAVeryLongAxis) {
  constexpr int64_t kLength = 10'000'003;
  Array values(UINT8, {kLength});
  values.set(kLength - 1, 7);
  const Tensor x = TensorOf(values);
  for (const int64_t end : {int64_t{0}, int64_t{10'000'000}, int64_t{INT32_MAX}, INT64_MAX}) {
    EXPECT_TRUE(Holds(slice(x, {0}, {-1}, {end}, {0}), {}, {7})) << end;
    EXPECT_TRUE(Holds(strided_slice(x, {0}, {-1}, {end}, {1}, {0}), {}, {7})) << end;
  }
  EXPECT_EQ(slice(x, {0}, {0}, {10'000'000}).numel(), 10'000'000);
  EXPECT_EQ(slice(x, {0}, {0}, {INT64_MAX}).numel(), kLength);
}

TEST(Slice, TakesBoundsFromTensors) {
  const Tensor x = TensorOf(Arange(FLOAT32, {3, 4}));
  for (const IntArray& starts : SpellingsOf({1, -3})) {
    for (const IntArray& ends : SpellingsOf({INT32_MAX, 3})) {
      EXPECT_TRUE(Holds(slice(x, {0, 1}, starts, ends), {2, 2}, {5, 6, 9, 10}));
    }
  }
}

TEST(Slice, InfersWithUnknownSizes) {
  const auto infer = [](const DDim& shape, const IntArray& starts, const IntArray& decrease_axis) {
    MetaTensor out;
    SliceInferMeta(MetaTensor(FLOAT32, shape), {0, 1}, starts, {2, 4}, decrease_axis, &out);
    return out.dims();
  };
  EXPECT_EQ(infer({-1, 6, -1}, {1, 1}, {}), DDim({-1, 3, -1}));
  EXPECT_EQ(infer({-1, 6, 7}, {1, 1}, {0}), DDim({3, 7}));
  EXPECT_EQ(infer({5, 6, 7}, WithUnknown<int64_t>({1, 0}, 1), {}), DDim({1, -1, 7}));
  EXPECT_EQ(infer({5, 6, 7}, WithUnknown<int64_t>({1, 0}, 1), {1}), DDim({1, 7}));
}

TEST(Slice, RefusesBadArguments) {
  using enum ErrorCode;
  const struct {
    IntArray axes, starts, ends, decrease_axis;
    ErrorCode code;
    std::string message;
  } cases[] = {
      {{2}, {0}, {1}, {}, kOutOfRange, "axis 2 in axes [2] is out of range for x of rank 2"},
      {{-3}, {0}, {1}, {}, kOutOfRange, "axis -3 in axes [-3] is out of range"},
      {{1LL << 32}, {0}, {1}, {}, kOutOfRange, "axis 4294967296 in axes"},
      {{0}, {0}, {1}, {2}, kOutOfRange, "axis 2 in decrease_axis [2] is out of range"},
      {{1, -1}, {0, 0}, {1, 1}, {}, kInvalidArgument, "axes [1, -1] names axis 1 twice"},
      {{0}, {0}, {1}, {0, 0}, kInvalidArgument, "decrease_axis [0, 0] names axis 0 twice"},
      {{0},
       {0, 0},
       {1},
       {},
       kInvalidArgument,
       "axes [0], starts [0, 0] and ends [1] must have the same length"},
      {{0}, {0}, {}, {}, kInvalidArgument, "axes [0], starts [0] and ends [] must"},
      {{0},
       {0},
       {2},
       {0},
       kInvalidArgument,
       "axis 0 is in decrease_axis, so its length must be 1, but it is 2"},
      {{0},
       {3},
       {4},
       {0},
       kInvalidArgument,
       "axis 0 is in decrease_axis, so its length must be 1, but it is 0"},
  };
  for (const auto& c : cases) {
    EXPECT_THAT(
        [&] {
          slice(Empty({3, 4}), c.axes, c.starts, c.ends, c.decrease_axis);
        },
        ThrowsError(c.code, "slice: " + c.message));
  }
}

}  // namespace
}  // namespace pten::test

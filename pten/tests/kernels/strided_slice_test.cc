// What strided_slice adds to slice, whose tests cover the axes and their errors.
#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

// Walks from `start` towards `end`, as Python does.
std::vector<int64_t> Indices(int64_t size, int64_t start, int64_t end, int64_t step) {
  if (start < 0) start += size;
  if (end < 0) end += size;
  std::vector<int64_t> indices;
  if (step > 0) {
    for (int64_t i = start < 0 ? 0 : start; i < end && i < size; i += step) indices.push_back(i);
  } else {
    for (int64_t i = start < size ? start : size - 1; i > end && i >= 0; i += step) {
      indices.push_back(i);
    }
  }
  return indices;
}

TEST(StridedSlice, ViewsTheSteps) {
  const struct {
    IntArray axes, starts, ends, strides;
  } cases[] = {
      {{3}, {0}, {7}, {2}},
      {{-1}, {-1}, {INT64_MIN}, {-1}},
      {{0, 2, 3}, {3, 1, 99}, {0, 5, -99}, {-2, 3, -3}},
      {{1, 2}, {0, -1}, {1, 0}, {5, -9}},
      {{0, 2}, {1, 1}, {4, 4}, {2, -1}},
  };
  for (const auto& c : cases) {
    const OpUnderTest op = {
        .call = [&](const Tensors& in,
                    Tensor*) { return strided_slice(in[0], c.axes, c.starts, c.ends, c.strides); },
        .reference =
            [&](const Arrays& in) {
              Array y = in[0];
              for (size_t i = 0; i < c.axes.size(); ++i) {
                const auto axis = static_cast<int>((c.axes[i] + 4) % 4);
                y = Take(y, axis, Indices(y.shape[axis], c.starts[i], c.ends[i], c.strides[i]));
              }
              return y;
            },
        .result = Result::kView};
    for (const DataType dtype : kAllDtypes) {
      EXPECT_TRUE(MatchesReference(op, {RandomBits(dtype, {4, 1, 5, 7})}))
          << c.starts << " to " << c.ends << " by " << c.strides << " on " << c.axes;
    }
  }
}

TEST(StridedSlice, FollowsPythonForAllSmallBounds) {
  for (const int64_t size : {0, 1, 2, 5}) {
    const Array values = Arange(INT32, {size});
    const Tensor x = TensorOf(values, Form::kMirrored);
    for (int64_t start = -7; start <= 7; ++start) {
      for (int64_t end = -7; end <= 7; ++end) {
        for (const int64_t step : {-6, -3, -2, -1, 1, 2, 3, 6}) {
          ASSERT_TRUE(Holds(strided_slice(x, {0}, {start}, {end}, {step}),
                            Take(values, 0, Indices(size, start, end, step))))
              << start << ':' << end << ':' << step << " of " << size;
        }
      }
    }
  }
}

TEST(StridedSlice, AgreesWithValuesObservedFromPaddle331) {
  const struct {
    int64_t start, end, step;
    std::vector<Number> expected;
  } cases[] = {
      {8, 2, -3, {8, 5}},       {8, 1, -3, {8, 5, 2}},
      {-1, -11, -4, {9, 5, 1}}, {20, -20, -3, {9, 6, 3, 0}},
      {-20, 20, 4, {0, 4, 8}},  {5, -1, -1, {}},
      {2, 8, -1, {}},           {-20, -30, -1, {}},
  };
  const Tensor x = TensorOf(Arange(FLOAT32, {10}));
  for (const auto& [start, end, step, expected] : cases) {
    EXPECT_TRUE(Holds(strided_slice(x, {0}, {start}, {end}, {step}), FromValues(FLOAT32, expected)))
        << start << ':' << end << ':' << step;
  }
}

TEST(StridedSlice, TakesExtremeSteps) {
  const Tensor x = TensorOf(Arange(INT32, {5, 2}));
  EXPECT_TRUE(Holds(strided_slice(x, {0}, {1}, {INT64_MAX}, {INT64_MAX}), {1, 2}, {2, 3}));
  EXPECT_TRUE(Holds(strided_slice(x, {0}, {INT64_MAX}, {INT64_MIN}, {INT64_MIN}), {1, 2}, {8, 9}));
}

TEST(StridedSlice, DoesNotComputeWithTheStridesOfAnEmptyTensor) {
  const float* none = nullptr;
  const Tensor x = from_blob(none, {0, 9}, FLOAT32, {.strides = {1, INT64_MAX}});
  const Tensor y = strided_slice(x, {1}, {2}, {9}, {3});
  EXPECT_EQ(y.dims(), DDim({0, 3}));
  EXPECT_EQ(y.strides(), x.strides());
}

TEST(StridedSlice, GivesNegativeStridesThatEveryOperatorTakes) {
  const Tensor x = TensorOf(Arange(FLOAT32, {2, 3}));
  const Tensor y = strided_slice(x, {0, 1}, {-1, -1}, {INT64_MIN, INT64_MIN}, {-1, -2});
  EXPECT_EQ(y.strides(), DDim({-3, -2}));
  EXPECT_EQ(y.strided_data<float>(), x.data<float>() + 5);
  EXPECT_TRUE(Holds(y, {2, 2}, {5, 3, 2, 0}));
  EXPECT_TRUE(Holds(add(y, y), {2, 2}, {10, 6, 4, 0}));
  EXPECT_TRUE(
      Holds(interpolate(reshape(y, {1, 2, 2}), {.size = {3}}), {1, 2, 3}, {5, 5, 3, 2, 2, 0}));
}

TEST(StridedSlice, DecreasesOnlyTheNamedAxes) {
  const Tensor x = TensorOf(Arange(INT32, {4, 3}));
  EXPECT_TRUE(Holds(strided_slice(x, {0}, {2}, {0}, {-5}, {0}), {3}, {6, 7, 8}));
  EXPECT_TRUE(Holds(strided_slice(x, {0, 1}, {2, 1}, {3, 1}, {1, 1}, {0}), {0}, {}));
}

TEST(StridedSlice, TakesStepsFromTensors) {
  const Tensor x = TensorOf(Arange(FLOAT32, {3, 4}));
  for (const IntArray& starts : SpellingsOf({0, -1})) {
    for (const IntArray& strides : SpellingsOf({2, -2})) {
      EXPECT_TRUE(Holds(strided_slice(x, {0, 1}, starts, {3, 0}, strides), {2, 2}, {3, 1, 11, 9}));
    }
  }
}

TEST(StridedSlice, InfersWithUnknownSizes) {
  MetaTensor out;
  StridedSliceInferMeta(MetaTensor(FLOAT32, {-1, 9, 9}), {0, 1, 2}, {0, 0, 0}, {8, 8, 8},
                        WithUnknown<int64_t>({2, 3, 0}, 2), {}, &out);
  EXPECT_EQ(out.dims(), DDim({-1, 3, -1}));
}

TEST(StridedSlice, RefusesBadSteps) {
  const Tensor x = Empty({10});
  EXPECT_ERROR(kInvalidArgument, "strided_slice: strides [0] must not contain 0",
               strided_slice(x, {0}, {1}, {5}, {0}));
  EXPECT_ERROR(kInvalidArgument, "strided_slice: axes [0] and strides [] must have the same length",
               strided_slice(x, {0}, {1}, {5}, {}));
  EXPECT_ERROR(kOutOfRange, "strided_slice: axis -2 in axes [-2] is out of range",
               strided_slice(x, {-2}, {1}, {5}, {1}));
}

}  // namespace
}  // namespace pten::test

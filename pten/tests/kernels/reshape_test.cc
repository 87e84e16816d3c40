#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

TEST(Reshape, KeepsTheElementsInOrder) {
  const struct {
    DDim from;
    IntArray shape;
    DDim to;
  } cases[] = {
      {{2, 3, 4}, {24}, {24}},
      {{2, 3, 4}, {4, 3, 2}, {4, 3, 2}},
      {{2, 3, 4}, {-1}, {24}},
      {{2, 3, 4}, {3, -1, 2}, {3, 4, 2}},
      {{2, 3, 4}, {0, -1}, {2, 12}},
      {{2, 3, 4}, {-1, 0, 2, 2}, {2, 3, 2, 2}},
      {{2, 1, 6}, {1, 2, 1, 2, 1, 3, 1, 1, 1}, {1, 2, 1, 2, 1, 3, 1, 1, 1}},
      {{1, 1}, {}, {}},
      {{}, {-1, 1}, {1, 1}},
      // For an empty x, a 0 is a real 0.
      {{3, 0}, {1, 3, 0}, {1, 3, 0}},
      {{3, 2, 0}, {0, 0}, {0, 0}},
      {{3, 0}, {-1, 5}, {0, 5}},
      // As observed from Paddle 3.3.1.
      {{3, 2, 0}, {0, -1}, {0, 6}},
      {{0, 6}, {0, 2, -1}, {0, 2, 3}},
  };
  for (const auto& c : cases) {
    const OpUnderTest op = {
        .call = [&](const Tensors& in, Tensor*) { return reshape(in[0], c.shape); },
        .reference = [&](const Arrays& in) { return Reshape(in[0], c.to); },
        .result = Result::kViewOrCopy};
    for (const DataType dtype : kAllDtypes) {
      EXPECT_TRUE(MatchesReference(op, {RandomBits(dtype, c.from)})) << "to " << c.shape;
    }
  }
}

int64_t OffsetOf(int64_t i, const DDim& shape, const DDim& strides) {
  const DDim index = Unravel(i, shape);
  int64_t offset = 0;
  for (int axis = 0; axis < shape.size(); ++axis) offset += index[axis] * strides[axis];
  return offset;
}

// By brute force: each stride can only be the step to index 1 of its axis.
bool CanBeViewedAs(const Tensor& x, const DDim& shape) {
  DDim strides = shape;
  int64_t inner = 1;
  for (int axis = shape.size() - 1; axis >= 0; inner *= shape[axis--]) {
    strides[axis] = shape[axis] == 1 ? 0 : OffsetOf(inner, x.dims(), x.strides());
  }
  for (int64_t i = 0; i < x.numel(); ++i) {
    if (OffsetOf(i, shape, strides) != OffsetOf(i, x.dims(), x.strides())) return false;
  }
  return true;
}

TEST(Reshape, IsAViewWheneverOneExists) {
  const DDim limits = {12, 12, 12, 12};
  std::vector<DDim> shapes;
  for (int64_t i = 0; i < product(limits); ++i) {
    DDim shape = Unravel(i, limits);
    for (int64_t& size : shape) ++size;
    if (product(shape) == 12) shapes.push_back(shape);
  }
  for (const Form form : AllForms()) {
    for (const DDim& from : shapes) {
      const Tensor x = TensorOf(Arange(INT32, from), form);
      for (const DDim& to : shapes) {
        const Tensor y = reshape(x, to);
        ASSERT_TRUE(Holds(y, Reshape(Read(x), to))) << from << " with strides " << x.strides();
        ASSERT_EQ(SharesMemory(x, y), CanBeViewedAs(x, to))
            << from << " with strides " << x.strides() << " to " << to;
      }
    }
  }
}

TEST(Reshape, WritesThroughToX) {
  const Tensor x = TensorOf(Arange(INT32, {2, 2}));
  Tensor third = reshape(x, {4}).slice(2, 3);
  assign(Full({1}, 9, INT32), &third);
  EXPECT_TRUE(Holds(x, {2, 2}, {0, 1, 9, 3}));
}

TEST(Reshape, TakesTheShapeFromTensors) {
  const Array x = Arange(FLOAT32, {2, 12});
  for (const IntArray& shape : SpellingsOf({0, -1, 4})) {
    EXPECT_TRUE(Holds(reshape(TensorOf(x), shape), Reshape(x, {2, 3, 4})));
  }
}

TEST(Reshape, InfersWithUnknownSizes) {
  const struct {
    DDim from;
    IntArray shape;
    DDim to;
  } cases[] = {
      {{-1, 6}, {0, 2, 3}, {-1, 2, 3}},
      {{-1, 6}, {0, 2, -1}, {-1, 2, 3}},
      {{-1, 6}, {-1, 3}, {-1, 3}},
      {{-1, 6}, {4, 3}, {4, 3}},
      {{-1}, {3, 0}, {3, 0}},
      {{4, 6}, WithUnknown<int64_t>({0, 3}, 0), {-1, 3}},
      {{4, 6}, WithUnknown<int64_t>({2, 0, -1}, 1), {2, -1, -1}},
  };
  for (const auto& [from, shape, to] : cases) {
    MetaTensor out;
    ReshapeInferMeta(MetaTensor(FLOAT32, from), shape, &out);
    EXPECT_EQ(out.dims(), to) << from << " to " << shape;
  }
  MetaTensor out;
  EXPECT_ERROR(kInvalidArgument, "shape [0, 4] does not fit x, which has shape [-1, 6]",
               ReshapeInferMeta(MetaTensor(FLOAT32, {-1, 6}), {0, 4}, &out));
}

TEST(Reshape, RefusesBadShapes) {
  const struct {
    DDim from;
    IntArray shape;
    std::string message;
  } cases[] = {
      {{2, 3}, {7}, "shape [7] does not fit x, which has shape [2, 3] and 6 elements"},
      {{2, 3}, {}, "shape [] does not fit x"},
      {{2, 3}, {4, -1}, "shape [4, -1] does not fit x"},
      {{2, 3}, {-1, -1}, "shape [-1, -1] may have one -1, and no other negative size"},
      {{2, 3}, {-2, -3}, "shape [-2, -3] may have one -1"},
      {{2, 3}, {2, 3, 0}, "the 0 at position 2 of shape [2, 3, 0] copies a size of x"},
      {{2, 3}, {1, 1, 1, 1, 1, 1, 1, 1, 2, 3}, "rank must be at most 9, but is 10"},
      {{2, 0}, {2}, "shape [2] does not fit x"},
      {{2, 0}, {0, 0, -1}, "the -1 in shape [0, 0, -1] could be any size"},
      {{0, 3, 0}, {0, -1}, "the -1 in shape [0, -1] could be any size"},
      // The product wraps to 4 in 64 bits.
      {{4}, {(1LL << 62) + 1, 4}, "shape [4611686018427387905, 4] does not fit x"},
      {{4}, {(1LL << 62) + 1, 4, -1}, "shape [4611686018427387905, 4, -1] does not fit x"},
  };
  for (const auto& c : cases) {
    EXPECT_ERROR(kInvalidArgument, "reshape: " + c.message, reshape(Empty(c.from), c.shape));
  }
}

}  // namespace
}  // namespace pten::test

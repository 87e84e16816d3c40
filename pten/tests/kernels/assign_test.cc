// assign, and with it the strided copy that other kernels use.
#include <random>

#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

const OpUnderTest kAssign = {
    .call = [](const Tensors& in, Tensor* out) { return assign(in[0], out); },
    .reference = [](const Arrays& in) { return in[0]; },
    .result = Result::kElementwise};

void CheckEachSize(const DDim& shape, const std::vector<Form>& forms = AllForms()) {
  for (const DataType dtype : kDtypeOfEachSize) {
    EXPECT_TRUE(MatchesReference(kAssign, {RandomBits(dtype, shape)}, forms));
  }
}

TEST(Assign, TakesEveryDtypeAndRank) {
  for (const DDim& shape : {DDim{}, DDim{0}, DDim{2, 0, 3}, DDim{1, 1}, DDim{2, 3, 1, 19},
                            DDim{2, 1, 2, 3, 1, 2, 2, 2, 2}}) {
    for (const DataType dtype : kAllDtypes) {
      EXPECT_TRUE(MatchesReference(kAssign, {RandomBits(dtype, shape)}));
    }
  }
}

TEST(Assign, RowsAroundEachVectorSize) {
  for (const int64_t width :
       {2, 3, 4, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 257}) {
    CheckEachSize({3, width});
  }
}

// Up to 4 planes are interleaved or picked apart. More are transposed in squares, with edges.
TEST(Assign, Transposes) {
  const int64_t sides[] = {2, 3, 4, 5, 8, 15, 16, 17, 33, 67};
  for (const int64_t rows : sides) {
    for (const int64_t cols : sides) {
      CheckEachSize({2, rows, cols}, {Form::kContiguous, Form::kChannelsLast});
    }
  }
}

TEST(Assign, ManyTilesAndThreads) {
  for (const DDim& shape : {DDim{70'001}, DDim{263, 259}, DDim{2, 3, 101, 113}, DDim{23'003, 3}}) {
    for (const DataType dtype : {UINT8, FLOAT32}) {
      EXPECT_TRUE(MatchesReference(kAssign, {RandomBits(dtype, shape)}));
    }
  }
}

TEST(Assign, OutputLargerThanTheCache) {
  SKIP_UNLESS_CPU();
  EXPECT_TRUE(MatchesReference(kAssign, {RandomBits(INT64, {2053, 2051})}, {Form::kOffset}));
}

// Every pair of forms, where the other tests have one side contiguous or both alike.
TEST(Assign, RandomShapesBetweenAnyTwoForms) {
  std::mt19937 random(1);
  for (const Form from : AllForms()) {
    for (const Form to : AllForms()) {
      if (IsBroadcast(to)) continue;
      DDim shape = DDim::Filled(static_cast<int>(2 + random() % 3), 0);
      for (int64_t& size : shape) size = 1 + static_cast<int64_t>(random() % 5);
      shape[static_cast<int>(random() % 2) + shape.size() - 2] *= 9;
      const DataType dtype = kDtypeOfEachSize[random() % std::size(kDtypeOfEachSize)];
      EXPECT_TRUE(MatchesReference(kAssign, {RandomBits(dtype, shape)}, {from, to}));
    }
  }
}

TEST(Assign, CopiesBetweenInterleavedViewsOfOneBuffer) {
  const Tensor x = TensorOf(Arange(INT32, {6}));
  Tensor odd = strided_slice(x, {0}, {1}, {6}, {2});
  assign(strided_slice(x, {0}, {0}, {6}, {2}), &odd);
  EXPECT_TRUE(Holds(x, {6}, {0, 0, 2, 2, 4, 4}));
}

TEST(Assign, RefusesABadOut) {
  const Tensor x = TensorOf(Arange(FLOAT32, {2, 2}));
  const Tensor other = Empty({4});
  const float* constants = other.data<float>();
  const auto into = [&](Tensor out) { assign(x, &out); };
  EXPECT_ERROR(kInvalidArgument, "assign: out must be float32[2, 2]", into(Empty({4})));
  EXPECT_ERROR(kInvalidArgument, "but is int32[2, 2]", into(Empty({2, 2}, INT32)));
  EXPECT_ERROR(kInvalidArgument, "assign: out partly overlaps x", into(transpose(x, {1, 0})));
  EXPECT_ERROR(kInvalidArgument, "assign: out must not be broadcast",
               into(TensorOf(Array(FLOAT32, {2, 2}), Form::kBroadcastInner)));
  EXPECT_ERROR(kPermissionDenied, "assign: out is read-only",
               into(from_blob(constants, {2, 2}, FLOAT32, {.place = TestPlace()})));
  EXPECT_TRUE(Holds(x, {2, 2}, {0, 1, 2, 3}));
}

}  // namespace
}  // namespace pten::test

#include "pten/core/int_array.h"

#include "pten/api/all.h"
#include "pten/tests/support/errors.h"

namespace pten {
namespace {

using testing::ElementsAre;

TEST(IntArray, TakesConstants) {
  EXPECT_THAT(IntArray({4, -1}), ElementsAre(4, -1));
  EXPECT_THAT(IntArray({0}), ElementsAre(0));
  EXPECT_THAT(IntArray(std::vector<int>{4, -1}), ElementsAre(4, -1));
  EXPECT_THAT(IntArray(DDim({2, 3})), ElementsAre(2, 3));
  EXPECT_FALSE(IntArray({4}).FromTensor());
  static_assert(!std::is_constructible_v<IntArray, std::vector<float>>);
}

TEST(IntArray, GrowsPastItsInlineStorage) {
  IntArray array;
  std::vector<int64_t> expected;
  for (int64_t i = 0; i < 300; ++i) {
    ASSERT_EQ(IntArray(array).GetData(), expected);
    array.push_back(i * i);
    expected.push_back(i * i);
  }
  EXPECT_EQ(IntArray(to_tensor(expected)).GetData(), expected);
}

TEST(IntArray, ReadsATensor) {
  const Tensor values = to_tensor<int16_t>({1, 2, 3, 4, 5});
  EXPECT_THAT(IntArray(values), ElementsAre(1, 2, 3, 4, 5));
  EXPECT_THAT(IntArray(strided_slice(values, {0}, {-1}, {INT64_MIN}, {-2})), ElementsAre(5, 3, 1));
  EXPECT_THAT(IntArray(full({}, 7, DataType::INT64)), ElementsAre(7));
  EXPECT_THAT(IntArray(empty({0}, DataType::INT32)), ElementsAre());
  EXPECT_TRUE(IntArray(values).FromTensor());
}

TEST(IntArray, ReadsAListOfTensors) {
  const Tensor two = to_tensor({2});
  const Tensor three = full({}, 3, DataType::INT64);
  EXPECT_THAT(IntArray({two, three}), ElementsAre(2, 3));
  EXPECT_THAT(IntArray(std::vector<Tensor>{three}), ElementsAre(3));
  EXPECT_TRUE(IntArray({two, three}).FromTensor());
  EXPECT_THAT(FloatArray({to_tensor({0.5F}), three}), ElementsAre(0.5, 3));
}

TEST(IntArray, RefusesTensorsThatAreNoListOfIntegers) {
  const Tensor pair = to_tensor({1, 2});
  EXPECT_ERROR(kInvalidArgument, "integers, but holds float32", IntArray(to_tensor({1.0F})));
  EXPECT_ERROR(kInvalidArgument, "has shape [1, 2]", IntArray(reshape(pair, {1, 2})));
  EXPECT_ERROR(kInvalidArgument, "must have one element", IntArray({pair, pair}));
  EXPECT_ERROR(kInvalidArgument, "does not fit in int64", IntArray(to_tensor({UINT64_MAX})));
  EXPECT_ERROR(kInvalidArgument, "undefined Tensor", IntArray(Tensor()));
  const int one = 1;
  EXPECT_ERROR(kInvalidArgument, "length of at most",
               IntArray(from_blob(&one, {int64_t{1} << 40}, DataType::INT32, {.strides = {0}})));
}

TEST(IntArray, MarksUnknownValues) {
  IntArray array = {2, 3, 4};
  array.set_unknown(1);
  EXPECT_EQ(ToString(array), "[2, ?, 4]");
}

}  // namespace
}  // namespace pten

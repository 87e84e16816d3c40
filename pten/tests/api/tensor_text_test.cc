#include <gmock/gmock.h>

#include <sstream>

#include "pten/api/all.h"
#include "pten/tests/support/counting.h"

namespace pten {
namespace {

using test::Counting;
using testing::EndsWith;

TEST(TensorText, AlignsColumnsAndSeparatesMatrices) {
  std::ostringstream stream;
  stream << Counting({2, 3, 2}).transpose({0, 2, 1});
  EXPECT_EQ(stream.str(), R"(Tensor(shape=[2, 2, 3], dtype=float32, place=cpu)
[[[ 0,  2,  4],
  [ 1,  3,  5]],

 [[ 6,  8, 10],
  [ 7,  9, 11]]])");
}

TEST(TensorText, KeepsLowRanksOnOneLine) {
  EXPECT_EQ(ToString(full({}, 0.1, DataType::FLOAT16)),
            "Tensor(shape=[], dtype=float16, place=cpu) 0.1");
  EXPECT_THAT(ToString(to_tensor({true, false})), EndsWith(") [ true, false]"));
  EXPECT_THAT(ToString(empty({2, 0})), EndsWith(") []"));
}

TEST(TensorText, WrapsLongRowsAndShowsAllOfAThousandElements) {
  const std::string text = ToString(Counting({1, 1000}));
  EXPECT_EQ(std::count(text.begin(), text.end(), ','), 3 + 999);
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) EXPECT_LE(line.size(), 100) << line;
}

TEST(TensorText, ShowsOnlyTheEndsOfALargeTensor) {
  EXPECT_THAT(ToString(Counting({1001})), EndsWith("[   0,    1,    2, ...,  998,  999, 1000]"));
  const int8_t one = 1;
  const Tensor huge = from_blob(&one, {int64_t{1} << 40, 2}, DataType::INT8, {.strides = {0, 0}});
  EXPECT_THAT(ToString(huge),
              EndsWith("[[1, 1],\n [1, 1],\n [1, 1],\n ...,\n [1, 1],\n [1, 1],\n [1, 1]]"));
}

TEST(TensorText, ShowsOneElementAtEachEndAtAHighRank) {
  const int8_t seven = 7;
  const std::string text = ToString(from_blob(&seven, DDim::Filled(kMaxRank, 6), DataType::INT8,
                                              {.strides = DDim::Filled(kMaxRank, 0)}));
  EXPECT_EQ(std::count(text.begin(), text.end(), '7'), 1 << kMaxRank);
}

TEST(TensorText, DescribesWhatItCannotRead) {
  const int value = 1;
  EXPECT_EQ(ToString(Tensor()), "Tensor(undefined)");
  EXPECT_THAT(ToString(Tensor(CPUPlace())), EndsWith("(not initialized)"));
  EXPECT_THAT(ToString(from_blob(&value, {1}, DataType::INT32,
                                 {.place = GPUPlace(), .layout = DataLayout::NHWC})),
              EndsWith("place=gpu:0, layout=NHWC) (in device memory)"));
}

TEST(TensorText, ListsSelectedRows) {
  EXPECT_THAT(ToString(selected_rows({7, 4}, Counting({2}), 10)),
              EndsWith("height=10, rows=[7, 4]) [0, 1]"));
}

}  // namespace
}  // namespace pten

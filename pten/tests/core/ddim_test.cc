#include "pten/core/ddim.h"

#include "pten/tests/support/errors.h"

namespace pten {
namespace {

TEST(DDim, HoldsUpToNineAxes) {
  DDim dims = DDim::Filled(9, 2);
  EXPECT_EQ(dims.to_vector(), std::vector<int64_t>(9, 2));
  EXPECT_ERROR(kInvalidArgument, "rank must be at most 9, but is 10", dims.push_back(2));
  EXPECT_EQ(dims.size(), 9);
  EXPECT_ERROR(kInvalidArgument, "but is 300", DDim(std::vector<int64_t>(300)));
}

TEST(DDim, ChecksAnAxisAndCountsFromTheEnd) {
  const DDim dims = {2, 3, 4};
  EXPECT_EQ(dims.at(2), 4);
  EXPECT_EQ(dims.at(-3), 2);
  for (const int64_t axis : {int64_t{3}, int64_t{-4}, int64_t{1} << 32, INT64_MIN}) {
    EXPECT_ERROR(kOutOfRange, "out of range for a tensor of rank 3", dims.at(axis)) << axis;
  }
}

TEST(DDim, ComparesAndPrints) {
  EXPECT_EQ(DDim({2, 3}), DDim(std::vector<int64_t>{2, 3}));
  EXPECT_NE(DDim({2, 3}), DDim({2, 4}));
  EXPECT_NE(DDim({2}), DDim({2, 0}));
  EXPECT_EQ(ToString(DDim({2, -1})), "[2, -1]");
  EXPECT_EQ(ToString(DDim()), "[]");
}

TEST(DDim, CountsElements) {
  EXPECT_EQ(product({}), 1);
  EXPECT_EQ(product({1 << 20, 1 << 20, 3}), int64_t{3} << 40);
  EXPECT_EQ(product({INT64_MAX, 1}), INT64_MAX);
  EXPECT_EQ(product({2, kUnknownDim, kUnknownDim}), kUnknownDim);
  EXPECT_EQ(product({kUnknownDim, 0}), 0);
}

TEST(DDim, RefusesACountThatWrapsOrIsNegative) {
  constexpr int64_t kWrapsToOne = (int64_t{1} << 62) + 1;
  EXPECT_ERROR(kInvalidArgument, "too large", product({kWrapsToOne, 4}));
  EXPECT_ERROR(kInvalidArgument, "too large", product({0, kWrapsToOne, 4}));
  EXPECT_ERROR(kInvalidArgument, "negative size -2", product({-2, -2}));
}

}  // namespace
}  // namespace pten

// Reductions past 2^31 elements, where a 32-bit index wraps. Each test needs under 5 GB.
#include <cstdint>

#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

constexpr int64_t kRows = 46'349;
constexpr int64_t kCols = 46'351;

Tensor LastOf(const Tensor& x) { return reshape(x, {-1}).slice(x.numel() - 1, x.numel()); }

// Ones, but for a 3 in the last element.
Tensor Marked() {
  const Tensor x = Full({kRows, kCols}, 1, UINT8);
  Tensor last = LastOf(x);
  assign(Full({1}, 3, UINT8), &last);
  return x;
}

TEST(LargeSum, ReachesTheLastElementAlongEachAxis) {
  const Tensor x = Marked();
  EXPECT_EQ(sum(x, {}, INT64).item<int64_t>(), kRows * kCols + 2);
  for (const int axis : {0, 1}) {
    std::vector<int64_t> expected(static_cast<size_t>(x.dims()[1 - axis]), x.dims()[axis]);
    expected.back() += 2;
    EXPECT_TRUE(sum(x, axis, INT64).to_vector<int64_t>() == expected) << "over axis " << axis;
  }
}

TEST(LargeSum, AddsDenseAndSparseInputsInPlace) {
  Tensor x = Marked();
  add_n({x, x}, &x);
  add_n({x, selected_rows({kRows - 1}, Full({1, kCols}, 5, UINT8), kRows)}, &x);
  EXPECT_EQ(LastOf(x).item<uint8_t>(), 11);
  EXPECT_EQ(sum(x, {}, INT64).item<int64_t>(), 2 * (kRows * kCols + 2) + 5 * kCols);
}

TEST(LargeExtremes, AreFoundInTheLastElement) {
  const Tensor x = Marked();
  EXPECT_EQ(max(x).item<uint8_t>(), 3);
  EXPECT_EQ(argmax(x).item<int64_t>(), kRows * kCols - 1);
  for (const int axis : {0, 1}) {
    const auto [values, indices] = max_with_index(x, axis);
    EXPECT_EQ(LastOf(values).item<uint8_t>(), 3) << "along axis " << axis;
    EXPECT_EQ(LastOf(indices).item<int64_t>(), x.dims()[axis] - 1) << "along axis " << axis;
  }
}

TEST(LargeProdAndAll, ReachTheLastElement) {
  const Tensor x = Marked();
  EXPECT_EQ(prod(x).item<int64_t>(), 3);
  EXPECT_TRUE(all(x).item<bool>());
  Tensor last = LastOf(x);
  assign(Full({1}, 0, UINT8), &last);
  EXPECT_FALSE(all(x).item<bool>());
}

TEST(LargeCumsum, ReachesTheLastElementAlongEachAxis) {
  const Tensor x = Marked();
  EXPECT_EQ(LastOf(cumsum(x, {}, UINT8)).item<uint8_t>(), (kRows * kCols + 2) % 256);
  for (const int axis : {0, 1}) {
    EXPECT_EQ(LastOf(cumsum(x, axis, UINT8)).item<uint8_t>(), (x.dims()[axis] + 2) % 256);
  }
}

// Every line is 2^15 equal logits.
TEST(LargeSoftmax, ReachesTheLastLine) {
  const Tensor x = expand(Full({1}, 1, FLOAT16), {(1 << 16) + 1, 1 << 15});
  EXPECT_TRUE(Holds(LastOf(softmax(x)), {1}, {0x1p-15}));
}

}  // namespace
}  // namespace pten::test

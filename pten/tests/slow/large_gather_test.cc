// Gathers past 2^31 elements, where a 32-bit index wraps. Each test needs under 3 GB.
#include <algorithm>
#include <cstdint>

#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

TEST(LargeGather, ReadsTheEndOfALongAxis) {
  constexpr int64_t kLength = (1LL << 31) + 12'346;
  Tensor x = full({kLength}, 1, UINT8);
  x.data<uint8_t>()[kLength - 1] = 3;
  const Tensor index = TensorOf(FromValues(INT64, {kLength - 1, 12'345, -1, -kLength}));
  EXPECT_TRUE(Holds(gather(x, index), {4}, {3, 1, 3, 1}));
  EXPECT_TRUE(Holds(gather(reshape(x, {-1, 2}), full({1}, -1, INT32)), {1, 2}, {1, 3}));
}

// Each output is ones, but for a 3 in the last element.
TEST(LargeGather, WritesTheEndOfALargeOutput) {
  constexpr int64_t kSide = 46'351;
  Tensor index = full({kSide}, 0, INT32);
  index.data<int32_t>()[kSide - 1] = 1;
  for (const int axis : {0, 1}) {
    Tensor x = full(axis == 0 ? DDim{2, kSide} : DDim{kSide, 2}, 1, UINT8);
    x.data<uint8_t>()[x.numel() - 1] = 3;
    Tensor out = full({kSide, kSide}, 0, UINT8);
    const uint8_t* data = gather(x, index, axis, &out).data<uint8_t>();
    EXPECT_EQ(std::count(data, data + out.numel(), 1), out.numel() - 1) << "along axis " << axis;
    EXPECT_EQ(data[out.numel() - 1], 3);
  }
}

}  // namespace
}  // namespace pten::test

// Gathers past 2^31 elements, where a 32-bit index wraps. Each test needs under 3 GB.
#include <algorithm>
#include <cstdint>
#include <vector>

#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

Tensor OnesThenAThree(const DDim& shape) {
  const Tensor bytes = full(shape, 1, UINT8);
  bytes.data<uint8_t>()[bytes.numel() - 1] = 3;
  return OnTestPlace(bytes);
}

TEST(LargeGather, ReadsTheEndOfALongAxis) {
  constexpr int64_t kLength = (1LL << 31) + 12'346;
  const Tensor x = OnesThenAThree({kLength});
  const Tensor index = TensorOf(FromValues(INT64, {kLength - 1, 12'345, -1, -kLength}));
  EXPECT_TRUE(Holds(gather(x, index), {4}, {3, 1, 3, 1}));
  EXPECT_TRUE(Holds(gather(reshape(x, {-1, 2}), Full({1}, -1, INT32)), {1, 2}, {1, 3}));
}

// Each output is ones, but for a 3 in the last element.
TEST(LargeGather, WritesTheEndOfALargeOutput) {
  constexpr int64_t kSide = 46'351;
  std::vector<int32_t> positions(kSide, 0);
  positions.back() = 1;
  const Tensor index = ToTensor(positions);
  for (const int axis : {0, 1}) {
    const Tensor x = OnesThenAThree(axis == 0 ? DDim{2, kSide} : DDim{kSide, 2});
    Tensor out = Full({kSide, kSide}, 0, UINT8);
    const Tensor on_host = OnHost(gather(x, index, axis, &out));
    const uint8_t* data = on_host.data<uint8_t>();
    EXPECT_EQ(std::count(data, data + out.numel(), 1), out.numel() - 1) << "along axis " << axis;
    EXPECT_EQ(data[out.numel() - 1], 3);
  }
}

}  // namespace
}  // namespace pten::test

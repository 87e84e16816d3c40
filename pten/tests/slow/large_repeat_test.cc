// Broadcasts whose results pass 2^31 elements. Each test needs under 5 GB.
#include <cstdint>
#include <cstring>

#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

constexpr int64_t kRows = 46'349;
constexpr int64_t kCols = 46'351;

// Row `i` of the matrix of bytes must be `expected(i)`.
testing::AssertionResult HoldsRows(const Tensor& matrix,
                                   FunctionRef<const std::byte*(int64_t)> expected) {
  if (matrix.numel() != kRows * kCols) return testing::AssertionFailure() << matrix.dims();
  const Tensor on_host = OnHost(matrix);
  const auto* row = static_cast<const std::byte*>(on_host.data());
  for (int64_t i = 0; i < kRows; ++i, row += kCols) {
    if (std::memcmp(row, expected(i), kCols) != 0)
      return testing::AssertionFailure() << "row " << i;
  }
  return testing::AssertionSuccess();
}

class LargeRepeat : public testing::Test {
 protected:
  const Array rows = RandomBits(UINT8, {2, kCols});
  const Array flags = RandomValues(BOOL, {kRows, 1});

 private:
  GuardedAllocator allocator_;  // Poisons, so that an element that is never written is wrong.
  CPUScope scope_{{.allocator = &allocator_}};
};

TEST_F(LargeRepeat, TilesOneAxis) {
  const Tensor row = TensorOf(Reshape(Take(rows, 0, {0}), {kCols}));
  EXPECT_TRUE(HoldsRows(tile(row, {kRows}), [&](int64_t) { return rows.at(0); }));
}

TEST_F(LargeRepeat, MakesAGrid) {
  const Array column = RandomBits(UINT8, {kRows});
  const Tensors grids =
      meshgrid({TensorOf(column), TensorOf(Reshape(Take(rows, 0, {0}), {kCols}))});
  std::vector<std::byte> filled;
  EXPECT_TRUE(HoldsRows(grids[0], [&](int64_t i) {
    filled.assign(kCols, *column.at(i));
    return filled.data();
  }));
  EXPECT_TRUE(HoldsRows(grids[1], [&](int64_t) { return rows.at(0); }));
}

TEST_F(LargeRepeat, SelectsRows) {
  const Tensor both = TensorOf(rows);
  EXPECT_TRUE(HoldsRows(where(TensorOf(flags), both.slice(0, 1), both.slice(1, 2)),
                        [&](int64_t i) { return rows.at(flags.get(i) != Real{0} ? 0 : kCols); }));
}

}  // namespace
}  // namespace pten::test

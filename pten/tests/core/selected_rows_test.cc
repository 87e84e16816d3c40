#include "pten/core/selected_rows.h"

#include "pten/backends/cpu/cpu_allocator.h"
#include "pten/tests/support/errors.h"

namespace pten {
namespace {

TEST(SelectedRows, HasTheMetadataOfItsValue) {
  SelectedRows sparse({7, 0}, 10);
  EXPECT_FALSE(sparse.initialized());
  *sparse.mutable_value() = DenseTensor(default_cpu_allocator(), {DataType::INT16, {2, 3}});
  EXPECT_TRUE(sparse.initialized());
  EXPECT_EQ(sparse.dtype(), DataType::INT16);
  EXPECT_EQ(sparse.dims(), DDim({2, 3}));
  EXPECT_EQ(sparse.GetCompleteDims(), DDim({10, 3}));
}

TEST(SelectedRows, FindsTheFirstPositionOfARow) {
  const SelectedRows sparse({7, 4, 4}, 10);
  EXPECT_TRUE(sparse.HasKey(4));
  EXPECT_EQ(sparse.Index(4), 1);
  EXPECT_FALSE(sparse.HasKey(1));
  EXPECT_ERROR(kNotFound, "row 1", sparse.Index(1));
}

TEST(SelectedRows, RefusesRowsOutsideItsHeight) {
  EXPECT_ERROR(kOutOfRange, "row 10 at position 1", SelectedRows({0, 10}, 10));
  EXPECT_ERROR(kOutOfRange, "row -1 at position 0", SelectedRows({-1}, 10));
  EXPECT_ERROR(kInvalidArgument, "height must not be negative", SelectedRows({}, -1));
}

}  // namespace
}  // namespace pten

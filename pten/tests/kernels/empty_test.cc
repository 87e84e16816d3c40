#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

TEST(Empty, HasTheShapeTheDtypeAndThePlace) {
  for (const DDim& shape : {DDim{}, DDim{5}, DDim{2, 3, 4}, DDim::Filled(kMaxRank, 2)}) {
    for (const DataType dtype : kAllDtypes) {
      const Tensor x = Empty(shape, dtype);
      SCOPED_TRACE(ToString(x.meta()));
      EXPECT_EQ(x.dims(), shape);
      EXPECT_EQ(x.dtype(), dtype);
      EXPECT_EQ(x.place(), TestPlace());
      EXPECT_TRUE(x.is_contiguous() && x.initialized());
    }
  }
}

TEST(Empty, AllocatesOnceOnTheCPUAndWritesNothing) {
  for (const DDim& shape : {DDim{}, DDim{5}, DDim{2, 3, 4}, DDim::Filled(kMaxRank, 2)}) {
    for (const DataType dtype : kAllDtypes) {
      GuardedAllocator allocator;
      const CPUScope scope({.allocator = &allocator});
      const Tensor x = empty(shape, dtype);
      SCOPED_TRACE(ToString(x.meta()));
      EXPECT_EQ(allocator.allocations(), 1);
      EXPECT_TRUE(IsPoison(Read(x).bytes));
    }
  }
}

TEST(Empty, MayHaveNoElements) {
  const Tensor x = Empty({1LL << 40, 0});
  EXPECT_EQ(x.numel(), 0);
  EXPECT_TRUE(x.initialized());
}

TEST(Empty, IsFloat32OnTheCPUByDefaultAndTakesTheShapeFromTensors) {
  for (const IntArray& shape : SpellingsOf({2, 0, 3})) {
    const Tensor x = empty(shape);
    EXPECT_EQ(ToString(x.meta()), "float32[2, 0, 3]");
    EXPECT_TRUE(x.is_cpu());
  }
}

TEST(Empty, InfersWithUnknownSizes) {
  MetaTensor out;
  EmptyInferMeta(WithUnknown<int64_t>({2, 0}, 1), INT8, CPUPlace(), &out);
  EXPECT_EQ(ToString(out), "int8[2, -1]");
}

TEST(Empty, RefusesBadArguments) {
  EXPECT_ERROR(kInvalidArgument, "empty: shape [2, -1] has the negative size -1", Empty({2, -1}));
  EXPECT_ERROR(kInvalidArgument, "empty: rank must be at most 9, but is 10",
               Empty({1, 1, 1, 1, 1, 1, 1, 1, 1, 1}));
  EXPECT_ERROR(kInvalidArgument, "empty: shape [4611686018427387905, 4] is too large",
               Empty({(1LL << 62) + 1, 4}));
  EXPECT_ERROR(kInvalidArgument, "empty: dtype", Empty({2}, UNDEFINED));
  // The count fits in 64 bits, but the bytes wrap to 4.
  EXPECT_ERROR(kResourceExhausted, "empty: cannot allocate", Empty({(1LL << 62) + 1}));
}

}  // namespace
}  // namespace pten::test

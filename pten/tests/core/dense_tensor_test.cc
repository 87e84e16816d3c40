#include "pten/core/dense_tensor.h"

#include "pten/backends/cpu/cpu_allocator.h"
#include "pten/tests/support/errors.h"

namespace pten {
namespace {

DenseTensor TwoByThree() { return {default_cpu_allocator(), {DataType::FLOAT32, {2, 3}}}; }

TEST(DenseTensor, CopiesShareMemoryButNotMetadata) {
  const DenseTensor tensor = TwoByThree();
  DenseTensor copy = tensor;
  copy.Resize({6});
  EXPECT_TRUE(copy.IsSharedBufferWith(tensor));
  EXPECT_EQ(copy.data<float>(), tensor.data<float>());
  EXPECT_EQ(tensor.dims(), DDim({2, 3}));
  EXPECT_EQ(tensor.place(), CPUPlace());
  EXPECT_FALSE(TwoByThree().IsSharedBufferWith(tensor));
  EXPECT_FALSE(DenseTensor().IsSharedBufferWith(DenseTensor()));
}

TEST(DenseTensor, AllocatesOnlyWhenItsMemoryWillNotDo) {
  DenseTensor tensor = TwoByThree();
  const DenseTensor original = tensor;
  tensor.Resize({5}).AllocateFrom(default_cpu_allocator(), DataType::FLOAT32);
  EXPECT_TRUE(tensor.IsSharedBufferWith(original));

  EXPECT_FALSE(tensor.Resize({7}).initialized());
  tensor.AllocateFrom(default_cpu_allocator(), DataType::FLOAT32);
  EXPECT_GE(tensor.capacity(), 7 * sizeof(float));

  tensor = original;
  tensor.AllocateFrom(default_cpu_allocator(), DataType::INT32);
  EXPECT_FALSE(tensor.IsSharedBufferWith(original));
  EXPECT_EQ(tensor.dtype(), DataType::INT32);
}

TEST(DenseTensor, RefusesToAllocateWithoutAShapeADataTypeOrRoom) {
  Allocator* allocator = default_cpu_allocator();
  EXPECT_ERROR(kPreconditionNotMet, "no shape",
               DenseTensor().AllocateFrom(allocator, DataType::INT8));
  EXPECT_ERROR(kInvalidArgument, "dtype", DenseTensor(allocator, {DataType::UNDEFINED, {1}}));
  EXPECT_ERROR(kInvalidArgument, "negative", DenseTensor(allocator, {DataType::INT8, {-1}}));
  EXPECT_ERROR(kResourceExhausted, "cannot allocate 18446744073709551616 bytes",
               DenseTensor(allocator, {DataType::FLOAT32, {int64_t{1} << 62}}));
}

TEST(DenseTensor, LooksAtExistingMemoryOnlyWithinItsBounds) {
  const DenseTensor owner = TwoByThree();
  const auto view = [&](int64_t size, int64_t stride, int64_t offset) {
    MetaTensor meta = owner.meta();
    meta.set_dims({size}, {stride});
    meta.set_offset(offset);
    return DenseTensor(owner.Holder(), meta);
  };
  EXPECT_EQ(view(4, 1, 2).data<float>(), owner.data<float>() + 2);
  EXPECT_EQ(view(3, -2, 4).strided_data<float>(), owner.data<float>() + 4);
  EXPECT_ERROR(kPreconditionNotMet, "allocation of 24 bytes", view(4, 1, 3));
  EXPECT_ERROR(kPreconditionNotMet, "allocation of 24 bytes", view(4, 1, -1));
  EXPECT_ERROR(kPreconditionNotMet, "allocation of 24 bytes", view(4, 2, 0));
  EXPECT_ERROR(kPreconditionNotMet, "allocation of 24 bytes", view(3, -2, 3));
  EXPECT_ERROR(kPreconditionNotMet, "no memory",
               DenseTensor(std::shared_ptr<Allocation>(), owner.meta()));
}

}  // namespace
}  // namespace pten

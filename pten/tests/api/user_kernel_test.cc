// A user's kernel for a built-in operator. Registration is for good, so each test has a process.
#include "pten/api/all.h"
#include "pten/tests/support/errors.h"
#include "pten/tests/support/fresh_process.h"

namespace pten {
namespace {

using testing::ElementsAre;

struct Seen {
  MetaTensor x;
  MetaTensor out;
} seen;

// Adds wrongly, so that a result shows which kernel ran.
void FakeAdd(const CPUContext& ctx, const DenseTensor& x, const DenseTensor& /*y*/,
             DenseTensor* out) {
  ctx.Alloc(out);
  seen = {x.meta(), out->meta()};
  *out->strided_data<int>() = -1;
}

void Register(FunctionRef<void(Kernel&)> configure) {
  Kernel kernel = Kernel::Make<FakeAdd>({Backend::CPU, DataLayout::NHWC, DataType::INT32});
  configure(kernel);
  KernelFactory::Instance().Register("add", kernel);
}

class UserKernel : public testing::Test {
 protected:
  Tensor EveryOther(int* first) {
    return from_blob(first, {2}, DataType::INT32, {.strides = {2}, .layout = DataLayout::NHWC});
  }

  int values[4] = {1, 2, 3, 4};
  const Tensor x = EveryOther(values);
  Tensor out = EveryOther(values + 1);
};

TEST_F(UserKernel, IsPickedForItsLayoutOnlyEvenAfterEarlierCalls) {
  test::RunIn({}, [&] {
    EXPECT_THAT(add(x, x).to_vector<int>(), ElementsAre(2, 6));
    Register([](Kernel& /*kernel*/) {});
    EXPECT_EQ(*add(x, x).data<int>(), -1);
    EXPECT_EQ(*run_op("elementwise_add", {{"X", x}, {"Y", x}})["Out"].data<int>(), -1);
    const Tensor planar = x.with_layout(DataLayout::NCHW);
    EXPECT_THAT(add(planar, planar).to_vector<int>(), ElementsAre(2, 6));
  });
}

TEST_F(UserKernel, GetsContiguousTensors) {
  test::RunIn({}, [&] {
    Register([](Kernel& /*kernel*/) {});
    add(x, x, &out);
    EXPECT_TRUE(seen.x.is_contiguous() && seen.out.is_contiguous());
    EXPECT_THAT(values, ElementsAre(1, -1, 3, testing::_));
  });
}

TEST_F(UserKernel, GetsViewsIfItAcceptsStrides) {
  test::RunIn({}, [&] {
    Register([](Kernel& kernel) { kernel.AcceptStrides(); });
    add(x, x, &out);
    EXPECT_EQ(seen.x.strides(), DDim({2}));
    EXPECT_THAT(values, ElementsAre(1, -1, 3, 4));
  });
}

TEST_F(UserKernel, GetsTheDataTypeThatItAsksFor) {
  test::RunIn({}, [&] {
    Register([](Kernel& kernel) { kernel.InputAt(0).SetDataType(DataType::FLOAT64); });
    add(x, x);
    EXPECT_EQ(seen.x.dtype(), DataType::FLOAT64);
  });
}

}  // namespace
}  // namespace pten

// Tensor::reshape, which old custom operators use to give an output its shape.
#include "pten/api/all.h"
#include "pten/tests/support/counting.h"
#include "pten/tests/support/errors.h"
#include "pten/tests/support/fresh_process.h"
#include "pten/tests/support/warning_log.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace pten {
namespace {

using test::Counting;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class DeprecatedReshape : public testing::Test {
 protected:
  const test::WarningLog log;
};

TEST_F(DeprecatedReshape, WarnsOnceWithTheReasonAndTheReplacements) {
  test::RunIn({}, [&] {
    Counting({4}).reshape({2, 2});
    Counting({4}).reshape({4, 1});
    EXPECT_THAT(
        log.messages(),
        ElementsAre(
            AllOf(HasSubstr("deprecated"), HasSubstr("element count, which a true reshape keeps"),
                  HasSubstr("pten::reshape"), HasSubstr("pten::empty"), HasSubstr("pten::full"))));
  });
}

TEST_F(DeprecatedReshape, ShapesATensorMadeFromAPlaceType) {
  Tensor x(PlaceType::kCPU);
  x.reshape({3, 4});
  EXPECT_THAT(x.shape(), ElementsAre(3, 4));
  EXPECT_FALSE(x.has_allocation());
  EXPECT_ERROR(kPreconditionNotMet, "call mutable_data first", assign(x));

  std::fill_n(x.mutable_data<float>(), 12, 2.0F);
  EXPECT_TRUE(x.initialized() && x.is_cpu());
  EXPECT_EQ(x.dtype(), DataType::FLOAT32);
  EXPECT_EQ(x.layout(), DataLayout::NCHW);
  EXPECT_EQ(add(x, x).to_vector<float>(), std::vector<float>(12, 4));
}

TEST_F(DeprecatedReshape, ActsInPlaceForEveryHandleButNotForViews) {
  Tensor x = Counting({2, 3});
  const Tensor handle = x;
  const Tensor view = reshape(x, {6});
  x.reshape({2, 1, 2});
  EXPECT_THAT(handle.shape(), ElementsAre(2, 1, 2));
  EXPECT_THAT(handle.to_vector<float>(), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(view.shape(), ElementsAre(6));
  EXPECT_EQ(x.mutable_data<float>(), view.data<float>());
}

TEST_F(DeprecatedReshape, LeavesAGrownTensorUnusableUntilMutableData) {
  Tensor x = Counting({2});
  const void* memory = x.data();
  x.reshape({1 << 20, 1 << 20});
  EXPECT_EQ(x.numel(), int64_t{1} << 40);
  x.reshape({2});
  EXPECT_EQ(x.data(), memory);

  x.reshape({3});
  const char* const grew = "does not fit in its allocation of 8 bytes; if Tensor::reshape grew it";
  EXPECT_FALSE(x.initialized());
  EXPECT_ERROR(kPreconditionNotMet, grew, x.data<float>());
  EXPECT_ERROR(kPreconditionNotMet, grew, x.to_vector<float>());
  EXPECT_ERROR(kPreconditionNotMet, grew, x.copy_to(CPUPlace(), true));
  EXPECT_ERROR(kPreconditionNotMet, "add: x cannot be used", add(x, Counting({3})));
  EXPECT_ERROR(kPreconditionNotMet, "reshape: x cannot be used", reshape(x, {-1}));
  EXPECT_ERROR(kPreconditionNotMet, "assign: out cannot be used", assign(Counting({3}), &x));

  std::fill_n(x.mutable_data<float>(), 3, 1.0F);
  EXPECT_THAT(add(x, x).to_vector<float>(), ElementsAre(2, 2, 2));
}

TEST_F(DeprecatedReshape, CountsTheOffsetOfASliceAgainstItsAllocation) {
  Tensor tail = Counting({4}).slice(2, 4);
  tail.reshape({1, 2});
  EXPECT_THAT(tail.to_vector<float>(), ElementsAre(2, 3));
  tail.reshape({3});
  EXPECT_FALSE(tail.initialized());
}

TEST_F(DeprecatedReshape, IsUnimplementedForAnythingButADenseTensor) {
  Tensor sparse = selected_rows({0, 4}, Counting({2, 3}), 10);
  EXPECT_ERROR(kUnimplemented, "Tensor::reshape: only DenseTensor is supported",
               sparse.reshape({6}));
  EXPECT_THAT(sparse.shape(), ElementsAre(2, 3));
  EXPECT_ERROR(kUnimplemented, "only DenseTensor is supported", Tensor().reshape({6}));
}

TEST_F(DeprecatedReshape, RefusesBadShapesAndStridedViews) {
  Tensor x = Counting({2, 3});
  EXPECT_ERROR(kInvalidArgument, "size -1; to infer a size, use pten::reshape", x.reshape({-1, 2}));
  EXPECT_ERROR(kInvalidArgument, "too large", x.reshape({INT64_MAX, 4}));
  EXPECT_ERROR(kInvalidArgument, "rank must be at most 9", x.reshape(std::vector<int64_t>(10, 1)));
  EXPECT_ERROR(kPreconditionNotMet, "use pten::reshape", x.transpose({1, 0}).reshape({6}));
  EXPECT_THAT(x.shape(), ElementsAre(2, 3));
}

}  // namespace
}  // namespace pten

#include "pten/api/all.h"
#include "pten/tests/support/concurrently.h"
#include "pten/tests/support/counting.h"
#include "pten/tests/support/errors.h"

namespace pten {
namespace {

using test::Counting;
using testing::ElementsAre;

class Prepared : public testing::Test {
 protected:
  const MetaTensor batch = {DataType::FLOAT32, {kUnknownDim, 2}};
  const MetaTensor vector = {DataType::FLOAT32, {kUnknownDim}};
  const MetaTensor number = {DataType::INT32, {1}};

  // Y comes first, to show that inputs go in the order in which they were prepared.
  const PreparedOp add_to_rows{"elementwise_add", {{"Y", vector}, {"X", batch}}, {{"axis", 0}}};
  const PreparedOp reshape_to{"reshape2", {{"X", batch}, {"ShapeTensor", {number, number}}}};
};

TEST_F(Prepared, ReadsItsInputsInTheLayoutsThatItWasPreparedWith) {
  const Tensor x = Counting({1, 4, 6, 3});
  const PreparedOp resize("interpolate", {{"x", x.meta()}}, {{"scale_factor", 2}});
  EXPECT_THAT(resize.Run({x.with_layout(DataLayout::NHWC)}).at(0).shape(),
              ElementsAre(1, 4, 12, 6));
}

TEST_F(Prepared, RunsOnAnySizeThatWasUnknown) {
  EXPECT_EQ(add_to_rows.outputs()["Out"].dims(), batch.dims());
  EXPECT_THAT(add_to_rows.Run({Counting({2}), Counting({2, 2})}).at(0).to_vector<float>(),
              ElementsAre(0, 1, 3, 4));
  EXPECT_THAT(add_to_rows.Run({Counting({3}), Counting({3, 2})}).at(0).to_vector<float>(),
              ElementsAre(0, 1, 3, 4, 6, 7));
}

TEST_F(Prepared, ReadsShapeTensorsAfreshOnEachRun) {
  const std::vector<Tensor> inputs = {Counting({6, 2}), to_tensor({0}), to_tensor({-1})};
  for (const int rows : {3, 4, 12}) {
    *inputs[1].data<int>() = rows;
    const std::vector<Tensor> results = reshape_to.Run(inputs);
    EXPECT_THAT(results.at(0).shape(), ElementsAre(rows, 12 / rows));
    EXPECT_THAT(results.at(1).shape(), ElementsAre(0, 6, 2));
  }
}

TEST_F(Prepared, ReadsAValueTensorAfreshOnEachRun) {
  const PreparedOp fill("fill_constant", {{"ValueTensor", number}}, {{"shape", {1}}});
  for (const int value : {3, 4}) EXPECT_EQ(fill.Run({to_tensor({value})}).at(0).item<int>(), value);
}

TEST_F(Prepared, RunsIntoPreallocatedOutputsWithoutAllocating) {
  struct : Allocator {
    std::shared_ptr<Allocation> Allocate(size_t /*bytes*/) override { return nullptr; }
  } no_memory;
  const Tensor x = Counting({2, 2});
  const std::vector<Tensor> to_add = {Counting({2}), x};
  const std::vector<Tensor> to_reshape = {x, to_tensor({1}), to_tensor({4})};
  const Tensor sum = empty({2, 2});
  const Tensor row = empty({1, 4});

  const CPUScope scope({.allocator = &no_memory});
  add_to_rows.Run(to_add, {sum});
  reshape_to.Run(to_reshape, {row});
  EXPECT_THAT(sum.to_vector<float>(), ElementsAre(0, 1, 3, 4));
  EXPECT_THAT(row.to_vector<float>(), ElementsAre(0, 1, 2, 3));
}

TEST_F(Prepared, RefusesOtherTensorsThanItWasPreparedFor) {
  const Tensor y = Counting({2});
  const Tensor x = Counting({2, 2});
  EXPECT_ERROR(kInvalidArgument, "elementwise_add: it was prepared for 2 input tensors, but got 1",
               add_to_rows.Run({y}));
  for (const Tensor& other : {Counting({2, 1}), Counting({2}), cast(x, DataType::FLOAT64)}) {
    EXPECT_ERROR(kInvalidArgument, "input X was prepared as float32[-1, 2]",
                 add_to_rows.Run({y, other}));
  }
  EXPECT_ERROR(kInvalidArgument, "1 outputs, but got 0", add_to_rows.Run({y, x}, {}));
  EXPECT_ERROR(kInvalidArgument, "1 outputs, but got 2", add_to_rows.Run({y, x}, {x, x}));
  EXPECT_ERROR(kInvalidArgument, "Out is an undefined", add_to_rows.Run({y, x}, {Tensor()}));
  EXPECT_ERROR(kInvalidArgument, "out must be float32[2, 2]", add_to_rows.Run({y, x}, {y}));
}

TEST_F(Prepared, RunsOnManyThreadsAtOnce) {
  test::Concurrently(4, [&](int thread) {
    const int rows = thread + 1;
    const Tensor x = Counting({rows, 2});
    for (int i = 0; i < 200; ++i) {
      const Tensor sum = add_to_rows.Run({full({rows}, i), x}).at(0);
      const Tensor column = reshape_to.Run({sum, to_tensor({2 * rows}), to_tensor({1})}).at(0);
      ASSERT_EQ(column.slice(rows, rows + 1).item<int>(), rows + i);
    }
  });
}

}  // namespace
}  // namespace pten

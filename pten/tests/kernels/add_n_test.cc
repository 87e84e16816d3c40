#include <memory>
#include <random>

#include "pten/core/selected_rows.h"
#include "pten/tests/support/harness.h"
#include "pten/tests/support/scratch_limit.h"

namespace pten::test {
namespace {

using enum DataType;
using enum Form;
using Rows = std::vector<int64_t>;

// From zero, and from left to right. Halves are added in float32, and rounded once.
Array Reference(const Arrays& terms) {
  const DataType dtype = terms[0].dtype;
  Array total(IsHalf(dtype) ? FLOAT32 : dtype, terms[0].shape);
  for (const Array& term : terms) total = Sum(total, AsType(term, total.dtype));
  return AsType(total, dtype);
}

const OpUnderTest kAddN = {.call = [](const Tensors& in, Tensor* out) { return add_n(in, out); },
                           .reference = Reference,
                           .result = Result::kElementwise,
                           .match = Match::kAnyNaN};

Arrays RandomTerms(size_t count, DataType dtype, const DDim& shape) {
  Arrays terms;
  while (terms.size() < count) terms.push_back(RandomValues(dtype, shape, terms.size()));
  return terms;
}

TEST(AddN, TakesEveryDtype) {
  for (const DataType dtype : kAllDtypes) {
    EXPECT_TRUE(MatchesReference(kAddN, RandomTerms(3, dtype, {2, 5, 31})));
    EXPECT_TRUE(MatchesReference(kAddN, {SpecialValues(dtype), SpecialValues(dtype)}, {kOffset}));
  }
}

TEST(AddN, TakesAnyNumberOfInputs) {
  for (const size_t count : {1, 2, 8, 9, 17, 20}) {
    for (const DataType dtype : {FLOAT32, BFLOAT16}) {
      EXPECT_TRUE(
          MatchesReference(kAddN, RandomTerms(count, dtype, {3, 27}), {kContiguous, kStepped}));
    }
  }
}

// A GPU takes them 32 at a time, and must neither round nor overwrite an input in between.
TEST(AddN, TakesManyInputsAndWritesIntoTheLast) {
  for (const size_t count : {32, 33, 70}) {
    for (const DataType dtype : {FLOAT16, FLOAT32, INT8, COMPLEX64}) {
      const Arrays terms = RandomTerms(count, dtype, {3, 7});
      Tensors inputs;
      for (const Array& term : terms) inputs.push_back(TensorOf(term));
      Tensor out = inputs.back();
      EXPECT_TRUE(Holds(add_n(inputs, &out), Reference(terms))) << count << " of " << dtype;
    }
  }
}

TEST(AddN, TakesRowsThatAreWholePacks) {
  for (const DataType dtype : {FLOAT16, FLOAT32}) {
    const Tensor wide = TensorOf(RandomValues(dtype, {3, 2, 48}));
    for (const int64_t width : {16, 18}) {
      const Tensor rows = expand(TensorOf(RandomValues(dtype, {width}, 1)), {3, 2, width});
      for (const int64_t first : {8, 9}) {
        const Tensor part = slice(wide, {2}, {first}, {first + width});
        EXPECT_TRUE(Holds(add_n({part, rows}), Reference({Read(part), Read(rows)})));
      }
    }
    EXPECT_TRUE(MatchesReference(kAddN, RandomTerms(2, dtype, {3, 16}),
                                 {kContiguous, kCropped, kStepped, kOffset}));
  }
}

TEST(AddN, TakesSmallAndLargeShapes) {
  for (const DDim& shape : {DDim{}, DDim{1}, DDim{0, 3}}) {
    EXPECT_TRUE(MatchesReference(kAddN, RandomTerms(2, FLOAT32, shape)));
  }
  for (const DataType dtype : {FLOAT32, FLOAT16}) {
    EXPECT_TRUE(MatchesReference(kAddN, RandomTerms(4, dtype, {2, 19, 23, 41}),
                                 {kContiguous, kChannelsLast}));
  }
}

TEST(AddN, WritesOutputsLargerThanTheCache) {
  SKIP_UNLESS_CPU();
  constexpr int64_t kLength = 700'001;
  const Array x = Arange(FLOAT32, {kLength});
  const Tensors inputs(9, TensorOf(x));
  Array expected = x;
  for (int64_t i = 0; i < kLength; ++i) expected.set(i, static_cast<Real>(9 * i));
  EXPECT_TRUE(Holds(add_n(inputs), expected));
  Tensor unaligned = Empty({kLength + 1}).slice(1, kLength + 1);
  EXPECT_TRUE(Holds(add_n(inputs, &unaligned), expected));
  EXPECT_TRUE(ScratchIsWithinLimit({inputs[0]}, [&] { return add_n(inputs); }));
}

TEST(AddN, TakesEachInputWithOtherStrides) {
  const std::vector<Form> row_major = {kCropped, kStepped,  kContiguous,
                                       kFlipped, kMirrored, kBroadcastInner};
  for (const std::vector<Form>& forms : {AllForms(), row_major}) {
    Tensors inputs;
    Arrays terms;
    for (const Form form : forms) {
      inputs.push_back(TensorOf(RandomValues(FLOAT32, {3, 5, 7, 70}, inputs.size()), form));
      terms.push_back(Read(inputs.back()));
    }
    EXPECT_TRUE(Holds(add_n(inputs), Reference(terms)));
  }
}

TEST(AddN, WritesIntoAnInputThatComesTwice) {
  Tensors inputs;
  for (int k = 0; k < 9; ++k) inputs.push_back(Full({5000}, 1 << k));
  inputs.push_back(inputs[0]);
  const auto all = [](Real value) { return BroadcastTo(FromValues(FLOAT32, {value}), {5000}); };
  EXPECT_TRUE(Holds(add_n(inputs), all(512)));
  Tensor out = inputs[0];
  add_n(inputs, &out);
  EXPECT_TRUE(Holds(inputs[0], all(512)));
  for (size_t k = 1; k < 9; ++k) EXPECT_TRUE(Holds(inputs[k], all(1 << k)));
}

TEST(AddN, SkipsInputsWithNoElements) {
  const Tensor x = ToTensor({1.F, 2.F});
  const Tensor unallocated{CPUPlace()};
  EXPECT_TRUE(Holds(add_n({Empty({0}), x, Empty({0, 7}), x}), {2}, {2, 4}));
  EXPECT_TRUE(Holds(add_n({unallocated, x, unallocated}), {2}, {1, 2}));
  EXPECT_EQ(add_n({Empty({0, 2}), Empty({0, 3})}).dims(), DDim({0, 3}));
  EXPECT_ERROR(kPreconditionNotMet, "add_n: inputs[0] cannot be used", add_n({unallocated}));
}

TEST(AddN, RefusesInputsThatDiffer) {
  const Tensor x = Full({2, 3}, 1);
  EXPECT_ERROR(kInvalidArgument, "add_n: inputs must have at least one tensor", add_n({}));
  EXPECT_ERROR(kInvalidArgument,
               "add_n: inputs must have one dtype and shape, float32[2, 3], but inputs[2] is "
               "float32[1, 3]",
               add_n({x, x, Full({1, 3}, 1)}));
  EXPECT_ERROR(kInvalidArgument, "inputs[1] is float64[2, 3]", add_n({x, cast(x, FLOAT64)}));
  EXPECT_ERROR(kInvalidArgument, "inputs[1] is float32[]", add_n({x, Full({}, 1)}));
  EXPECT_ERROR(kInvalidArgument, "inputs[1] is float32[2, 3]", add_n({Full({}, 1), x}));
  EXPECT_ERROR(kInvalidArgument, "add_n: inputs[1] is an undefined Tensor", add_n({x, Tensor()}));
}

TEST(AddN, IsSumInPaddlesPrograms) {
  const Tensor x = ToTensor({1.F, 2.F});
  EXPECT_TRUE(Holds(run_op("sum", {{"X", {x, x, x}}})["Out"], {2}, {3, 6}));
  EXPECT_TRUE(Holds(run_op("sum", {{"X", x}})["Out"], {2}, {1, 2}));
  const MetaTensor a(FLOAT32, {-1, 3, -1});
  const MetaTensor b(FLOAT32, {2, -1, -1});
  EXPECT_EQ(infer_op("sum", {{"X", {a, b}}})["Out"].dims(), DDim({2, 3, -1}));
  EXPECT_ERROR(kInvalidArgument, "inputs[2] is float32[4, 3, 1]",
               infer_op("sum", {{"X", {a, b, MetaTensor(FLOAT32, {4, 3, 1})}}}));
}

// Of height 6, with the values 1, 2, 3... in rows of two.
Tensor Sparse(const Rows& rows, int64_t height = 6) {
  std::vector<float> values;
  while (values.size() < 2 * rows.size()) values.push_back(static_cast<float>(values.size() + 1));
  return selected_rows(rows, ToTensor(values, {std::ssize(rows), 2}), height);
}

SelectedRows& RowsOf(const Tensor& x) { return dynamic_cast<SelectedRows&>(*x.impl()); }
Tensor ValueOf(const Tensor& x) { return Tensor(std::make_shared<DenseTensor>(RowsOf(x).value())); }

void ExpectSparse(const Tensor& x, const Rows& rows, const std::vector<Number>& values) {
  ASSERT_TRUE(x.is_selected_rows());
  EXPECT_EQ(RowsOf(x).height(), 6);
  EXPECT_EQ(RowsOf(x).rows(), rows);
  EXPECT_TRUE(Holds(ValueOf(x), rows.empty() ? DDim{0} : DDim{std::ssize(rows), 2}, values));
}

TEST(AddNOfSelectedRows, KeepsTheOrderOfRowsUnlessOneRepeats) {
  ExpectSparse(add_n({Sparse({4, 1}), Sparse({3})}), {4, 1, 3}, {1, 2, 3, 4, 1, 2});
  ExpectSparse(add_n({Sparse({4, 1}), Sparse({1, 0})}), {0, 1, 4}, {3, 4, 4, 6, 1, 2});
  ExpectSparse(add_n({Sparse({4, 1, 4})}), {1, 4}, {3, 4, 6, 8});
  ExpectSparse(run_op("sum", {{"X", {Sparse({5}), Sparse({5})}}})["Out"], {5}, {2, 4});
}

TEST(AddNOfSelectedRows, SumsNoRowsToAValueThatFitsAnyWidth) {
  const Tensor none = add_n({Sparse({}), Sparse({})});
  ExpectSparse(none, {}, {});
  const Tensor blank(std::make_shared<SelectedRows>());
  ExpectSparse(add_n({none, blank, Sparse({2}), Sparse({})}), {2}, {1, 2});
  EXPECT_TRUE(Holds(add_n({none, Full({6, 1}, 3)}), {6, 1}, {3, 3, 3, 3, 3, 3}));
}

TEST(AddNOfSelectedRows, CostsNothingForRowsThatAreAbsent) {
  constexpr int64_t kHeight = int64_t{1} << 50;
  const Tensor x = Sparse({kHeight - 1, 0}, kHeight);
  EXPECT_EQ(RowsOf(add_n({x, x})).rows(), Rows({0, kHeight - 1}));
  EXPECT_ERROR(kResourceExhausted, "add_n: ", add_n({x, Empty({0})}));
}

// The terms of each row must meet in the order of the inputs, for the bits to match.
TEST(AddNOfSelectedRows, AddsDenseAndSparseInputsFromLeftToRight) {
  const auto check = [](DataType dtype, int64_t height, int64_t width, int64_t count) {
    std::minstd_rand random;
    std::vector<Rows> rows(4);  // Inputs 1 and 3 are dense.
    Arrays inputs;
    for (size_t k = 0; k < rows.size(); ++k) {
      while (k % 2 == 0 && std::ssize(rows[k]) < count) {
        rows[k].push_back(static_cast<int64_t>(random()) % height);
      }
      inputs.push_back(RandomValues(dtype, {k % 2 == 0 ? count : height, width}, k));
    }
    const auto call = [&](Tensors in, Tensor* out) {
      for (const size_t k : {0, 2}) in[k] = selected_rows(rows[k], in[k], height);
      return add_n(in, out);
    };
    const auto reference = [&](const Arrays& in) {
      Array total(IsHalf(dtype) ? FLOAT32 : dtype, {height, width});
      for (size_t k = 0; k < in.size(); ++k) {
        for (int64_t i = 0; i < in[k].size(); ++i) {
          const int64_t row = k % 2 == 0 ? rows[k][static_cast<size_t>(i / width)] : i / width;
          const int64_t at = row * width + i % width;
          total.set(at, total.get(at) + in[k].get(i));
        }
      }
      return AsType(total, dtype);
    };
    EXPECT_TRUE(MatchesReference({call, reference, Result::kElementwise}, inputs,
                                 {kContiguous, kOffset, kColumnMajor}));
  };
  for (const DataType dtype : {INT32, FLOAT16, FLOAT32, COMPLEX64}) check(dtype, 7, 37, 40);
  check(FLOAT32, 9, 5, 9);  // The values of a sparse input have the shape of `out`, and so are it.
  check(FLOAT32, 3001, 23, 500);
  check(BFLOAT16, 5, 4100, 2);
  for (const DataType dtype : {FLOAT16, FLOAT32}) {  // Whole packs, with and without absent rows.
    for (const int64_t height : {3, 20}) check(dtype, height, 24, 9);
  }
}

TEST(AddNOfSelectedRows, LeavesTheValuesOnTheirDevice) {
  const Tensors inputs = {Sparse({4, 1}), Sparse({1, 0})};
  const int64_t waits = HostWaits();
  const Tensor total = add_n(inputs);
  EXPECT_EQ(HostWaits(), waits);
  EXPECT_EQ(total.place(), TestPlace());
  if (!TestsGpu()) return;

  Tensor on_host = selected_rows({2}, full({1, 2}, 1), 6);
  EXPECT_ERROR(kInvalidArgument, "use copy_to first", add_n({total, on_host}));
  EXPECT_ERROR(kInvalidArgument, "add_n: out must be on gpu:0", add_n(inputs, &on_host));
}

TEST(AddNOfSelectedRows, KeepsTheShapeOfARow) {
  const Tensor cubes = selected_rows({3, 3}, TensorOf(Arange(INT64, {2, 2, 2})), 4);
  EXPECT_TRUE(Holds(ValueOf(add_n({cubes})), {1, 2, 2}, {4, 6, 8, 10}));
  const Tensor numbers = selected_rows({3, 0}, ToTensor({1.F, 2.F}), 4);
  EXPECT_TRUE(Holds(ValueOf(add_n({numbers, numbers})), {2}, {4, 2}));
  EXPECT_TRUE(Holds(add_n({numbers, Full({4}, 1)}), {4}, {3, 1, 1, 2}));
}

TEST(AddNOfSelectedRows, WritesIntoASparseOrDenseOut) {
  const Tensor x = Sparse({4, 1});
  Tensor out = x;
  EXPECT_EQ(add_n({Sparse({1, 0}), x}, &out).impl(), x.impl());
  ExpectSparse(x, {0, 1, 4}, {3, 4, 4, 6, 1, 2});

  Tensor undefined;
  add_n({Sparse({2})}, &undefined);
  ExpectSparse(undefined, {2}, {1, 2});

  Tensor dense = Full({3, 2}, 9);
  add_n({Sparse({2, 0}, 3)}, &dense);
  EXPECT_TRUE(Holds(dense, {3, 2}, {3, 4, 0, 0, 1, 2}));

  EXPECT_ERROR(kInvalidArgument, "add_n: out must stand for float32[7, 2]",
               add_n({Sparse({1}, 7)}, &out));
  EXPECT_ERROR(kUnimplemented, "add_n: out is a SelectedRows", add_n({x, Full({6, 2}, 1)}, &out));
}

TEST(AddNOfSelectedRows, RefusesOtherHeightsWidthsAndDtypes) {
  const Tensor x = Sparse({1});
  EXPECT_ERROR(kInvalidArgument,
               "add_n: inputs must have one shape, [6, 2], but inputs[1] stands for [7, 2]",
               add_n({x, Sparse({1}, 7)}));
  EXPECT_ERROR(kInvalidArgument, "stands for [6, 3]", add_n({x, Full({6, 3}, 1)}));
  EXPECT_ERROR(kInvalidArgument, "stands for [5]", add_n({x, add_n({Sparse({}, 5)})}));
  EXPECT_ERROR(kInvalidArgument, "inputs[0] must have rows", add_n({Full({}, 1), x}));
  EXPECT_ERROR(kInvalidArgument, "inputs[1] is float64", add_n({x, Full({6, 2}, 1, FLOAT64)}));
  EXPECT_ERROR(kInvalidArgument, "inputs[1] is float32", add_n({Empty({0}, FLOAT64), x}));
}

TEST(AddNOfSelectedRows, ChecksRowsThatWereEdited) {
  const Tensor x = Sparse({1, 2});
  const Tensor dense = Full({6, 2}, 1);
  for (const int64_t row : {int64_t{6}, int64_t{-1}, (int64_t{1} << 32) + 1}) {
    RowsOf(x).set_rows({1, row});
    EXPECT_ERROR(kOutOfRange, "at position 1 of inputs[1] is out of range for height 6",
                 add_n({dense, x}));
  }
  RowsOf(x).set_rows({1, 2, 3});
  EXPECT_ERROR(kInvalidArgument, "inputs[0] must have a value for each of its 3 rows", add_n({x}));
  RowsOf(x).set_height(-1);
  EXPECT_ERROR(kInvalidArgument, "inputs[0] has the negative height -1", add_n({x}));
}

}  // namespace
}  // namespace pten::test

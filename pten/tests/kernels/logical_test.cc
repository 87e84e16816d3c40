#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

// Values of which about half are zero.
Array Sparse(DataType dtype, const DDim& shape, uint64_t seed) {
  Array x = RandomValues(dtype, shape, seed);
  const Array keep = RandomValues(BOOL, shape, seed + 100);
  for (int64_t i = 0; i < x.size(); ++i) {
    if (keep.get(i) == Real{0}) x.set(i, 0);
  }
  return x;
}

void CheckAnd(const Array& x, const Array& y, const DDim& shape,
              const std::vector<Form>& forms = AllForms()) {
  const OpUnderTest op = {
      .call = [](const Tensors& in, Tensor* out) { return logical_and(in[0], in[1], out); },
      .reference =
          [&](const Arrays& in) {
            Array both = BroadcastTo(AsType(in[0], BOOL), shape);
            const Array other = BroadcastTo(AsType(in[1], BOOL), shape);
            for (int64_t i = 0; i < both.size(); ++i) *both.at(i) &= *other.at(i);
            return both;
          },
      .result = Result::kElementwise};
  EXPECT_TRUE(MatchesReference(op, {x, y}, forms));
}

TEST(LogicalAnd, Broadcasts) {
  const struct {
    DDim x, y, result;
  } cases[] = {{{}, {}, {}},
               {{2, 131}, {2, 131}, {2, 131}},
               {{1, 1, 5, 33}, {2, 1, 1, 33}, {2, 1, 5, 33}},
               {{2, 1}, {0}, {2, 0}}};
  for (const auto& [x, y, result] : cases) {
    for (const DataType dtype : kAllDtypes)
      CheckAnd(Sparse(dtype, x, 1), Sparse(dtype, y, 2), result);
  }
}

TEST(LogicalAnd, ManyTilesAndThreads) {
  for (const DataType dtype : {BOOL, FLOAT16}) {
    CheckAnd(Sparse(dtype, {1, 151, 307}, 1), Sparse(dtype, {3, 1, 307}, 2), {3, 151, 307},
             {Form::kContiguous, Form::kColumnMajor});
  }
}

TEST(LogicalAnd, EveryPairOfSpecialValues) {
  for (const DataType dtype : kAllDtypes) {
    const Array values = SpecialValues(dtype);
    const int64_t count = values.size();
    CheckAnd(Reshape(values, {count, 1}), values, {count, count}, {Form::kContiguous});
  }
}

TEST(LogicalAnd, DoesNotRoundANumberToTheOtherDtype) {
  const Array tiny = Reshape(FromValues(FLOAT64, {1e-300}), {});
  for (const DataType dtype : {FLOAT16, FLOAT32, COMPLEX64}) {
    CheckAnd(Sparse(dtype, {37}, 1), tiny, {37});
    CheckAnd(tiny, Sparse(dtype, {37}, 1), {37});
  }
}

TEST(LogicalAnd, RunsAndInfersByName) {
  const NamedTensors inputs = {{"X", ToTensor({0, 2, 2})}, {"Y", ToTensor({1, 0, 1})}};
  EXPECT_TRUE(Holds(run_op("logical_and", inputs)["Out"], FromValues(BOOL, {0, 0, 1})));
  const NamedMetas metas = {{"X", MetaTensor(INT32, {-1, 1})}, {"Y", MetaTensor(INT32, {3})}};
  EXPECT_EQ(ToString(infer_op("logical_and", metas)["Out"]), "bool[-1, 3]");
}

TEST(LogicalAnd, RefusesBadArguments) {
  EXPECT_ERROR(kInvalidArgument, "logical_and: shapes [3] and [2] do not broadcast",
               logical_and(Empty({3}), Empty({2})));
  EXPECT_ERROR(kInvalidArgument, "logical_and: dtypes bool and int32 do not promote",
               logical_and(Empty({2}, BOOL), Empty({}, INT32)));
}

const OpUnderTest kNot = {
    .call = [](const Tensors& in, Tensor* out) { return logical_not(in[0], out); },
    .reference =
        [](const Arrays& in) {
          Array y = AsType(in[0], BOOL);
          for (std::byte& byte : y.bytes) byte ^= std::byte{1};
          return y;
        },
    .result = Result::kElementwise};

TEST(LogicalNot, TakesEveryDtype) {
  for (const DataType dtype : kAllDtypes) {
    for (const DDim& shape : {DDim{}, DDim{2, 0}, DDim{2, 3, 1, 67}}) {
      EXPECT_TRUE(MatchesReference(kNot, {Sparse(dtype, shape, 1)}));
    }
    EXPECT_TRUE(MatchesReference(kNot, {SpecialValues(dtype)}));
  }
}

TEST(LogicalNot, ManyTilesAndThreads) {
  EXPECT_TRUE(MatchesReference(kNot, {Sparse(BOOL, {401, 409}, 1)},
                               {Form::kContiguous, Form::kColumnMajor}));
}

TEST(LogicalNot, RunsByName) {
  const Tensor x = TensorOf(FromValues(FLOAT32, {-0.0, kNaN, 2}));
  EXPECT_TRUE(Holds(run_op("logical_not", {{"X", x}})["Out"], FromValues(BOOL, {1, 0, 0})));
}

}  // namespace
}  // namespace pten::test

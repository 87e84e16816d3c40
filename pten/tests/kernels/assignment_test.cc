
#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

Tensor Counting(const DDim& shape, DataType dtype = INT32) {
  return TensorOf(Arange(dtype, shape));
}

TEST(SetValue, WritesOnlyTheElementsOfAnyView) {
  const Array row = Arange(INT16, {1, 1, 1, 5});
  for (const Form form : AllForms()) {
    if (IsBroadcast(form)) continue;
    GuardedTensor target(MetaTensor(FLOAT32, {2, 3, 5}), form);
    set_value(target.tensor(), TensorOf(row, Form::kMirrored));
    EXPECT_TRUE(Holds(target.tensor(), BroadcastTo(AsType(Reshape(row, {5}), FLOAT32), {2, 3, 5})));
    set_value(target.tensor(), 0);
    EXPECT_TRUE(Holds(target.tensor(), Array(FLOAT32, {2, 3, 5})));
    EXPECT_TRUE(target.OnlyElementsWereWritten()) << ToString(form);
  }
}

TEST(SetValue, TakesATemporaryViewAndAValueFromAnyDevice) {
  const Tensor boxes = Counting({2, 3}, FLOAT32);
  set_value(select(boxes, 1, 0), to_tensor({7, 8}));
  set_value(select(boxes, 1, -1), 0.5);
  EXPECT_TRUE(Holds(boxes, {2, 3}, {7, 1, 0.5, 8, 4, 0.5}));

  const Tensor on_host = full({2}, 0, INT64);
  set_value(on_host, select(boxes, 1, 0));
  EXPECT_TRUE(Holds(on_host, {2}, {7, 8}));
}

TEST(SetValue, ReadsAnOverlappingValueFirst) {
  const Tensor x = Counting({5});
  set_value(x.slice(1, 5), x.slice(0, 4));
  EXPECT_TRUE(Holds(x, {5}, {0, 0, 1, 2, 3}));
  set_value(x, x);
  set_value(x, select(x, 0, 3));
  EXPECT_TRUE(Holds(x, {5}, {2, 2, 2, 2, 2}));

  const Tensor square = Counting({2, 2});
  set_value(square, transpose(square, {1, 0}));
  EXPECT_TRUE(Holds(square, {2, 2}, {0, 2, 1, 3}));
}

TEST(SetValue, RefusesBadArgumentsAndChangesNothing) {
  const Tensor x = Counting({3}, UINT8);
  EXPECT_ERROR(kInvalidArgument, "set_value: a value of shape [2] does not broadcast to shape [3]",
               set_value(x, Empty({2})));
  EXPECT_ERROR(kInvalidArgument, "does not broadcast", set_value(x, Empty({2, 3})));
  EXPECT_ERROR(kInvalidArgument, "set_value: value -1 does not fit in uint8", set_value(x, -1));
  EXPECT_ERROR(kInvalidArgument, "target must not be broadcast", set_value(expand(x, {2, 3}), 1));
  EXPECT_ERROR(kInvalidArgument, "value is an undefined Tensor", set_value(x, Tensor()));
  const float constant = 0;
  EXPECT_ERROR(kPermissionDenied, "target is read-only",
               set_value(from_blob(&constant, {}, FLOAT32), 1));
  EXPECT_TRUE(Holds(x, {3}, {0, 1, 2}));
}

TEST(SliceScatter, ReplacesAPartOfACopy) {
  const OpUnderTest op = {.call =
                              [](const Tensors& in, Tensor* out) {
                                return slice_scatter(in[0], in[1], {1}, {-1}, {0}, {-2}, {}, {},
                                                     out);
                              },
                          .reference =
                              [](const Arrays& in) {
                                return Take(Concatenate(in, 1), 1, {0, 1, 6, 3, 5});
                              },
                          .result = Result::kElementwise};
  for (const DataType dtype : {UINT8, COMPLEX64}) {
    EXPECT_TRUE(MatchesReference(op, {RandomBits(dtype, {3, 5}), RandomBits(dtype, {3, 2}, 1)}));
  }
}

TEST(SliceScatter, MayWriteOverItsValue) {
  Tensor value = Counting({3});
  slice_scatter(Full({3}, 9, INT32), value, {0}, {-1}, {INT64_MIN}, {-1}, {}, {}, &value);
  EXPECT_TRUE(Holds(value, {3}, {2, 1, 0}));
}

TEST(SliceScatter, RunsAsSetValueByName) {
  const Tensor x = Counting({2, 2}, INT64);
  const auto column = [](Attributes attributes) {
    attributes.insert({{"axes", {1}}, {"starts", {0}}, {"ends", {1}}, {"steps", {1}}});
    return attributes;
  };
  const auto run = [&](const Attributes& attributes) {
    return run_op("set_value", {{"Input", x}}, column(attributes))["Out"];
  };
  constexpr int64_t kExact = (int64_t{1} << 60) + 1;
  EXPECT_TRUE(Holds(run({{"values", {kExact}}, {"shape", {1}}}), {2, 2}, {kExact, 1, kExact, 3}));
  EXPECT_TRUE(Holds(run({{"fp32_values", {7.5, 8.0}}, {"shape", {2}}, {"decrease_axes", {1}}}),
                    {2, 2}, {7, 1, 8, 3}));
  EXPECT_TRUE(Holds(
      run({{"values", {5, 6}}, {"shape", {2, 1}}, {"decrease_axes", {1}}, {"none_axes", {2}}}),
      {2, 2}, {5, 1, 6, 3}));
  EXPECT_ERROR(kInvalidArgument, "set_value: a value of shape [2] does not broadcast",
               run({{"values", {5, 6}}, {"shape", {2}}}));
  EXPECT_ERROR(kNotFound, "input ValueTensor is missing", run({}));

  run_op("set_value", {{"Input", x}, {"ValueTensor", Full({}, 4)}}, column({}), {{"Out", x}});
  EXPECT_TRUE(Holds(x, {2, 2}, {4, 1, 4, 3}));
  const NamedMetas unknown = {{"Input", MetaTensor(INT8, {-1, 2})}};
  EXPECT_EQ(ToString(infer_op("set_value", unknown, column({{"values", {1}}}))["Out"]),
            "int8[-1, 2]");
}

}  // namespace
}  // namespace pten::test

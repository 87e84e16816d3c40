#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

// The harness follows one result, so each has its turn while the others go to new tensors.
void Check(DataType dtype, const std::vector<DDim>& shapes,
           const std::vector<Form>& forms = AllForms()) {
  Arrays inputs;
  DDim grid;
  for (const DDim& shape : shapes) {
    grid.push_back(inputs.emplace_back(RandomBits(dtype, shape, inputs.size())).size());
  }
  for (size_t k = 0; k < shapes.size(); ++k) {
    DDim column = DDim::Filled(grid.size(), 1);
    column[static_cast<int>(k)] = inputs[k].size();
    const OpUnderTest op = {
        .call =
            [&](const Tensors& in, Tensor* out) {
              Tensors outs(in.size());
              if (out != nullptr) outs[k] = *out;
              return meshgrid(in, &outs)[k];
            },
        .reference = [&](const Arrays& in) { return BroadcastTo(Reshape(in[k], column), grid); }};
    EXPECT_TRUE(MatchesReference(op, inputs, forms)) << "in result " << k;
  }
}

TEST(Meshgrid, TakesEveryDtype) {
  for (const DataType dtype : kAllDtypes) Check(dtype, {{3}, {35}});
}

TEST(Meshgrid, TakesOneToNineInputs) {
  const std::vector<DDim> cases[] = {
      {{5}}, {{}}, {{0}, {3}}, {{37}, {}, {2}, {3}}, std::vector(kMaxRank, DDim{2})};
  for (const std::vector<DDim>& shapes : cases) {
    for (const DataType dtype : kDtypeOfEachSize) {
      Check(dtype, shapes, {Form::kContiguous, Form::kMirrored});
    }
  }
}

TEST(Meshgrid, ManyTilesAndThreads) {
  Check(FLOAT32, {{211}, {307}}, {Form::kContiguous, Form::kColumnMajor});
  Check(FLOAT32, {{9'001}, {3}, {2}}, {Form::kContiguous, Form::kColumnMajor});
}

TEST(Meshgrid, ANumberIsAnAxisOfLengthOne) {
  const Tensors grids = meshgrid({Full({}, 7), TensorOf(Arange(FLOAT32, {3}))});
  ASSERT_EQ(grids.size(), 2);
  EXPECT_TRUE(Holds(grids[0], {1, 3}, {7, 7, 7}));
  EXPECT_TRUE(Holds(grids[1], {1, 3}, {0, 1, 2}));
}

TEST(Meshgrid, RunsAndInfersByName) {
  const Tensors grids =
      run_op("meshgrid", {{"X", {ToTensor({1, 2}), ToTensor({3, 4})}}}).list("Out");
  ASSERT_EQ(grids.size(), 2);
  EXPECT_TRUE(Holds(grids[0], {2, 2}, {1, 1, 2, 2}));
  EXPECT_TRUE(Holds(grids[1], {2, 2}, {3, 4, 3, 4}));

  const NamedMetas metas = {{"X", {MetaTensor(INT32, {-1}), MetaTensor(INT32, {3})}}};
  EXPECT_EQ(ToString(infer_op("meshgrid", metas).list("Out").at(1)), "int32[-1, 3]");
}

TEST(Meshgrid, RefusesBadArguments) {
  const Tensor x = Full({2}, 1);
  const struct {
    Tensors inputs;
    std::string message;
  } cases[] = {
      {{}, "inputs must be from 1 to 9 tensors, but are 0"},
      {Tensors(10, x), "inputs must be from 1 to 9 tensors, but are 10"},
      {{x, Empty({2, 1})}, "inputs[1] must be 0-D or 1-D, but has shape [2, 1]"},
      {{x, Empty({2}, INT32)}, "inputs[1] must be float32, like inputs[0], but is int32"},
      {{x, Tensor()}, "inputs[1] is an undefined Tensor"},
      {Tensors(4, Empty({1 << 16})), "shape [65536, 65536, 65536, 65536] is too large"},
  };
  for (const auto& c : cases) {
    EXPECT_ERROR(kInvalidArgument, "meshgrid: " + c.message, meshgrid(c.inputs));
  }
  EXPECT_ERROR(kResourceExhausted, "meshgrid: cannot allocate",
               meshgrid(Tensors(4, Empty({1 << 14}))));
}

}  // namespace
}  // namespace pten::test

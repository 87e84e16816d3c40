// What every call by name has in common, and pten's own operator names.

#include "pten/api/all.h"
#include "pten/tests/support/counting.h"
#include "pten/tests/support/errors.h"

namespace pten {
namespace {

using test::Counting;
using testing::ElementsAre;

TEST(ByName, ListsEveryOperator) {
  const std::vector<std::string> names = op_names();
  EXPECT_TRUE(std::is_sorted(names.begin(), names.end()));
  EXPECT_THAT(names, testing::IsSupersetOf({"add", "elementwise_add", "reshape2", "upsampling"}));
  EXPECT_ERROR(kNotFound, "reshape3: no operator has this name; there are abs, add, ",
               run_op("reshape3", {}));
}

TEST(ByName, NativeNamesGiveWhatTheTypedCallGives) {
  const Tensor x = Counting({1, 2, 2, 3});
  const std::pair<NamedTensors, Tensor> cases[] = {
      {run_op("add", {{"y", x.slice(0, 1)}, {"x", x}}), add(x, x)},
      {run_op("contiguous", {{"x", x}}), contiguous(x)},
      {run_op("full", {}, {{"shape", {2}}, {"fill_value", 3}}), full({2}, 3)},
      {run_op("full", {}, {{"shape", 2}, {"fill_value", 3}, {"dtype", "int8"}, {"place", "cpu"}}),
       full({2}, 3, DataType::INT8)},
      {run_op("interpolate", {{"x", x}}, {{"size", {3, 7}}}), interpolate(x, {.size = {3, 7}})},
      {run_op("interpolate", {{"x", x}},
              {{"scale_factor", 2.5}, {"data_format", "NHWC"}, {"align_corners", true}}),
       interpolate(
           x, {.scale_factor = {2.5}, .align_corners = true, .data_format = DataLayout::NHWC})},
      {run_op("upsampling", {{"inputs", {x, x}}}, {{"scale", 2}}), upsampling({x, x}, {2})},
      {run_op("upsampling", {{"inputs", {x, x}}}, {{"scale", 1}, {"multi_input_mode", "sum"}}),
       add(x, x)},
  };
  for (const auto& [named, typed] : cases) EXPECT_EQ(ToString(named["Out"]), ToString(typed));
}

TEST(ByName, RefusesUnknownAndMissingNames) {
  const Tensor x = Counting({2});
  const Attributes shape = {{"shape", {2}}};
  EXPECT_ERROR(kInvalidArgument, "reshape2: attribute shap is unknown; it takes [shape]",
               run_op("reshape2", {{"X", x}}, {{"shape", {2}}, {"shap", {2}}}));
  EXPECT_ERROR(kInvalidArgument, "input Y is unknown; it takes [Shape, ShapeTensor, X]",
               run_op("reshape2", {{"X", x}, {"Y", x}}, shape));
  EXPECT_ERROR(kInvalidArgument, "output Y is unknown; it gives Out and XShape",
               run_op("reshape2", {{"X", x}}, shape, {{"Y", x}}));
  EXPECT_ERROR(kInvalidArgument, "attribute shape is unknown",
               run_op("add", {{"x", x}, {"y", x}}, shape));
  EXPECT_ERROR(kNotFound, "add: input y is missing", run_op("add", {{"x", x}}));
  EXPECT_ERROR(kNotFound, "full: attribute fill_value is missing", run_op("full", {}, shape));
}

TEST(ByName, ErrorsNameTheCallersOperatorAndArgument) {
  const Tensor x = Counting({2});
  EXPECT_ERROR(kInvalidArgument, "reshape2: shape [3] does not fit",
               run_op("reshape2", {{"X", x}}, {{"shape", {3}}}));
  EXPECT_ERROR(kInvalidArgument, "reshape2: attribute shape: expected a list of integers",
               run_op("reshape2", {{"X", x}}, {{"shape", "2"}}));
  EXPECT_ERROR(kInvalidArgument,
               "reshape2: input Shape: a tensor given as a list must hold integers",
               run_op("reshape2", {{"X", x}, {"Shape", x}}));
  EXPECT_ERROR(kInvalidArgument, "assign: X is an undefined", run_op("assign", {{"X", Tensor()}}));
  EXPECT_ERROR(kInvalidArgument, "input X must be one tensor", run_op("assign", {{"X", {x, x}}}));
  EXPECT_ERROR(kInvalidArgument, "input x must be one tensor",
               run_op("contiguous", {{"x", {x, x}}}));
}

TEST(ByName, WritesIntoTheCallersOutputEvenForAView) {
  const Tensor x = Counting({2, 2});
  const Tensor out = empty({2, 2});
  EXPECT_EQ(run_op("add", {{"x", x}, {"y", x}}, {}, {{"Out", out}})["Out"].impl(), out.impl());
  EXPECT_THAT(out.to_vector<float>(), ElementsAre(0, 2, 4, 6));
  run_op("transpose2", {{"X", x}}, {{"axis", {1, 0}}}, {{"Out", out}});
  EXPECT_THAT(out.to_vector<float>(), ElementsAre(0, 2, 1, 3));
}

TEST(ByName, SlotsHoldOneTensorOrAList) {
  const Tensor x = Counting({2});
  NamedTensors slots = {{"One", x}, {"Two", {x, x}}};
  EXPECT_EQ(slots["One"].impl(), x.impl());
  EXPECT_EQ(slots.list("Two").size(), 2);
  EXPECT_ERROR(kInvalidArgument, "Two is a list of 2", slots["Two"]);
  EXPECT_ERROR(kNotFound, "no Three among [One, Two]", slots["Three"]);
  EXPECT_ERROR(kInvalidArgument, "One is given twice", slots.push_back({"One", x}));
}

}  // namespace
}  // namespace pten

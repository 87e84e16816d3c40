#include <string>

#include "pten/api/include/creation.h"
#include "pten/api/lib/paddle/dialect.h"

namespace pten::api {
namespace {

void Concat(Translation& call) {
  call.Pass("X", "x");
  const IntArray constant_axis = call.Get<int64_t>("axis", 0);
  call.Set("axis", call.Numbers<int64_t>({"AxisTensor"}).value_or(constant_axis));
}

void Stack(Translation& call) {
  call.Pass("X", "x");
  call.Set("axis", call.Get("axis", 0));
  call.NameOutputs({"Y"});
}

void Flip(Translation& call) {
  call.Pass("X", "x");
  call.Set("axis", call.Get<IntArray>("axis"));
}

// `pad` would read another number of them in another way.
void CheckPaddings(Translation& call, const IntArray& paddings, int count) {
  PT_CHECK(std::ssize(paddings) == count, kInvalidArgument,
           "paddings must be {} numbers for X of shape {}, but are {}", count,
           call.Meta("X").dims(), paddings);
}

void Pad(Translation& call) {
  call.Pass("X", "x");
  const auto paddings = call.Get<IntArray>("paddings");
  CheckPaddings(call, paddings, 2 * call.Meta("X").rank());
  call.Set("pad", paddings);
  call.Set("value", call.Get<Scalar>("pad_value", 0));
}

IntArray GetSpatialPaddings(Translation& call, int axes) {
  PT_CHECK(call.Meta("X").rank() == axes + 2, kInvalidArgument,
           "X must have rank {}, but has shape {}", axes + 2, call.Meta("X").dims());
  IntArray paddings = GetIntegers(call, {"Paddings"}, "paddings");
  CheckPaddings(call, paddings, 2 * axes);
  return paddings;
}

// Its paddings are top, bottom, left and right.
void Pad2d(Translation& call) {
  call.Pass("X", "x");
  const IntArray given = GetSpatialPaddings(call, 2);
  call.Set("pad", given.all_known() ? IntArray{given[2], given[3], given[0], given[1]} : given);
  const auto mode = call.Get<std::string>("mode", "constant");
  call.Set("mode", mode == "edge" ? "replicate" : mode);
  call.Set("value", call.Get<Scalar>("pad_value", 0));
  call.Set("data_format", call.Get("data_format", DataLayout::NCHW));
}

void Pad3d(Translation& call) {
  call.Pass("X", "x");
  call.Set("pad", GetSpatialPaddings(call, 3));
  call.Set("mode", call.Get<std::string>("mode", "constant"));
  call.Set("value", call.Get<Scalar>("value", 0));
  call.Set("data_format", call.Get("data_format", DataLayout::NCDHW));
}

template <class T>
Tensor ConstantOf(const NumberArray<T>& values, const IntArray& shape) {
  return to_tensor(values.GetData(), values.size() == 1 ? IntArray() : shape);
}

// Undefined if there is none. Older programs have an attribute for each dtype.
Tensor GetConstant(Translation& call) {
  const auto shape = call.Get<IntArray>("shape", {});
  Tensor constant;
  for (const std::string_view name : {"bool_values", "int32_values", "int64_values", "fp16_values",
                                      "fp32_values", "fp64_values", "values"}) {
    const auto reals = call.Get<FloatArray>(name, {});
    if (reals.empty()) continue;
    const auto* integers = call.FindAttribute(name)->get_if<IntArray>();
    constant = integers != nullptr ? ConstantOf(*integers, shape) : ConstantOf(reals, shape);
  }
  return constant;
}

void SetValue(Translation& call) {
  call.Pass("Input", "x");
  const Tensor constant = GetConstant(call);
  if (call.HasInput("ValueTensor") || !constant.defined()) {
    call.Pass("ValueTensor", "value");
  } else {
    call.Supply("value", constant);
  }
  call.FindAttribute("dtype");  // It repeats that of Input.
  call.Set("axes", call.Get<IntArray>("axes", {}));
  call.Set("starts", GetIntegers(call, {"StartsTensorList"}, "starts"));
  call.Set("ends", GetIntegers(call, {"EndsTensorList"}, "ends"));
  call.Set("strides", GetIntegers(call, {"StepsTensorList"}, "steps"));
  call.Set("decrease_axis", call.Get<IntArray>("decrease_axes", {}));
  call.Set("none_axes", call.Get<IntArray>("none_axes", {}));
}

PT_REGISTER_PADDLE_OPS({"concat", "concat", Concat}, {"flip", "flip", Flip}, {"pad", "pad", Pad},
                       {"pad2d", "pad", Pad2d}, {"pad3d", "pad", Pad3d}, {"reverse", "flip", Flip},
                       {"set_value", "slice_scatter", SetValue}, {"stack", "stack", Stack});

}  // namespace
}  // namespace pten::api

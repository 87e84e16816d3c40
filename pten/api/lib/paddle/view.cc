#include "pten/api/lib/paddle/dialect.h"

namespace pten::api {
namespace {

// A shape that comes from those of the inputs. Its unknown sizes are found when the op runs.
IntArray AwaitUnknown(Translation& call, IntArray shape) {
  for (size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] != kUnknownDim) continue;
    shape.set_unknown(i);
    call.AwaitValues();
  }
  return shape;
}

void Expand(Translation& call) {
  call.Pass("X", "x");
  call.Set("shape", GetIntegers(call, {"Shape", "expand_shapes_tensor"}, "shape"));
}

// `target_shape` is what the graph knew of the shape of Y, so Y comes first.
void ExpandAs(Translation& call) {
  call.Pass("X", "x");
  const auto target = call.Get<IntArray>("target_shape", {});
  call.Set("shape", call.HasInput("Y") ? AwaitUnknown(call, call.Meta("Y").dims()) : target);
}

void Reshape(Translation& call) {
  call.Pass("X", "x");
  call.Set("shape", GetIntegers(call, {"ShapeTensor", "Shape"}, "shape"));
}

void Transpose(Translation& call) {
  call.Pass("X", "x");
  call.FindAttribute("data_format");  // A hint for oneDNN.
  call.Set("perm", call.Get<IntArray>("axis"));
}

void Squeeze(Translation& call) {
  call.Pass("X", "x");
  call.Set("axis", call.Get<IntArray>("axes", {}));
}

void Unsqueeze(Translation& call) {
  call.Pass("X", "x");
  call.Set("axis", GetIntegers(call, {"AxesTensorList", "AxesTensor"}, "axes"));
}

void FlattenRange(Translation& call) {
  call.Pass("X", "x");
  call.Set("start_axis", call.Get("start_axis", 1));
  call.Set("stop_axis", call.Get("stop_axis", 1));
}

// The axes before `axis` become the rows, and the rest the columns.
void FlattenToMatrix(Translation& call) {
  call.Pass("X", "x");
  const DDim& dims = call.Meta("X").dims();
  const int axis = call.Get("axis", 1);
  PT_CHECK(axis >= 0 && axis <= dims.size(), kOutOfRange,
           "axis must be from 0 to the rank of X, which is {}, but is {}", dims.size(), axis);
  call.Set("shape", AwaitUnknown(call, {product(DDim(dims.begin(), static_cast<size_t>(axis))),
                                        product(std::vector(dims.begin() + axis, dims.end()))}));
}

void Split(Translation& call) {
  call.Pass("X", "x");
  const int64_t num = call.Get<int64_t>("num", 0);
  const IntArray sections = GetIntegers(call, {"SectionsTensorList"}, "sections");
  call.Set("num_or_sections", sections.empty() ? Attribute(num) : sections);
  const IntArray constant_axis = call.Get<int64_t>("axis", 0);
  call.Set("axis", call.Numbers<int64_t>({"AxisTensor"}).value_or(constant_axis));
}

void Unbind(Translation& call) {
  call.Pass("X", "input");
  call.Set("axis", call.Get("axis", 0));
}

void Unstack(Translation& call) {
  Unbind(call);
  call.FindAttribute("num");  // It repeats the size of the axis.
  call.NameOutputs({"Y"});
}

// The ops that end in 2 also output the shape of X, for their gradient.
template <void (*kTranslate)(Translation&)>
void WithXShape(Translation& call) {
  kTranslate(call);
  call.RecordShapeOf("X");
}

// While a graph is built, `infer_flags` says which bounds will differ from their attribute (-1)
// and which will not (1).
IntArray GetBounds(Translation& call, std::initializer_list<std::string_view> inputs,
                   std::string_view attribute) {
  IntArray bounds = GetIntegers(call, inputs, attribute);
  const auto flags = call.Get<IntArray>("infer_flags", {});
  const auto constants = call.Get<IntArray>(attribute, {});
  if (call.has_values() || flags.size() != bounds.size() || constants.size() != bounds.size()) {
    return bounds;
  }
  IntArray flagged = constants;
  for (size_t i = 0; i < flags.size(); ++i) {
    if (flags[i] != -1) continue;
    flagged.set_unknown(i);
    call.AwaitValues();
  }
  return flagged;
}

void Slice(Translation& call) {
  call.Pass("Input", "x");
  call.Set("axes", call.Get<IntArray>("axes"));
  call.Set("starts", GetBounds(call, {"StartsTensor", "StartsTensorList"}, "starts"));
  call.Set("ends", GetBounds(call, {"EndsTensor", "EndsTensorList"}, "ends"));
  call.Set("decrease_axis", call.Get<IntArray>("decrease_axis", {}));
}

void StridedSlice(Translation& call) {
  Slice(call);
  call.Set("strides", GetBounds(call, {"StridesTensor", "StridesTensorList"}, "strides"));
}

PT_REGISTER_PADDLE_OPS(
    {"expand_as_v2", "expand", ExpandAs}, {"expand_v2", "expand", Expand},
    {"flatten", "reshape", FlattenToMatrix}, {"flatten2", "reshape", WithXShape<FlattenToMatrix>},
    {"flatten_contiguous_range", "flatten", WithXShape<FlattenRange>},
    {"reshape", "reshape", Reshape}, {"reshape2", "reshape", WithXShape<Reshape>},
    {"slice", "slice", Slice}, {"split", "split", Split}, {"squeeze", "squeeze", Squeeze},
    {"squeeze2", "squeeze", WithXShape<Squeeze>}, {"strided_slice", "strided_slice", StridedSlice},
    {"transpose", "transpose", Transpose}, {"transpose2", "transpose", WithXShape<Transpose>},
    {"unbind", "unbind", Unbind}, {"unsqueeze", "unsqueeze", Unsqueeze},
    {"unsqueeze2", "unsqueeze", WithXShape<Unsqueeze>}, {"unstack", "unbind", Unstack});

}  // namespace
}  // namespace pten::api

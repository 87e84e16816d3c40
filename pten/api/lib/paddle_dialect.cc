#include "pten/api/lib/paddle_dialect.h"

#include <algorithm>
#include <cstdlib>
#include <string>
#include <utility>

#include "pten/infermeta/resize_options.h"

namespace pten::api {
namespace {

// VarType::Type in Paddle's framework.proto.
constexpr std::pair<int, DataType> kDataTypeCodes[] = {
    {0, DataType::BOOL},      {1, DataType::INT16},      {2, DataType::INT32},
    {3, DataType::INT64},     {4, DataType::FLOAT16},    {5, DataType::FLOAT32},
    {6, DataType::FLOAT64},   {20, DataType::UINT8},     {21, DataType::INT8},
    {22, DataType::BFLOAT16}, {23, DataType::COMPLEX64}, {24, DataType::COMPLEX128},
    {36, DataType::UINT16},   {37, DataType::UINT32},    {38, DataType::UINT64}};

constexpr std::string_view kBookkeeping[] = {
    // The graph's own notes.
    "op_role", "op_role_var", "op_namescope", "op_callstack", "op_device", "is_test",
    "with_quant_attr", "out_threshold",
    // Hints for libraries that pten does not use.
    "use_mkldnn", "use_onednn", "use_cudnn", "mkldnn_data_type", "onednn_data_type",
    "use_quantizer", "x_data_format", "y_data_format", "Scale_x", "Scale_y", "Scale_out", "scale_x",
    "scale_y", "scale_out"};

// A code, a name or a DataType.
DataType GetDataType(Translation& call, std::string_view name) {
  const Attribute* attribute = call.FindAttribute(name);
  if (attribute == nullptr || attribute->get_if<Scalar>() == nullptr)
    return call.Get<DataType>(name);
  const int code = call.Get<int>(name);
  for (const auto& [known_code, dtype] : kDataTypeCodes) {
    if (known_code == code) return dtype;
  }
  PT_THROW(kInvalidArgument, "attribute {} must be one of Paddle's dtype codes, but is {}", name,
           code);
}

// The first of `inputs` that is present, else the attribute, which by default is empty.
IntArray GetIntegers(Translation& call, std::initializer_list<std::string_view> inputs,
                     std::string_view attribute) {
  call.FindAttribute(attribute);
  const std::optional<IntArray> supplied = call.Numbers<int64_t>(inputs);
  return supplied ? *supplied : call.Get<IntArray>(attribute, {});
}

void Assign(Translation& call) { call.Pass("X", "x"); }

void Cast(Translation& call) {
  call.Pass("X", "x");
  call.FindAttribute("in_dtype");  // As in Paddle, the tensor's own dtype counts.
  call.Set("dtype", GetDataType(call, "out_dtype"));
}

// `axis` is where the operand of lower rank begins in the other. -1 aligns their ends.
void Elementwise(Translation& call) {
  call.Pass("X", "x");
  call.Pass("Y", "y");
  const int axis = call.Get("axis", -1);
  const int difference = call.Meta("X").rank() - call.Meta("Y").rank();
  // Old programs carry any axis for equal shapes. A 0-D operand must stay one, to promote as one.
  if (difference == 0 || call.Meta("X").rank() == 0 || call.Meta("Y").rank() == 0) return;
  PT_CHECK(axis >= -1 && axis <= std::abs(difference), kOutOfRange,
           "axis must be from -1 to {} for X of shape {} and Y of shape {}, but is {}",
           std::abs(difference), call.Meta("X").dims(), call.Meta("Y").dims(), axis);
  if (axis >= 0) call.AppendAxes(difference > 0 ? "Y" : "X", std::abs(difference) - axis);
}

void Empty(Translation& call) {
  call.Set("shape", GetIntegers(call, {"ShapeTensor", "ShapeTensorList"}, "shape"));
  if (call.FindAttribute("dtype") != nullptr) call.Set("dtype", GetDataType(call, "dtype"));
}

// `value` is a float32 in saved programs, so `str_value` keeps the digits that it would lose.
void FillConstant(Translation& call) {
  Empty(call);
  const auto text = call.Get<std::string>("str_value", "");
  const Scalar constant =
      text.empty() ? call.Get<Scalar>("value", 0) : call.Get<Scalar>("str_value");
  call.FindAttribute("value");
  call.Set("fill_value", call.Number("ValueTensor").value_or(constant));

  constexpr int kOnCpu = 0;
  constexpr int kOnGpu = 1;
  const int place_type = call.Get("place_type", -1);
  PT_CHECK(place_type >= -1 && place_type <= kOnGpu, kUnimplemented,
           "place_type must be -1, {} (CPU) or {} (GPU), but is {}", kOnCpu, kOnGpu, place_type);
  if (!call.Get("force_cpu", false) && place_type == kOnGpu) call.Set("place", GPUPlace());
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

// Programs save `out_d`, `out_h` and `out_w` at any rank, as 0 or -1 when they are not in use.
IntArray GetOutputSize(Translation& call) {
  const int64_t sizes[] = {call.Get<int64_t>("out_d", 0), call.Get<int64_t>("out_h", 0),
                           call.Get<int64_t>("out_w", 0)};
  IntArray size;
  for (int i = std::clamp(5 - call.Meta("X").rank(), 0, 2); i < 3; ++i) size.push_back(sizes[i]);
  return size;
}

// The priority is SizeTensor, OutSize, Scale, scale, and then out_d, out_h and out_w.
void NearestInterp(Translation& call) {
  call.Pass("X", "x");
  call.Set("mode", call.Get("interp_method", InterpolateMode::kNearest));
  call.Set("align_corners", call.Get("align_corners", true));
  call.Set("align_mode", call.Get("align_mode", 1));
  call.Set("data_format", call.Get("data_layout", DataLayout::NCHW));

  const IntArray constant_size = GetOutputSize(call);
  const auto constant_scale = call.Get<FloatArray>("scale", {});
  const bool has_scale =
      call.HasInput("Scale") || std::any_of(constant_scale.begin(), constant_scale.end(),
                                            [](double scale) { return scale != 0 && scale != -1; });
  if (const auto size = call.Numbers<int64_t>({"SizeTensor", "OutSize"})) {
    call.Set("size", *size);
  } else if (has_scale) {
    call.Set("scale_factor", call.Numbers<double>({"Scale"}).value_or(constant_scale));
  } else {
    PT_CHECK(constant_size[0] > 0, kInvalidArgument,
             "one of SizeTensor, OutSize, Scale, scale, and out_d, out_h and out_w must be given");
    call.Set("size", constant_size);
  }
}

constexpr PaddleOp kOps[] = {
    {"assign", "assign", Assign},
    {"cast", "cast", Cast},
    {"elementwise_add", "add", Elementwise},
    {"empty", "empty", Empty},
    {"fill_constant", "full", FillConstant},
    {"nearest_interp", "interpolate", NearestInterp},
    {"nearest_interp_v2", "interpolate", NearestInterp},
    {"reshape", "reshape", Reshape},
    {"reshape2", "reshape", WithXShape<Reshape>},
    {"slice", "slice", Slice},
    {"strided_slice", "strided_slice", StridedSlice},
    {"transpose", "transpose", Transpose},
    {"transpose2", "transpose", WithXShape<Transpose>},
};

}  // namespace

std::span<const PaddleOp> PaddleOps() { return kOps; }

std::span<const std::string_view> PaddleBookkeeping() { return kBookkeeping; }

}  // namespace pten::api

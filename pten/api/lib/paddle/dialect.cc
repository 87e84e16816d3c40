#include "pten/api/lib/paddle/dialect.h"

#include <utility>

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

}  // namespace

std::map<std::string_view, PaddleOp>& PaddleOps() {
  // Never destroyed, so that operators still work in other static destructors.
  static auto* const ops = new std::map<std::string_view, PaddleOp>;
  return *ops;
}

std::span<const std::string_view> PaddleBookkeeping() { return kBookkeeping; }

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

IntArray GetIntegers(Translation& call, std::initializer_list<std::string_view> inputs,
                     std::string_view attribute) {
  call.FindAttribute(attribute);
  const std::optional<IntArray> supplied = call.Numbers<int64_t>(inputs);
  return supplied ? *supplied : call.Get<IntArray>(attribute, {});
}

void Unary(Translation& call) { call.Pass("X", "x"); }

}  // namespace pten::api

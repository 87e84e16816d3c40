// The operators by name, with their types erased. PT_REGISTER_OP fills this in.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pten/api/include/by_name.h"
#include "pten/api/lib/parameter_info.h"
#include "pten/core/check.h"
#include "pten/core/operator.h"

namespace pten::api {

// Where the tensors of one parameter are among all the inputs of a call.
struct Positions {
  size_t first = 0;
  size_t count = 0;
};

// What a call gives for one parameter.
struct Argument {
  Positions positions;               // For an input: as many as its kind allows.
  const Attribute* value = nullptr;  // For an attribute. Null takes the default.
};

// An operator with its attributes converted and stored, which waits only for tensors.
class BoundOp {
 public:
  virtual ~BoundOp() = default;

  // Inputs and outputs are in order, with lists flattened.
  virtual std::vector<MetaTensor> Infer(std::span<const MetaTensor> inputs) const = 0;

  // `outputs` are the caller's. Where one is undefined or left out, the result is a new tensor.
  virtual std::vector<Tensor> Run(std::span<const Tensor> inputs,
                                  std::span<const Tensor> outputs) const = 0;
};

struct OpInfo {
  std::vector<ParameterInfo> parameters;  // An options struct counts as its fields.
  std::span<const std::string_view> outputs;
  size_t returned = 1;  // Of the outputs, from the first.
  bool gives_list = false;
  bool takes_out = false;
  Aliasing aliasing = Aliasing::kNone;

  // Takes an argument for each of `parameters`, in order.
  std::unique_ptr<BoundOp> (*bind)(const Argument* arguments) = nullptr;
};

// Complete before any user code runs, and constant from then on.
PT_API std::map<std::string, OpInfo, std::less<>>& Operators();

// The operator that `run_op` runs for this name, or null.
PT_API const OpInfo* FindOperator(std::string_view name);

// Runs `read`, and puts "input X: " or the like before the message of any error.
template <class Reader>
auto Naming(std::string_view kind, std::string_view name, const Reader& read) {
  try {
    return read();
  } catch (const Error& error) {
    throw Error(error.code(), fmt::format("{} {}: {}", kind, name, error.message()));
  }
}

template <class T>
T Read(std::string_view name, const Attribute& attribute) {
  return Naming("attribute", name, [&] { return attribute.to<T>(); });
}

}  // namespace pten::api

// The operators by name, with their types erased. PT_REGISTER_OP fills this in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pten/api/include/by_name.h"
#include "pten/core/check.h"

namespace pten::api {

// Where the tensors of one parameter are among all the inputs of a call.
struct Positions {
  size_t first = 0;
  size_t count = 0;
};

// The arguments of a call, under the names in the operator's descriptor.
struct NativeArguments {
  std::map<std::string, Positions, std::less<>> inputs;
  Attributes attributes;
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

// How many tensors an input is.
enum class Arity : uint8_t { kOne, kOptional, kList };

struct InputInfo {
  std::string_view name;
  Arity arity;
};

struct OpInfo {
  std::vector<InputInfo> inputs;
  std::vector<std::string_view> attributes;  // An options struct counts as its fields.
  std::span<const std::string_view> outputs;
  bool gives_list = false;

  // `arguments` has each input, with as many tensors as its arity allows.
  std::unique_ptr<BoundOp> (*bind)(const NativeArguments& arguments) = nullptr;
};

// Complete before any user code runs, and constant from then on.
std::map<std::string, OpInfo, std::less<>>& Operators();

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

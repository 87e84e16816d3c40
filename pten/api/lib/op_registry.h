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

  virtual MetaTensor Infer(std::span<const MetaTensor> inputs) const = 0;

  // `out` may be null.
  virtual Tensor Run(std::span<const Tensor> inputs, Tensor* out) const = 0;
};

struct OpInfo {
  std::vector<std::string_view> inputs;
  std::vector<std::string_view> attributes;  // An options struct counts as its fields.
  std::unique_ptr<BoundOp> (*bind)(const NativeArguments& arguments);
};

// Complete before any user code runs, and constant from then on.
std::map<std::string, OpInfo, std::less<>>& Operators();

// `attribute` as a `T`. An error names it.
template <class T>
T Read(std::string_view name, const Attribute& attribute) {
  try {
    return attribute.to<T>();
  } catch (const Error& error) {
    PT_THROW(kInvalidArgument, "attribute {}: {}", name, error.message());
  }
}

}  // namespace pten::api

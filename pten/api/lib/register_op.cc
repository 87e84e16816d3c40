#include "pten/api/lib/register_op.h"

namespace pten::api {

std::map<std::string, OpInfo, std::less<>>& Operators() {
  // Never destroyed, so that operators still work in other static destructors.
  static auto* const operators = new std::map<std::string, OpInfo, std::less<>>;
  return *operators;
}

Attribute AttributeFor(const Arg& parameter, const NativeArguments& arguments) {
  const auto given = arguments.attributes.find(parameter.name);
  if (given != arguments.attributes.end()) return given->second;
  return std::visit(
      [&]<class Default>(const Default& value) -> Attribute {
        if constexpr (std::is_same_v<Default, Arg::Required>) {
          PT_THROW(kNotFound, "attribute {} is missing", parameter.name);
        } else if constexpr (std::is_same_v<Default, Arg::Empty>) {
          return {};
        } else {
          return value;
        }
      },
      parameter.default_value);
}

}  // namespace pten::api

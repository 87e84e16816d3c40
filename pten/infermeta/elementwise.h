// Operators whose every output element depends on the inputs at its own index.
#pragma once

#include "pten/core/meta_tensor.h"
#include "pten/core/operator.h"

namespace pten {

PT_API void UnchangedInferMeta(const MetaTensor& x, MetaTensor* out);
PT_API void CastInferMeta(const MetaTensor& x, DataType dtype, MetaTensor* out);

/// Broadcasts the shapes and promotes the dtypes.
PT_API void ArithmeticInferMeta(const MetaTensor& x, const MetaTensor& y, MetaTensor* out);

struct UnaryOperator : Operator {
  static constexpr auto InferMeta = UnchangedInferMeta;
  static constexpr Arg kArguments[] = {{"x"}};
  static constexpr Aliasing kAliasing = Aliasing::kElementwise;
};

struct ArithmeticOperator : Operator {
  static constexpr auto InferMeta = ArithmeticInferMeta;
  static constexpr Arg kArguments[] = {{"x"}, {"y"}};
  static constexpr KeyDataType kKeyDataType = KeyDataType::kOutput;
  static constexpr Aliasing kAliasing = Aliasing::kElementwise;
};

namespace ops {

struct add : ArithmeticOperator {};
struct assign : UnaryOperator {};

struct cast : UnaryOperator {
  static constexpr auto InferMeta = CastInferMeta;
  static constexpr Arg kArguments[] = {{"x"}, {"dtype"}};
};

}  // namespace ops
}  // namespace pten

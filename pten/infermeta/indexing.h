// Operators that pick elements by indices in a tensor.
#pragma once

#include "pten/core/int_array.h"
#include "pten/core/meta_tensor.h"
#include "pten/core/operator.h"

namespace pten {

PT_API void GatherInferMeta(const MetaTensor& x, const MetaTensor& index, const IntArray& axis,
                            MetaTensor* out);

namespace ops {

struct gather : Operator {
  static constexpr auto InferMeta = GatherInferMeta;
  static constexpr Arg kArguments[] = {{"x"}, {"index"}, {"axis", 0}};
};

}  // namespace ops
}  // namespace pten

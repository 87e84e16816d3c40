// Operators that copy each element to many places.
#pragma once

#include <vector>

#include "pten/core/int_array.h"
#include "pten/core/meta_tensor.h"
#include "pten/core/operator.h"

namespace pten {

PT_API void TileInferMeta(const MetaTensor& x, const IntArray& repeat_times, MetaTensor* out);
PT_API void MeshgridInferMeta(const std::vector<const MetaTensor*>& inputs,
                              std::vector<MetaTensor>* out);

namespace ops {

struct tile : Operator {
  static constexpr auto InferMeta = TileInferMeta;
  static constexpr Arg kArguments[] = {{"x"}, {"repeat_times"}};
};

struct meshgrid : Operator {
  static constexpr auto InferMeta = MeshgridInferMeta;
  static constexpr Arg kArguments[] = {{"inputs"}};
};

}  // namespace ops
}  // namespace pten

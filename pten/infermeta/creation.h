// Operators that make a tensor from a shape.
#pragma once

#include "pten/core/int_array.h"
#include "pten/core/meta_tensor.h"
#include "pten/core/operator.h"
#include "pten/core/place.h"
#include "pten/core/scalar.h"

namespace pten {

PT_API void EmptyInferMeta(const IntArray& shape, DataType dtype, const Place& place,
                           MetaTensor* out);
PT_API void FullInferMeta(const IntArray& shape, const Scalar& value, DataType dtype,
                          const Place& place, MetaTensor* out);

namespace ops {

struct empty : Operator {
  static constexpr auto InferMeta = EmptyInferMeta;
  static constexpr Arg kArguments[] = {{"shape"}, {"dtype", "float32"}, {"place", "cpu"}};
  static constexpr KeyDataType kKeyDataType = KeyDataType::kOutput;
};

struct full : Operator {
  static constexpr auto InferMeta = FullInferMeta;
  static constexpr Arg kArguments[] = {
      {"shape"}, {"fill_value"}, {"dtype", "float32"}, {"place", "cpu"}};
  static constexpr KeyDataType kKeyDataType = KeyDataType::kOutput;
};

}  // namespace ops
}  // namespace pten

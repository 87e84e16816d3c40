#include "pten/infermeta/creation.h"

#include <utility>

#include "pten/core/check.h"
#include "pten/infermeta/rules.h"

namespace pten {

void EmptyInferMeta(const IntArray& shape, DataType dtype, const Place& /*place*/,
                    MetaTensor* out) {
  CheckDataType(dtype);
  out->set_dtype(dtype);
  out->set_dims(ToShape(shape));
}

void FullInferMeta(const IntArray& shape, const Scalar& value, DataType dtype, const Place& place,
                   MetaTensor* out) {
  EmptyInferMeta(shape, dtype, place, out);
  PT_CHECK(value.FitsIn(dtype), kInvalidArgument, "fill_value {} does not fit in {}", value, dtype);
}

void FillConstantBatchSizeLikeInferMeta(const MetaTensor& input, const IntArray& shape,
                                        DataType dtype, const Scalar& value, int input_dim_idx,
                                        int output_dim_idx, MetaTensor* out) {
  PT_CHECK(input_dim_idx >= 0 && input_dim_idx < input.rank(), kOutOfRange,
           "input_dim_idx {} is out of range for input of shape {}", input_dim_idx, input.dims());
  PT_CHECK(output_dim_idx >= 0 && std::cmp_less(output_dim_idx, shape.size()), kOutOfRange,
           "output_dim_idx {} is out of range for shape {}", output_dim_idx, shape);
  CheckDataType(dtype);
  PT_CHECK(value.FitsIn(dtype), kInvalidArgument, "value {} does not fit in {}", value, dtype);

  IntArray others = shape;  // The size that is replaced may be anything, and is usually -1.
  others.set_unknown(static_cast<size_t>(output_dim_idx));
  DDim dims = ToShape(others);
  dims[output_dim_idx] = input.dims()[input_dim_idx];
  out->set_dtype(dtype);
  out->set_dims(dims);
}

}  // namespace pten

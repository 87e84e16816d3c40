#include "pten/infermeta/creation.h"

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

}  // namespace pten

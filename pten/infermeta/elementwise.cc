#include "pten/infermeta/elementwise.h"

#include "pten/infermeta/rules.h"

namespace pten {

void UnchangedInferMeta(const MetaTensor& x, MetaTensor* out) { out->share_meta(x); }

void CastInferMeta(const MetaTensor& x, DataType dtype, MetaTensor* out) {
  CheckDataType(dtype);
  out->share_meta(x);
  out->set_dtype(dtype);
}

void ArithmeticInferMeta(const MetaTensor& x, const MetaTensor& y, MetaTensor* out) {
  out->set_dtype(PromoteForArithmetic(x, y));
  out->set_layout(x.rank() >= y.rank() ? x.layout() : y.layout());
  out->set_dims(x.dims() == y.dims() ? x.dims() : BroadcastDims(x.dims(), y.dims()));
}

}  // namespace pten

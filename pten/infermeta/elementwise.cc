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
  // Channels first is only the default, so between equal ranks channels last counts.
  const bool y_decides = x.rank() == y.rank() ? IsChannelsLast(y.layout()) : y.rank() > x.rank();
  out->set_layout(y_decides ? y.layout() : x.layout());
  out->set_dims(x.dims() == y.dims() ? x.dims() : BroadcastDims(x.dims(), y.dims()));
}

}  // namespace pten

#include "pten/infermeta/elementwise.h"

#include "pten/core/check.h"
#include "pten/infermeta/rules.h"

namespace pten {
namespace {

// Sets the shape and the layout.
void Broadcast(const MetaTensor& x, const MetaTensor& y, MetaTensor* out) {
  // Channels first is only the default, so between equal ranks channels last counts.
  const bool y_decides = x.rank() == y.rank() ? IsChannelsLast(y.layout()) : y.rank() > x.rank();
  out->set_layout(y_decides ? y.layout() : x.layout());
  out->set_dims(x.dims() == y.dims() ? x.dims() : BroadcastDims(x.dims(), y.dims()));
}

}  // namespace

void UnchangedInferMeta(const MetaTensor& x, MetaTensor* out) { out->share_meta(x); }

void CastInferMeta(const MetaTensor& x, DataType dtype, MetaTensor* out) {
  CheckDataType(dtype);
  out->share_meta(x);
  out->set_dtype(dtype);
}

void ArithmeticInferMeta(const MetaTensor& x, const MetaTensor& y, MetaTensor* out) {
  out->set_dtype(PromoteForArithmetic(x, y));
  Broadcast(x, y, out);
}

void DivideInferMeta(const MetaTensor& x, const MetaTensor& y, MetaTensor* out) {
  ArithmeticInferMeta(x, y, out);
  if (!IsFloating(out->dtype()) && !IsComplex(out->dtype())) out->set_dtype(DataType::FLOAT32);
}

void CompareInferMeta(const MetaTensor& x, const MetaTensor& y, MetaTensor* out) {
  ArithmeticInferMeta(x, y, out);
  out->set_dtype(DataType::BOOL);
}

void PredicateInferMeta(const MetaTensor& x, MetaTensor* out) {
  CastInferMeta(x, DataType::BOOL, out);
}

void LogicalInferMeta(const MetaTensor& x, const MetaTensor& y, MetaTensor* out) {
  Promote(x.dtype(), y.dtype());  // Refuses the pairs that do not.
  out->set_dtype(DataType::BOOL);
  Broadcast(x, y, out);
}

void WhereInferMeta(const MetaTensor& condition, const MetaTensor& x, const MetaTensor& y,
                    MetaTensor* out) {
  PT_CHECK(condition.dtype() == DataType::BOOL, kInvalidArgument,
           "condition must be bool, but is {}", condition.dtype());
  out->set_dtype(Promote(x.dtype(), y.dtype()));
  MetaTensor values;
  Broadcast(x, y, &values);
  Broadcast(values, condition, out);
}

}  // namespace pten

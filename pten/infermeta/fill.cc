#include "pten/infermeta/fill.h"

#include <algorithm>
#include <cmath>

#include "pten/core/check.h"

namespace pten {
namespace {

// It holds every int64 and uint64, and their differences.
using Wide = __int128_t;

struct Range {
  bool All(bool (*predicate)(const Scalar&)) const {
    return predicate(start) && predicate(end) && predicate(step);
  }
  friend std::string ToString(const Range& range) {
    return fmt::format("start {}, end {} and step {}", range.start, range.end, range.step);
  }

  Scalar start, end, step;
};

bool HasIntegerType(const Scalar& number) { return number.dtype() <= DataType::INT64; }
bool IsKnown(const Scalar& number) { return !std::isnan(number.to<double>()); }
bool IsFiniteReal(const Scalar& number) {
  return number.FitsIn(DataType::FLOAT64) && std::isfinite(number.to<double>());
}
bool FitsIn64Bits(const Scalar& number) {
  return number.FitsIn(DataType::INT64) || number.FitsIn(DataType::UINT64);
}

Wide Truncated(const Scalar& number) {
  return number.FitsIn(DataType::INT64) ? Wide{number.to<int64_t>()} : Wide{number.to<uint64_t>()};
}

template <class Number>
int64_t ToLength(Number length, const Range& range) {
  PT_CHECK(length < static_cast<Number>(INT64_MAX), kInvalidArgument,
           "{} give more than 2^63 - 1 elements", range);
  return static_cast<int64_t>(std::max<Number>(length, 0));
}

int64_t IntegerLength(const Range& range, DataType dtype) {
  PT_CHECK(range.All(FitsIn64Bits), kInvalidArgument, "{} must fit in 64 bits for {}", range,
           dtype);
  const Wide start = Truncated(range.start);
  const Wide step = Truncated(range.step);
  PT_CHECK(step != 0, kInvalidArgument, "step must not be 0 in {}, but is {}", dtype, range.step);
  const int64_t length =
      ToLength((Truncated(range.end) - start + step + (step > 0 ? -1 : 1)) / step, range);

  const Wide last = start + (length - 1) * step;
  const Scalar end = last < 0 ? Scalar(static_cast<int64_t>(last)) : static_cast<uint64_t>(last);
  PT_CHECK(length == 0 || (range.start.FitsIn(dtype) && end.FitsIn(dtype)), kInvalidArgument,
           "the elements from {} to {} do not fit in {}", range.start, end, dtype);
  return length;
}

// Rounding decides whether an end such as 1.3 is reached, so this is in Paddle's arithmetic.
template <class Float>
int64_t RealLength(const Range& range, DataType dtype) {
  const auto step = range.step.to<Float>();
  PT_CHECK(step != 0, kInvalidArgument, "step must not be 0 in {}, but is {}", dtype, range.step);
  const Float distance = range.end.to<Float>() - range.start.to<Float>();
  PT_CHECK(std::isfinite(distance), kInvalidArgument, "the distance from {} to {} overflows {}",
           range.start, range.end, DataTypeOf<Float>());
  return ToLength(std::ceil(distance / step), range);
}

int64_t LengthOf(const Range& range, DataType dtype) {
  if (!range.All(IsKnown)) return kUnknownDim;
  PT_CHECK(range.All(IsFiniteReal), kInvalidArgument, "{} must be finite and real", range);
  if (IsInteger(dtype) || range.All(HasIntegerType)) return IntegerLength(range, dtype);
  return dtype == DataType::FLOAT64 ? RealLength<double>(range, dtype)
                                    : RealLength<float>(range, dtype);
}

}  // namespace

void EmptyLikeInferMeta(const MetaTensor& x, DataType dtype, const std::optional<Place>& /*place*/,
                        MetaTensor* out) {
  out->share_meta(x);
  if (dtype != DataType::UNDEFINED) out->set_dtype(dtype);
  CheckDataType(out->dtype());
}

void FullLikeInferMeta(const MetaTensor& x, const Scalar& value, DataType dtype,
                       const std::optional<Place>& place, MetaTensor* out) {
  EmptyLikeInferMeta(x, dtype, place, out);
  PT_CHECK(value.FitsIn(out->dtype()), kInvalidArgument, "fill_value {} does not fit in {}", value,
           out->dtype());
}

void ArangeInferMeta(const Scalar& start, const std::optional<Scalar>& end, const Scalar& step,
                     DataType dtype, const Place& /*place*/, MetaTensor* out) {
  const Range range = end ? Range{start, *end, step} : Range{0, start, step};
  if (dtype == DataType::UNDEFINED) {
    dtype = range.All(HasIntegerType) ? DataType::INT64 : DataType::FLOAT32;
  }
  CheckDataType(dtype);
  *out = MetaTensor(dtype, {LengthOf(range, dtype)});
}

void LinspaceInferMeta(const Scalar& start, const Scalar& stop, const IntArray& num, DataType dtype,
                       const Place& /*place*/, MetaTensor* out) {
  CheckDataType(dtype);
  PT_CHECK(start.FitsIn(dtype) && stop.FitsIn(dtype), kInvalidArgument,
           "start {} and stop {} must fit in {}", start, stop, dtype);
  PT_CHECK(num.size() == 1 && (num[0] >= 0 || !num.all_known()), kInvalidArgument,
           "num must be one number that is not negative, but is {}", num);
  *out = MetaTensor(dtype, {num.all_known() ? num[0] : kUnknownDim});
}

}  // namespace pten

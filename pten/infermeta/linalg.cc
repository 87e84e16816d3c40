#include "pten/infermeta/linalg.h"

#include "pten/core/check.h"
#include "pten/infermeta/rules.h"
#include "pten/infermeta/unknown_sizes.h"

namespace pten {
namespace {

void CheckSameDtype(const MetaTensor& x, const MetaTensor& y) {
  PT_CHECK(y.dtype() == x.dtype(), kInvalidArgument, "y must be {}, like x, but is {}", x.dtype(),
           y.dtype());
}

// A vector has one length, whichever is asked for.
int64_t Rows(const MetaTensor& x, bool transposed) {
  return x.dims().at(transposed || x.rank() == 1 ? -1 : -2);
}
int64_t Columns(const MetaTensor& x, bool transposed) { return Rows(x, !transposed); }

}  // namespace

void MatmulInferMeta(const MetaTensor& x, const MetaTensor& y, bool transpose_x, bool transpose_y,
                     MetaTensor* out) {
  PT_CHECK(x.rank() > 0 && y.rank() > 0, kInvalidArgument,
           "x and y must have an axis at least, but have shapes {} and {}", x.dims(), y.dims());
  PT_CHECK(IsFloating(x.dtype()) || IsComplex(x.dtype()), kInvalidArgument,
           "x must have a floating or complex dtype, but is {}", x.dtype());
  CheckSameDtype(x, y);
  PT_CHECK(
      MayEqual(Columns(x, transpose_x), Rows(y, transpose_y)), kInvalidArgument,
      "x of shape {}{} has {} columns, so y must have as many rows, but y of shape {}{} has {}",
      x.dims(), transpose_x ? ", transposed," : "", Columns(x, transpose_x), y.dims(),
      transpose_y ? ", transposed," : "", Rows(y, transpose_y));

  DDim dims = BroadcastDims(BatchDims(x.dims()), BatchDims(y.dims()));
  if (x.rank() > 1) dims.push_back(Rows(x, transpose_x));
  if (y.rank() > 1) dims.push_back(Columns(y, transpose_y));
  *out = MetaTensor(x.dtype(), dims);
}

void DotInferMeta(const MetaTensor& x, const MetaTensor& y, MetaTensor* out) {
  PT_CHECK(x.rank() == 1 || x.rank() == 2, kInvalidArgument,
           "x must have rank 1 or 2, but has shape {}", x.dims());
  PT_CHECK(std::ranges::equal(x.dims(), y.dims(), MayEqual), kInvalidArgument,
           "y must have the shape {}, like x, but has shape {}", x.dims(), y.dims());
  const DataType dtype = x.dtype();
  PT_CHECK(
      IsFloating(dtype) || IsComplex(dtype) || dtype == DataType::INT32 || dtype == DataType::INT64,
      kInvalidArgument, "x must be floating, complex, int32 or int64, but is {}", dtype);
  CheckSameDtype(x, y);
  *out = MetaTensor(dtype, x.rank() == 1 ? DDim() : DDim{Known(x.dims()[0], y.dims()[0])});
}

}  // namespace pten

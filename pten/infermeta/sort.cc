#include "pten/infermeta/sort.h"

#include "pten/core/check.h"

namespace pten {
namespace {

// Returns the axis.
int CheckSortable(const MetaTensor& x, int axis) {
  PT_CHECK(!IsComplex(x.dtype()), kInvalidArgument, "x must have a dtype with an order, but is {}",
           x.dtype());
  return SortAxis(axis, x.dims());
}

}  // namespace

void SortInferMeta(const MetaTensor& x, int axis, bool /*descending*/, bool /*stable*/,
                   MetaTensor* out) {
  CheckSortable(x, axis);
  *out = MetaTensor(x.dtype(), x.dims(), x.layout());
}

void ArgsortInferMeta(const MetaTensor& x, int axis, bool /*descending*/, bool /*stable*/,
                      MetaTensor* out) {
  CheckSortable(x, axis);
  *out = MetaTensor(DataType::INT64, x.dims(), x.layout());
}

void TopkInferMeta(const MetaTensor& x, const IntArray& k, int axis, bool /*largest*/,
                   bool /*sorted*/, MetaTensor* values, MetaTensor* indices) {
  const int along = CheckSortable(x, axis);
  PT_CHECK(k.size() == 1, kInvalidArgument, "k must be one number, but is {}", k);
  DDim dims = x.dims();
  if (k.all_known() && x.rank() == 0) {
    PT_CHECK(k[0] == 1, kInvalidArgument, "k must be 1 for a 0-D x, but is {}", k[0]);
  } else if (k.all_known()) {
    PT_CHECK(k[0] >= 0 && (k[0] <= dims[along] || dims[along] == kUnknownDim), kInvalidArgument,
             "k must be from 0 to the size of axis {} of x, which has shape {}, but is {}", along,
             dims, k[0]);
  }
  if (x.rank() > 0) dims[along] = k.all_known() ? k[0] : kUnknownDim;
  *values = MetaTensor(x.dtype(), dims, x.layout());
  *indices = MetaTensor(DataType::INT64, dims, x.layout());
}

}  // namespace pten

#include "pten/infermeta/indexing.h"

#include <algorithm>

#include "pten/core/check.h"
#include "pten/infermeta/rules.h"
#include "pten/infermeta/unknown_sizes.h"

namespace pten {
namespace {

bool MayBeAtMost(int64_t a, int64_t b) { return a <= b || b == kUnknownDim; }

void CheckHasAxes(const char* name, const MetaTensor& x) {
  PT_CHECK(x.rank() >= 1, kInvalidArgument, "{} must have rank 1 or more, but has shape {}", name,
           x.dims());
}

void CheckIndexType(const char* name, const MetaTensor& index) {
  PT_CHECK(index.dtype() == DataType::INT32 || index.dtype() == DataType::INT64, kInvalidArgument,
           "{} must be int32 or int64, but is {}", name, index.dtype());
}

void CheckMaskType(const MetaTensor& mask) {
  PT_CHECK(mask.dtype() == DataType::BOOL, kInvalidArgument, "mask must be bool, but is {}",
           mask.dtype());
}

bool IsList(const MetaTensor& index) {
  return index.rank() == 1 || (index.rank() == 2 && MayEqual(index.dims()[1], 1));
}

// Checks what take_along_axis and put_along_axis have in common, and returns the axis.
int CheckAlongAxis(const MetaTensor& arr, const MetaTensor& indices, int axis, bool broadcast) {
  CheckHasAxes("arr", arr);
  CheckIndexType("indices", indices);
  PT_CHECK(indices.rank() == arr.rank(), kInvalidArgument,
           "indices of shape {} must have the rank of arr, which has shape {}", indices.dims(),
           arr.dims());
  const int along = NormalizeAxis(axis, arr.rank());
  for (int i = 0; i < arr.rank() && !broadcast; ++i) {
    PT_CHECK(i == along || MayBeAtMost(indices.dims()[i], arr.dims()[i]), kInvalidArgument,
             "indices of shape {} must not be longer on axis {} than arr, which has shape {}",
             indices.dims(), i, arr.dims());
  }
  return along;
}

bool MayBroadcastTo(const DDim& from, const DDim& to) {
  if (from.size() > to.size()) return false;
  for (int i = 1; i <= from.size(); ++i) {
    if (from.at(-i) != 1 && !MayEqual(from.at(-i), to.at(-i))) return false;
  }
  return true;
}

bool MayContain(const DDim& outer, const DDim& inner) {
  return std::ranges::equal(inner, outer, MayBeAtMost);
}

void CheckReducible(DataType dtype, PutReduce reduce) {
  using enum PutReduce;
  CheckEnum("reduce", reduce);
  const bool is_arithmetic = reduce == kAdd || reduce == kMul || reduce == kMultiply;
  PT_CHECK(reduce == kAssign || (IsComplex(dtype) ? is_arithmetic : dtype != DataType::BOOL),
           kInvalidArgument, "reduce {} is not defined for {}", reduce, dtype);
}

}  // namespace

void GatherInferMeta(const MetaTensor& x, const MetaTensor& index, const IntArray& axis,
                     MetaTensor* out) {
  CheckHasAxes("x", x);
  CheckIndexType("index", index);
  PT_CHECK(index.rank() == 0 || IsList(index), kInvalidArgument,
           "index must have shape [], [K] or [K, 1], but has shape {}; flatten it, and reshape the "
           "result",
           index.dims());
  PT_CHECK(axis.size() == 1, kInvalidArgument, "axis must be one number, but is {}", axis);

  const bool drops_axis = index.rank() == 0;
  DDim dims;
  if (axis.all_known()) {
    const int along = NormalizeAxis(axis[0], x.rank());
    for (int i = 0; i < x.rank(); ++i) {
      if (i != along || !drops_axis) dims.push_back(i == along ? index.dims()[0] : x.dims()[i]);
    }
  } else {
    dims = DDim::Filled(x.rank() - (drops_axis ? 1 : 0), kUnknownDim);
  }
  *out = MetaTensor(x.dtype(), dims, drops_axis ? DataLayout::NCHW : x.layout());
}

void IndexSelectInferMeta(const MetaTensor& x, const MetaTensor& index, int axis, MetaTensor* out) {
  PT_CHECK(IsList(index), kInvalidArgument, "index must have shape [K] or [K, 1], but has shape {}",
           index.dims());
  GatherInferMeta(x, index, axis, out);
}

void TakeAlongAxisInferMeta(const MetaTensor& arr, const MetaTensor& indices, int axis,
                            bool broadcast, MetaTensor* out) {
  const int along = CheckAlongAxis(arr, indices, axis, broadcast);
  DDim dims = indices.dims();
  for (int i = 0; i < arr.rank() && broadcast; ++i) {
    const int64_t size = arr.dims()[i];
    if (i == along || size == 1) continue;
    PT_CHECK(dims[i] == 1 || MayEqual(dims[i], size), kInvalidArgument,
             "indices of shape {} and arr of shape {} do not broadcast on axis {}", indices.dims(),
             arr.dims(), i);
    if (dims[i] == 1 || dims[i] == kUnknownDim) dims[i] = size;
  }
  *out = MetaTensor(arr.dtype(), dims, arr.layout());
}

void PutAlongAxisInferMeta(const MetaTensor& arr, const MetaTensor& indices,
                           const MetaTensor& values, int axis, PutReduce reduce,
                           bool /*include_self*/, bool broadcast, MetaTensor* out) {
  const int along = CheckAlongAxis(arr, indices, axis, broadcast);
  PT_CHECK(values.dtype() == arr.dtype(), kInvalidArgument,
           "values must be {}, like arr, but is {}", arr.dtype(), values.dtype());
  CheckReducible(arr.dtype(), reduce);
  if (broadcast) {
    DDim dims = arr.dims();
    dims[along] = indices.dims()[along];
    PT_CHECK(MayBroadcastTo(indices.dims(), dims), kInvalidArgument,
             "indices of shape {} must broadcast to arr of shape {} on every axis but {}",
             indices.dims(), arr.dims(), along);
    PT_CHECK(MayBroadcastTo(values.dims(), dims), kInvalidArgument,
             "values of shape {} must broadcast to {}, the shape of the broadcast indices",
             values.dims(), dims);
  } else {
    PT_CHECK(values.rank() == 0 || MayContain(values.dims(), indices.dims()), kInvalidArgument,
             "values of shape {} must be 0-D, or as long on each axis as indices of shape {}",
             values.dims(), indices.dims());
  }
  *out = MetaTensor(arr.dtype(), arr.dims(), arr.layout());
}

void ScatterInferMeta(const MetaTensor& x, const MetaTensor& index, const MetaTensor& updates,
                      bool overwrite, MetaTensor* out) {
  CheckHasAxes("x", x);
  CheckIndexType("index", index);
  PT_CHECK(index.rank() == 0 || IsList(index), kInvalidArgument,
           "index must have shape [], [K] or [K, 1], but has shape {}", index.dims());
  PT_CHECK(updates.dtype() == x.dtype(), kInvalidArgument, "updates must be {}, like x, but is {}",
           x.dtype(), updates.dtype());
  PT_CHECK(overwrite || x.dtype() != DataType::BOOL, kInvalidArgument,
           "overwrite must be true for bool, which has no sum");
  const int first = index.rank() == 0 ? 0 : 1;
  const DDim& given = updates.dims();
  const bool fits =
      given.size() == x.rank() - 1 + first &&
      std::equal(given.begin() + first, given.end(), x.dims().begin() + 1, MayEqual) &&
      (first == 0 || MayBeAtMost(index.dims()[0], given[0]));
  PT_CHECK(fits, kInvalidArgument,
           "updates of shape {} must have a row of x, which has shape {}, for each element of "
           "index, which has shape {}",
           given, x.dims(), index.dims());
  *out = MetaTensor(x.dtype(), x.dims(), x.layout());
}

void NonzeroInferMeta(const MetaTensor& x, MetaTensor* out) {
  *out = MetaTensor(DataType::INT64, {kUnknownDim, x.rank()});
}

void MaskedSelectInferMeta(const MetaTensor& x, const MetaTensor& mask, MetaTensor* out) {
  CheckMaskType(mask);
  BroadcastDims(x.dims(), mask.dims());
  *out = MetaTensor(x.dtype(), {kUnknownDim});
}

void CompressInferMeta(const MetaTensor& x, const MetaTensor& mask, int axis, MetaTensor* out) {
  CheckHasAxes("x", x);
  CheckMaskType(mask);
  const int along = NormalizeAxis(axis, x.rank());
  DDim dims = x.dims();
  PT_CHECK(mask.rank() == 1 && MayEqual(mask.dims()[0], dims[along]), kInvalidArgument,
           "mask must have shape [{}], for axis {} of x of shape {}, but has shape {}", dims[along],
           along, dims, mask.dims());
  dims[along] = kUnknownDim;
  *out = MetaTensor(x.dtype(), dims, x.layout());
}

}  // namespace pten

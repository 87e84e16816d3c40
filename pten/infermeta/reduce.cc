#include "pten/infermeta/reduce.h"

#include <algorithm>
#include <utility>

#include "pten/core/check.h"
#include "pten/infermeta/rules.h"

namespace pten {
namespace {

// Gives each unknown size in `dims` that of `other`. False if the shapes cannot be equal.
bool Unify(DDim* dims, const DDim& other) {
  if (dims->size() != other.size()) return false;
  for (int axis = 0; axis < other.size(); ++axis) {
    int64_t& size = (*dims)[axis];
    if (size == kUnknownDim) size = other[axis];
    if (size != other[axis] && other[axis] != kUnknownDim) return false;
  }
  return true;
}

DataType DataTypeOr(std::optional<DataType> dtype, DataType otherwise) {
  if (!dtype || dtype == DataType::UNDEFINED) return otherwise;
  CheckDataType(*dtype);
  return *dtype;
}

bool IsWhole(DataType dtype) { return dtype == DataType::BOOL || IsInteger(dtype); }

void CheckAtMostOne(const IntArray& axis) {
  PT_CHECK(axis.size() <= 1, kInvalidArgument, "axis must be one number or none, but is {}", axis);
}

}  // namespace

int ReducedAxis(int64_t axis, int rank) {
  return rank == 0 && (axis == 0 || axis == -1) ? 0 : NormalizeAxis(axis, rank);
}

AxisSet ReducedAxes(const IntArray& axis, int rank) {
  AxisSet axes;
  if (axis.empty()) return axes.set();
  for (size_t i = 0; i < axis.size(); ++i) {
    if (!axis.known(i)) continue;
    const auto position = static_cast<size_t>(ReducedAxis(axis[i], rank));
    PT_CHECK(!axes[position], kInvalidArgument, "axis {} names axis {} twice", axis, position);
    axes.set(position);
  }
  return axes;
}

void ReduceInferMeta(const MetaTensor& x, const IntArray& axis, bool keepdim, MetaTensor* out) {
  const AxisSet axes = ReducedAxes(axis, x.rank());
  PT_CHECK(std::cmp_less_equal(axis.size(), std::max(x.rank(), 1)), kInvalidArgument,
           "axis {} names more axes than x of shape {} has", axis, x.dims());
  const int count = std::min(static_cast<int>(axis.size()), x.rank());
  const bool is_known = axis.all_known() || count == x.rank();

  DDim dims;
  for (int a = 0; a < x.rank(); ++a) {
    const int64_t size = x.dims()[a];
    if (!axes[static_cast<size_t>(a)] && count < x.rank()) {
      dims.push_back(is_known || (keepdim && size == 1) ? size : kUnknownDim);
    } else if (keepdim) {
      dims.push_back(1);
    }
  }
  if (!is_known && !keepdim) dims.resize(static_cast<size_t>(x.rank() - count));
  out->set_dtype(x.dtype());
  if (keepdim) out->set_layout(x.layout());
  out->set_dims(dims);
}

void SumInferMeta(const MetaTensor& x, const IntArray& axis, std::optional<DataType> dtype,
                  bool keepdim, MetaTensor* out) {
  ReduceInferMeta(x, axis, keepdim, out);
  const bool widens = x.dtype() == DataType::BOOL || x.dtype() == DataType::INT32;
  out->set_dtype(DataTypeOr(dtype, widens ? DataType::INT64 : x.dtype()));
}

void MeanInferMeta(const MetaTensor& x, const IntArray& axis, bool keepdim,
                   std::optional<DataType> dtype, MetaTensor* out) {
  ReduceInferMeta(x, axis, keepdim, out);
  const DataType result = DataTypeOr(dtype, x.dtype());
  const bool truncates =
      result == x.dtype() && (result == DataType::INT32 || result == DataType::INT64);
  PT_CHECK(!IsWhole(result) || truncates, kInvalidArgument,
           "dtype must be a float or complex for x of {}, but is {}", x.dtype(), result);
  out->set_dtype(result);
}

void ProdInferMeta(const MetaTensor& x, const IntArray& axis, bool keepdim,
                   std::optional<DataType> dtype, MetaTensor* out) {
  ReduceInferMeta(x, axis, keepdim, out);
  const auto is_narrow = [](DataType type) { return IsWhole(type) && SizeOf(type) < 4; };
  out->set_dtype(DataTypeOr(dtype, is_narrow(x.dtype()) ? DataType::INT64 : x.dtype()));
  PT_CHECK(!is_narrow(out->dtype()), kInvalidArgument,
           "dtype must be a float, complex, or a 32- or 64-bit integer, but is {}", out->dtype());
}

void ExtremeInferMeta(const MetaTensor& x, const IntArray& axis, bool keepdim, MetaTensor* out) {
  ReduceInferMeta(x, axis, keepdim, out);
  const AxisSet axes = ReducedAxes(axis, x.rank());
  for (int a = 0; a < x.rank(); ++a) {
    PT_CHECK(x.dims()[a] != 0 || !axes[static_cast<size_t>(a)], kInvalidArgument,
             "axis {} of x must not be empty, but x has shape {}", a, x.dims());
  }
}

void AllOrAnyInferMeta(const MetaTensor& x, const IntArray& axis, bool keepdim, MetaTensor* out) {
  ReduceInferMeta(x, axis, keepdim, out);
  out->set_dtype(DataType::BOOL);
}

void ArgExtremeInferMeta(const MetaTensor& x, const IntArray& axis, bool keepdim, DataType dtype,
                         MetaTensor* out) {
  CheckAtMostOne(axis);
  ExtremeInferMeta(x, axis, keepdim, out);
  PT_CHECK(dtype == DataType::INT32 || dtype == DataType::INT64, kInvalidArgument,
           "dtype must be int32 or int64, but is {}", dtype);
  if (dtype == DataType::INT32 && axis.all_known() && x.rank() > 0) {
    const int64_t length = axis.empty() ? x.numel() : x.dims().at(axis[0]);
    PT_CHECK(length <= INT32_MAX, kInvalidArgument,
             "dtype must be int64 to index {} elements, but is int32", length);
  }
  out->set_dtype(dtype);
}

void ExtremeWithIndexInferMeta(const MetaTensor& x, const IntArray& axis, bool keepdim,
                               MetaTensor* values, MetaTensor* indices) {
  ArgExtremeInferMeta(x, axis, keepdim, DataType::INT64, indices);
  values->share_meta(*indices);
  values->set_dtype(x.dtype());
}

void CumsumInferMeta(const MetaTensor& x, const IntArray& axis, std::optional<DataType> dtype,
                     bool /*exclusive*/, bool /*reverse*/, MetaTensor* out) {
  CheckAtMostOne(axis);
  ReducedAxes(axis, x.rank());  // For its check of the range.
  const bool widens = IsWhole(x.dtype()) && SizeOf(x.dtype()) < 8;
  const DataType result = DataTypeOr(dtype, widens ? DataType::INT64 : x.dtype());
  PT_CHECK(result != DataType::BOOL, kInvalidArgument, "dtype must be a number, but is bool");
  *out = axis.empty() ? MetaTensor(result, {x.numel()}) : MetaTensor(result, x.dims(), x.layout());
}

void SoftmaxInferMeta(const MetaTensor& x, int axis, std::optional<DataType> dtype,
                      MetaTensor* out) {
  ReducedAxis(axis, x.rank());  // For its check of the range.
  const DataType result = DataTypeOr(dtype, x.dtype());
  PT_CHECK(IsFloating(result), kInvalidArgument, "dtype must be a float for x of {}, but is {}",
           x.dtype(), result);
  *out = MetaTensor(result, x.dims(), x.layout());
}

void AddNInferMeta(const std::vector<const MetaTensor*>& inputs, MetaTensor* out) {
  PT_CHECK(!inputs.empty(), kInvalidArgument, "inputs must have at least one tensor");
  const auto has_elements = [](const MetaTensor* x) { return x->numel() != 0; };
  const MetaTensor& first = **std::find_if(inputs.begin(), inputs.end() - 1, has_elements);
  DDim dims = first.dims();
  for (size_t i = 0; i < inputs.size(); ++i) {
    const MetaTensor& x = *inputs[i];
    const DDim before = dims;
    PT_CHECK(x.dtype() == first.dtype() && (x.numel() == 0 || Unify(&dims, x.dims())),
             kInvalidArgument, "inputs must have one dtype and shape, {}{}, but inputs[{}] is {}",
             first.dtype(), before, i, x);
  }
  out->share_meta(first);
  out->set_dims(dims);
}

void AddNRowsInferMeta(const std::vector<const MetaTensor*>& inputs, const MetaTensor& /*entries*/,
                       const IntArray& /*is_sparse*/, const IntArray& shape, MetaTensor* out) {
  *out = MetaTensor(inputs[0]->dtype(), ToShape(shape), inputs[0]->layout());
}

}  // namespace pten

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

}  // namespace

AxisSet ReducedAxes(const IntArray& axis, int rank) {
  AxisSet axes;
  if (axis.empty()) return axes.set();
  for (size_t i = 0; i < axis.size(); ++i) {
    if (!axis.known(i)) continue;
    const bool is_own_axis = rank == 0 && (axis[i] == 0 || axis[i] == -1);
    const auto position = static_cast<size_t>(is_own_axis ? 0 : NormalizeAxis(axis[i], rank));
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
  if (dtype && dtype != DataType::UNDEFINED) {
    CheckDataType(*dtype);
    out->set_dtype(*dtype);
  } else if (x.dtype() == DataType::BOOL || x.dtype() == DataType::INT32) {
    out->set_dtype(DataType::INT64);
  }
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

#include "python/src/array_index.h"

#include <algorithm>
#include <numeric>

#include "pten/api/include/elementwise.h"
#include "pten/api/include/indexing.h"
#include "pten/api/include/view.h"
#include "pten/core/check.h"
#include "pten/core/overlap.h"
#include "python/src/tensor_object.h"

namespace pten::python {
namespace {

// To `reshape`, a size of 0 means the size that the axis has.
Tensor ReshapedTo(const Tensor& tensor, const DDim& dims) {
  return tensor.numel() == 0 ? ViewOf(tensor, {tensor.dtype(), dims}) : reshape(tensor, dims);
}

}  // namespace

Tensor BroadcastTo(const Tensor& value, const DDim& dims) {
  DDim strides = DDim::Filled(dims.size(), 0);
  for (int axis = 0; axis < value.dims().size(); ++axis) {
    const int target_axis = axis + dims.size() - value.dims().size();
    if (value.dims()[axis] == 1) continue;
    PT_CHECK(target_axis >= 0 && value.dims()[axis] == dims[target_axis], kInvalidArgument,
             "a value of shape {} does not broadcast to shape {}", value.dims(), dims);
    strides[target_axis] = value.strides()[axis];
  }
  MetaTensor meta = value.meta();
  meta.set_dims(dims, strides);
  return ViewOf(value, meta);
}

ArrayIndex::ArrayIndex(const Tensor& tensor, const Tensor& array, int axis, bool goes_first)
    : tensor_(tensor), array_(array), axis_(goes_first ? 0 : axis) {
  const DDim taken(tensor.dims().begin() + axis, static_cast<size_t>(AxesTakenBy(array)));
  PT_CHECK(!is_mask() || array.dims() == taken, kOutOfRange,
           "a mask of shape {} must have the shape of the axes that it indexes, which is {}",
           array.dims(), taken);
  if (axis_ == axis) return;
  DDim order = tensor.dims();
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin(), order.begin() + axis, order.begin() + axis + taken.size());
  tensor_ = transpose(tensor, order);
}

Tensor ArrayIndex::Read() const {
  if (is_mask()) return compress(FlatTensor(), FlatArray(), axis_);
  const Tensor picked = index_select(tensor_, FlatArray(), axis_);
  return array_.dims().size() == 1 ? picked : ReshapedTo(picked, ShapeWith(array_.dims()));
}

void ArrayIndex::Write(const Tensor& value) const {
  Tensor source = value.dtype() == tensor_.dtype() ? Apart(value) : value.cast(tensor_.dtype());
  const Tensor array = Apart(FlatArray());
  const int later_axes = tensor_.dims().size() - axis_ - AxesTakenBy(array_);
  const auto with_later_axes = [&](DDim dims) {
    for (int i = 0; i < later_axes; ++i) dims.push_back(1);
    return dims;
  };
  if (is_mask() && value.numel() == 1) {
    Tensor target = tensor_;
    where(ReshapedTo(array, with_later_axes(array_.dims())), BroadcastTo(source, {}), target,
          &target);
    return;
  }

  const Tensor indices = is_mask() ? nonzero(array) : array;
  const DDim count = {indices.numel()};
  source = BroadcastTo(source, ShapeWith(is_mask() ? count : array_.dims()));
  DDim index_dims = DDim::Filled(axis_, 1);
  index_dims.push_back(count[0]);
  Tensor flat = FlatTensor();
  put_along_axis(flat, ReshapedTo(indices, with_later_axes(index_dims)),
                 ReshapedTo(source, ShapeWith(count)), axis_, PutReduce::kAssign,
                 /*include_self=*/true, /*broadcast=*/true, &flat);
  if (!flat.dense().IsSharedBufferWith(tensor_.dense())) {
    Tensor(tensor_).copy_(ReshapedTo(flat, tensor_.dims()), /*blocking=*/false);
  }
}

DDim ArrayIndex::ShapeWith(const DDim& middle) const {
  const DDim& own = tensor_.dims();
  DDim dims(own.begin(), static_cast<size_t>(axis_));
  for (const int64_t size : middle) dims.push_back(size);
  for (int i = axis_ + AxesTakenBy(array_); i < own.size(); ++i) dims.push_back(own[i]);
  return dims;
}

Tensor ArrayIndex::FlatArray() const {
  Tensor array = ReshapedTo(array_, {array_.numel()});
  if (!is_mask() && array.dtype() != DataType::INT32 && array.dtype() != DataType::INT64) {
    array = array.cast(DataType::INT64);
  }
  const bool can_stay = array.place().is_host() ? !is_mask() || tensor_.place().is_host()
                                                : array.place() == tensor_.place();
  return can_stay ? array : array.copy_to(tensor_.place(), /*blocking=*/true);
}

Tensor ArrayIndex::FlatTensor() const {
  return AxesTakenBy(array_) == 1 ? tensor_ : ReshapedTo(tensor_, ShapeWith({array_.numel()}));
}

// A copy, if writing the tensor could change it.
Tensor ArrayIndex::Apart(const Tensor& input) const {
  return OverlapOf(tensor_.dense(), input.dense()) == Overlap::kNone ? input : assign(input);
}

}  // namespace pten::python

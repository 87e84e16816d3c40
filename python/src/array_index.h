// Reading and writing a tensor through an array of indices or a mask, as NumPy does. It needs no
// GIL.
#pragma once

#include "pten/api/include/tensor.h"

namespace pten::python {

// As in NumPy, `value` may also have extra leading axes of size 1.
Tensor BroadcastTo(const Tensor& value, const DDim& dims);

class ArrayIndex {
 public:
  static int AxesTakenBy(const Tensor& array) {
    return array.dtype() == DataType::BOOL ? array.dims().size() : 1;
  }

  // `array` indexes `tensor` from `axis` on. In the selection, its axes stand there or go first.
  ArrayIndex(const Tensor& tensor, const Tensor& array, int axis, bool goes_first);

  Tensor Read() const;

  // `value` is on the tensor's device. It is broadcast and cast, and may overlap the tensor.
  void Write(const Tensor& value) const;

 private:
  bool is_mask() const { return array_.dtype() == DataType::BOOL; }

  // The tensor's shape, with `middle` for the axes that the array takes.
  DDim ShapeWith(const DDim& middle) const;

  // The array as the operators take it: 1-D, of one of their dtypes, and where they can read it.
  Tensor FlatArray() const;

  // The tensor with one axis for those that the array takes. It may be a copy.
  Tensor FlatTensor() const;

  Tensor Apart(const Tensor& input) const;

  Tensor tensor_;
  Tensor array_;
  int axis_;
};

}  // namespace pten::python

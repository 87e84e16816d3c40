// Reading and writing a tensor through arrays of indices and masks, as NumPy does. It needs no GIL.
#pragma once

#include <vector>

#include "pten/api/include/tensor.h"

namespace pten::python {

// Indices or a mask, for the axes of a tensor from `axis` on.
struct KeyArray {
  bool is_mask() const { return values.dtype() == DataType::BOOL; }
  int axes_taken() const { return is_mask() ? values.dims().size() : 1; }

  Tensor values;
  int axis = 0;
};

class ArrayIndex {
 public:
  // The axes that `arrays` give go first in the selection. Or else the axes that they take are
  // adjacent, and are replaced where they stand.
  ArrayIndex(const Tensor& tensor, std::vector<KeyArray> arrays, bool goes_first);

  Tensor Read() const;

  // `value` is broadcast and cast. It may be on any device, and may overlap the tensor.
  void Write(const Tensor& value) const;

 private:
  // The one array, or the positions in FlatTensor that several give together.
  KeyArray Joined() const;

  // The tensor's shape, with `middle` for the axes that the arrays take.
  DDim ShapeWith(const DDim& middle) const;

  // An array as the operators take it: 1-D, of one of their dtypes, and where they can read it.
  Tensor FlatArray(const KeyArray& array) const;

  // The tensor with one axis for those that the arrays take. It may be a copy.
  Tensor FlatTensor() const;

  Tensor Apart(const Tensor& input) const;

  std::vector<KeyArray> arrays_;
  DDim given_dims_;  // Whose axes the arrays name.
  Tensor tensor_;    // Transposed, so that it has the axes `taken_` from `axis_` on.
  int axis_;
  DDim taken_;
};

}  // namespace pten::python

#include "pten/core/check.h"
#include "pten/infermeta/view.h"

namespace pten {

void ExpandInferMeta(const MetaTensor& x, const IntArray& shape, MetaTensor* out) {
  if (shape.empty()) {
    *out = x;
    return;
  }
  DDim dims(shape.data(), shape.size());
  DDim strides = DDim::Filled(dims.size(), 0);
  const int new_axes = dims.size() - x.rank();
  PT_CHECK(new_axes >= 0, kInvalidArgument, "shape {} has fewer axes than x, which has shape {}",
           shape, x.dims());

  for (int axis = 0; axis < dims.size(); ++axis) {
    const bool is_new = axis < new_axes;
    const int64_t own = is_new ? 1 : x.dims()[axis - new_axes];
    int64_t& size = dims[axis];
    if (!shape.known(static_cast<size_t>(axis))) {
      size = own == 1 ? kUnknownDim : own;
    } else if (size == -1 && !is_new) {
      size = own;
    } else {
      PT_CHECK(
          size >= 0, kInvalidArgument,
          "shape {} has the negative size {}; only an axis of x, which has shape {}, may be -1",
          shape, size, x.dims());
      PT_CHECK(own == size || own == 1 || own == kUnknownDim, kInvalidArgument,
               "x of shape {} does not expand to shape {}: only a size of 1 can change, not {}",
               x.dims(), shape, own);
    }
    if (own != 1) strides[axis] = x.strides()[axis - new_axes];
  }

  out->set_dtype(x.dtype());
  if (new_axes == 0) out->set_layout(x.layout());
  out->set_dims(dims, strides);
  out->set_offset(x.offset());
}

}  // namespace pten

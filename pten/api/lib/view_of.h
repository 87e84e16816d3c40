#pragma once

#include "pten/api/include/tensor.h"
#include "pten/core/recycling.h"

namespace pten::api {

// Other metadata over the memory of `x`. Nothing is checked.
inline Tensor ViewOf(const DenseTensor& x, const MetaTensor& meta) {
  const auto view = MakeRecycled<DenseTensor>();
  view->set_meta(meta);
  view->ShareBufferWith(x);
  return Tensor(view);
}

}  // namespace pten::api

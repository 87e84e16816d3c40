// The points of `affine_grid`.
#pragma once

#include "pten/core/macros.h"

namespace pten::funcs {

// The centre of a pixel, in [-1, 1]. One division of integers keeps the ends exact and the halves
// symmetric, and an axis of one pixel has it at 0.
template <class T, class Index>
PT_HOST_DEVICE T PixelCentre(Index pixel, Index size, bool align_corners) {
  const Index span = align_corners && size > 1 ? size - 1 : size;
  return static_cast<T>(pixel - (size - 1 - pixel)) / static_cast<T>(span);
}

// Of one coordinate, the part that a row of points shares. `weights` is a row of theta, whose first
// entry times x is the rest.
template <int kAxes, class T>
PT_HOST_DEVICE T RowShift(const T* weights, T y, T z) {
  const T shift = weights[1] * y + weights[kAxes];
  return kAxes == 3 ? weights[2] * z + shift : shift;
}

}  // namespace pten::funcs

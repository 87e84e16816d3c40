// `pad` as strided copies, which any backend has. The input goes to the middle of the result. Then
// each axis, from the last to the first, takes its margins from what is there by then, which gives
// the corners too.
#pragma once

#include "pten/core/dense_tensor.h"
#include "pten/core/device_context.h"
#include "pten/core/scalar.h"
#include "pten/infermeta/pad_options.h"

namespace pten {

struct Padding {
  void Clear(int axis) { before[axis] = after[axis] = 0; }

  DDim before, after;  // The margins of each axis.
  PadMode mode;
  Scalar value;
};

// `out` has its memory already.
void PadByCopies(const DeviceContext& ctx, const DenseTensor& x, const Padding& padding,
                 const DenseTensor& out);

}  // namespace pten

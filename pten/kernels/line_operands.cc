#include "pten/kernels/line_operands.h"

#include "pten/infermeta/elementwise.h"
#include "pten/infermeta/reduce.h"
#include "pten/infermeta/view.h"
#include "pten/kernels/lines.h"
#include "pten/kernels/lookup.h"
#include "pten/kernels/views.h"

namespace pten {

LineMap::LineMap(const DeviceContext& ctx, const DenseTensor& x, const IntArray& axis,
                 const DenseTensor& out)
    : input(x.unchecked_data()), output(out.unchecked_data()), dtype(out.dtype()) {
  if (!x.is_contiguous() || x.dtype() != dtype) {
    DenseTensor packed = out;
    packed.Resize(x.dims());
    KernelFor<ops::cast>(ctx, x.dtype())(ctx, x, dtype, &packed);
    input = output;
  }
  const int rank = x.dims().size();
  const int along = axis.empty() ? -1 : ReducedAxis(axis[0], rank);
  for (int a = 0; a < rank; ++a) {
    (axis.empty() || a == along ? shape.length
     : a < along                ? shape.outer
                                : shape.inner) *= x.dims()[a];
  }
  if (IsComplex(dtype)) {
    dtype = dtype == DataType::COMPLEX64 ? DataType::FLOAT32 : DataType::FLOAT64;
    shape.inner *= 2;
  }
}

LineSearch::LineSearch(const DeviceContext& ctx, const DenseTensor& x, const IntArray& axis)
    : input(x) {
  int along = 0;
  if (axis.empty() || x.dims().size() == 0) {
    CheckWorthReading(x);
    input = DenseTensor();
    input.set_meta(MetaTensor(x.dtype(), {x.numel()}));
    KernelFor<ops::reshape>(ctx, x.dtype())(ctx, x, {-1}, &input);
  } else {
    along = NormalizeAxis(axis[0], x.dims().size());
  }
  // Along a broadcast axis, the first element wins.
  if (input.strides()[along] == 0) input = Narrow(input, along, 0, 1);
  CheckWorthReading(input);

  DDim reduced = input.dims();
  reduced[along] = 1;
  const MetaTensor output(DataType::UINT8, reduced);  // So that its bytes count elements.
  const Lines all(input.dims(), along, {&input.meta(), &output});
  length = all.along.size;
  stride = all.along.strides[0];
  lines = all.around;
}

}  // namespace pten

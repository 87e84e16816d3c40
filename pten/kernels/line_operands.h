// What operators along one axis do before any backend cuts them up. A line is the elements that
// differ only in their index on that axis.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "pten/core/dense_tensor.h"
#include "pten/core/device_context.h"
#include "pten/core/int_array.h"
#include "pten/kernels/walk_axes.h"

namespace pten {

// The axis, and all those before and after it as one each.
struct LineShape {
  int64_t outer = 1;
  int64_t length = 1;
  int64_t inner = 1;
};

// For an operator that maps each line to one as long. Both sides are contiguous and have one dtype.
// They may be the same memory.
struct LineMap {
  // `out` is allocated and not empty. An `x` that is strided or of another dtype is first cast into
  // it, so that no scratch is needed. With no `axis`, all of `x` is one line. The parts of complex
  // numbers become lines of their own.
  LineMap(const DeviceContext& ctx, const DenseTensor& x, const IntArray& axis,
          const DenseTensor& out);

  std::byte* input;
  std::byte* output;
  DataType dtype;
  LineShape shape;
};

// Calls `visitor` with the type that adds as a LineMap's `dtype` does. Integers wrap, so signed
// ones are added as unsigned.
template <class Visitor>
void VisitSummedType(DataType dtype, const Visitor& visitor) {
  VisitDataType(dtype, [&]<class T>(TypeTag<T>) {
    if constexpr (IsInteger(DataTypeOf<T>())) {
      visitor(TypeTag<std::make_unsigned_t<T>>());
    } else if constexpr (IsFloating(DataTypeOf<T>())) {
      visitor(TypeTag<T>());
    }
  });
}

// For an operator that picks one element of each line, into contiguous outputs.
struct LineSearch {
  // `x` is not empty. With no `axis`, it is reshaped to one line, which may copy it.
  LineSearch(const DeviceContext& ctx, const DenseTensor& x, const IntArray& axis);

  DenseTensor input;
  int64_t length = 1;
  int64_t stride = 0;  // In bytes.

  // In the input's memory order. Their strides are in bytes of it, and in elements of an output.
  WalkAxes lines;
};

}  // namespace pten

// Shape and dtype rules that several operators share.
#pragma once

#include "pten/core/int_array.h"
#include "pten/core/macros.h"
#include "pten/core/meta_tensor.h"

namespace pten {

/// A shape that a user gave. Negative sizes are refused; unknown values become kUnknownDim.
PT_API DDim ToShape(const IntArray& shape);

/// The layout in which to read `x`: `data_format`, or by default its own. Refuses a format that
/// names another rank.
PT_API DataLayout ResolveDataFormat(DataLayout data_format, const MetaTensor& x);

/// NumPy's broadcasting. An unknown size is assumed to fit.
PT_API DDim BroadcastDims(const DDim& x, const DDim& y);

/// The dtype that Paddle brings two tensors to. Floats promote with floats, and complex with
/// anything. Other unequal pairs are refused.
PT_API DataType Promote(DataType a, DataType b);

/// As `Promote`, but a 0-D operand acts as a number: it goes with any dtype, and gives way to a
/// tensor of its own kind.
PT_API DataType PromoteForArithmetic(const MetaTensor& x, const MetaTensor& y);

}  // namespace pten

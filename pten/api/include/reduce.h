// Operators that fold many elements into one: along axes, or across a list of tensors.
#pragma once

#include <optional>
#include <vector>

#include "pten/api/include/tensor.h"

namespace pten {
inline namespace API {

/// The sum of `x` over `axis`, or over every axis if it names none. `keepdim` leaves those axes
/// with size 1. Elements are cast to `dtype` first, which by default is int64 for bool and int32
/// and else that of `x`. Integers wrap. Floats are added pairwise, the 16-bit ones in float32.
PT_API Tensor sum(const Tensor& x, const IntArray& axis = {},
                  std::optional<DataType> dtype = std::nullopt, bool keepdim = false,
                  Tensor* out = nullptr);

/// The sum of tensors of one dtype and shape, from left to right. The 16-bit floats are added in
/// float32 and rounded once. Inputs with no elements are skipped, and `out` may be any input.
/// Inputs may be SelectedRows. If all are, so is the result, which has each row once.
PT_API Tensor add_n(const std::vector<Tensor>& inputs, Tensor* out = nullptr);

}  // namespace API
}  // namespace pten

// Operators that fold many elements together: along axes, or across a list of tensors. See
// elementwise.h for `out`.
#pragma once

#include <optional>
#include <tuple>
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

/// The mean of `x` over `axis`, or over every axis if it names none. The mean of no elements is
/// NaN. Elements are cast to `dtype` first, which must be a float or complex. Without one, int32
/// and int64 give a truncated mean, as in Paddle, and other integers and bools are refused.
PT_API Tensor mean(const Tensor& x, const IntArray& axis = {}, bool keepdim = false,
                   std::optional<DataType> dtype = std::nullopt, Tensor* out = nullptr);

/// The product of `x` over `axis`, or over every axis if it names none. Elements are cast to
/// `dtype` first, which by default is int64 for bool and the 8- and 16-bit integers, and else that
/// of `x`. Integers wrap.
PT_API Tensor prod(const Tensor& x, const IntArray& axis = {}, bool keepdim = false,
                   std::optional<DataType> dtype = std::nullopt, Tensor* out = nullptr);

/// The greatest element of `x` over `axis`, or over every axis if it names none. It is NaN if any
/// is, and +0 counts as greater than -0. Those axes must not be empty.
PT_API Tensor max(const Tensor& x, const IntArray& axis = {}, bool keepdim = false,
                  Tensor* out = nullptr);

/// The least element of `x` over `axis`, or over every axis if it names none. It is NaN if any is,
/// and -0 counts as less than +0. Those axes must not be empty.
PT_API Tensor min(const Tensor& x, const IntArray& axis = {}, bool keepdim = false,
                  Tensor* out = nullptr);

/// Whether every element of `x` is non-zero over `axis`, or over every axis if it names none.
PT_API Tensor all(const Tensor& x, const IntArray& axis = {}, bool keepdim = false,
                  Tensor* out = nullptr);

/// Whether some element of `x` is non-zero over `axis`, or over every axis if it names none.
PT_API Tensor any(const Tensor& x, const IntArray& axis = {}, bool keepdim = false,
                  Tensor* out = nullptr);

/// The index of the first greatest element along one `axis`, or in the flattened `x` if there is
/// none. A NaN counts as the greatest. The axis must not be empty. `dtype` is int32 or int64.
PT_API Tensor argmax(const Tensor& x, const IntArray& axis = {}, bool keepdim = false,
                     DataType dtype = DataType::INT64, Tensor* out = nullptr);

/// The index of the first least element along one `axis`, or in the flattened `x` if there is
/// none. A NaN counts as the least. The axis must not be empty. `dtype` is int32 or int64.
PT_API Tensor argmin(const Tensor& x, const IntArray& axis = {}, bool keepdim = false,
                     DataType dtype = DataType::INT64, Tensor* out = nullptr);

/// The elements that `argmax` picks, and their int64 indices:
///
///   const auto [scores, labels] = max_with_index(probabilities, -1);
PT_API std::tuple<Tensor, Tensor> max_with_index(const Tensor& x, const IntArray& axis = {},
                                                 bool keepdim = false, Tensor* values = nullptr,
                                                 Tensor* indices = nullptr);

/// The elements that `argmin` picks, and their int64 indices.
PT_API std::tuple<Tensor, Tensor> min_with_index(const Tensor& x, const IntArray& axis = {},
                                                 bool keepdim = false, Tensor* values = nullptr,
                                                 Tensor* indices = nullptr);

/// The running sums along one `axis`, or of the flattened `x` if there is none. Elements are cast
/// to `dtype` first, which by default is int64 for bool and the integers of up to 32 bits, and else
/// that of `x`. With `exclusive`, each sum leaves out its own element. With `reverse`, the sums
/// start from the end.
PT_API Tensor cumsum(const Tensor& x, const IntArray& axis = {},
                     std::optional<DataType> dtype = std::nullopt, bool exclusive = false,
                     bool reverse = false, Tensor* out = nullptr);

/// `exp(x)`, divided by its sum along `axis`. No finite value overflows, and -inf gives exactly 0.
/// A line that has a NaN, +inf or only -inf is all NaN. Elements are cast to `dtype` first, which
/// must be a float.
PT_API Tensor softmax(const Tensor& x, int axis = -1, std::optional<DataType> dtype = std::nullopt,
                      Tensor* out = nullptr);

/// The sum of tensors of one dtype and shape, from left to right. The 16-bit floats are added in
/// float32 and rounded once. Inputs with no elements are skipped, and `out` may be any input.
/// Inputs may be SelectedRows. If all are, so is the result, which has each row once.
PT_API Tensor add_n(const std::vector<Tensor>& inputs, Tensor* out = nullptr);

}  // namespace API
}  // namespace pten

// Operators that standardise a tensor by its own statistics. See elementwise.h for `out`.
#pragma once

#include <optional>

#include "pten/api/include/tensor.h"

namespace pten {
inline namespace API {

/// Splits the channels of `x`, which is [N, C, ...] or [N, ..., C], into `num_groups` groups of
/// adjacent ones, and standardises each group of each sample:
///
///   y = (x - mean) / sqrt(variance + epsilon) * weight[c] + bias[c]
///
/// `weight` and `bias` have shape [C] and the dtype of `x`, or float32 if that has 16 bits. The
/// mean and the biased variance have shape [N, num_groups], and are float32 unless `x` is float64.
PT_API Tensor group_norm(const Tensor& x, int num_groups, double epsilon = 1e-5,
                         const std::optional<Tensor>& weight = std::nullopt,
                         const std::optional<Tensor>& bias = std::nullopt,
                         DataLayout data_format = DataLayout::NCHW, Tensor* out = nullptr,
                         Tensor* mean = nullptr, Tensor* variance = nullptr);

}  // namespace API
}  // namespace pten

// New tensors of one value, or of evenly spaced values.
#pragma once

#include <optional>

#include "pten/api/include/tensor.h"

namespace pten {
inline namespace API {

/// A tensor whose every element is 0.
PT_API Tensor zeros(const IntArray& shape, DataType dtype = DataType::FLOAT32,
                    const Place& place = CPUPlace(), Tensor* out = nullptr);

/// A tensor whose every element is 1.
PT_API Tensor ones(const IntArray& shape, DataType dtype = DataType::FLOAT32,
                   const Place& place = CPUPlace(), Tensor* out = nullptr);

/// A contiguous tensor with the shape and layout of `x`, and by default its dtype and device. The
/// elements are uninitialised.
PT_API Tensor empty_like(const Tensor& x, DataType dtype = DataType::UNDEFINED,
                         const std::optional<Place>& place = std::nullopt);

/// As `empty_like`, with every element `fill_value`, which must be in the range of an integer
/// dtype.
PT_API Tensor full_like(const Tensor& x, const Scalar& fill_value,
                        DataType dtype = DataType::UNDEFINED,
                        const std::optional<Place>& place = std::nullopt, Tensor* out = nullptr);

/// As `empty_like`, with every element 0.
PT_API Tensor zeros_like(const Tensor& x, DataType dtype = DataType::UNDEFINED,
                         const std::optional<Place>& place = std::nullopt, Tensor* out = nullptr);

/// As `empty_like`, with every element 1.
PT_API Tensor ones_like(const Tensor& x, DataType dtype = DataType::UNDEFINED,
                        const std::optional<Place>& place = std::nullopt, Tensor* out = nullptr);

/// `start + i * step` for i = 0, 1... up to but not including `end`. Without `end`, it goes from 0
/// to `start`. The default dtype is int64 if all three are integers, and else float32. An integer
/// dtype truncates them first, and must hold every element.
PT_API Tensor arange(const Scalar& start = 0, const std::optional<Scalar>& end = std::nullopt,
                     const Scalar& step = 1, DataType dtype = DataType::UNDEFINED,
                     const Place& place = CPUPlace(), Tensor* out = nullptr);

/// `num` evenly spaced values from `start` to `stop`, both included. An integer dtype truncates
/// those two first, and then each value.
PT_API Tensor linspace(const Scalar& start, const Scalar& stop, const IntArray& num,
                       DataType dtype = DataType::FLOAT32, const Place& place = CPUPlace(),
                       Tensor* out = nullptr);

}  // namespace API
}  // namespace pten

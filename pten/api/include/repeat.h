// Operators that copy each element to many places. `expand` does so without a copy.
#pragma once

#include <vector>

#include "pten/api/include/tensor.h"

namespace pten {
inline namespace API {

/// The whole of `x`, `repeat_times[i]` times along axis `i`, as in NumPy. The shorter of the shape
/// and `repeat_times` gains leading ones. A count may be 0.
PT_API Tensor tile(const Tensor& x, const IntArray& repeat_times, Tensor* out = nullptr);

/// The coordinates of a grid whose axis `k` has the values `inputs[k]`, which are 0-D or 1-D and of
/// one dtype. Result `k` has the grid's shape, and varies along axis `k`: NumPy's "ij" indexing.
PT_API std::vector<Tensor> meshgrid(const std::vector<Tensor>& inputs,
                                    std::vector<Tensor>* out = nullptr);

}  // namespace API
}  // namespace pten

// Views that add, drop, merge or cut an axis. Axes may be negative, to count from the end.
#pragma once

#include <cstdint>
#include <vector>

#include "pten/api/include/tensor.h"
#include "pten/infermeta/split_options.h"

namespace pten {
inline namespace API {

/// A view without those axes in `axis` that have size 1, or by default without any of size 1.
PT_API Tensor squeeze(const Tensor& x, const IntArray& axis = {});

/// A view with a new axis of size 1 at `axis`. Several are inserted one after another, so each
/// counts those before it in the list.
PT_API Tensor unsqueeze(const Tensor& x, const IntArray& axis);

/// Axes `start_axis` to `stop_axis`, both included, as one: a view where the strides allow one,
/// else a copy. A 0-D tensor gives shape [1].
PT_API Tensor flatten(const Tensor& x, int start_axis = 0, int stop_axis = -1);

/// A view of one `index` of `axis`, without that axis. A negative index counts from the end.
PT_API Tensor select(const Tensor& x, int axis, int64_t index);

/// Views of consecutive parts of `axis`. A number asks for that many equal parts. A list gives
/// their sizes, of which one may be -1, to take the rest.
PT_API std::vector<Tensor> split(const Tensor& x, const NumOrSections& num_or_sections,
                                 const IntArray& axis = 0);

/// A view of each index of `axis`, without that axis: the inverse of `stack`.
PT_API std::vector<Tensor> unbind(const Tensor& input, int axis = 0);

}  // namespace API
}  // namespace pten

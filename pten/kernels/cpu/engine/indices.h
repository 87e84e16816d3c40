#pragma once

#include <cstdint>
#include <span>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/kernels/funcs/indices.h"

namespace pten::cpu {

// The int32 or int64 elements of a contiguous tensor, which are known to lie on an axis. The code
// that uses them then needs neither checks nor a copy for each index type.
class Indices {
 public:
  // Throws OutOfRange for the first that is not an index of axis `axis` in `shape`.
  Indices(const CPUContext& ctx, const DenseTensor& index, const DDim& shape, int axis);

  // Ones that a kernel has made itself, none of which is negative.
  Indices(std::span<const int32_t> indices, int64_t axis_size)
      : data_(indices.data()),
        is_wide_(false),
        count_(std::ssize(indices)),
        axis_size_(axis_size) {}

  int64_t count() const { return count_; }
  int64_t axis_size() const { return axis_size_; }

  // In [0, axis_size).
  int64_t operator[](int64_t position) const {
    return funcs::WrapIndex(AsGiven(position), axis_size_);
  }

  // Calls `use` with something that is indexed like this, but knows the type of the indices, and
  // wraps none if it need not. That counts where each index moves only a few bytes.
  template <class Use>
  void Specialized(const Use& use) const {
    if (any_negative_) return use(*this);
    is_wide_ ? use(static_cast<const int64_t*>(data_)) : use(static_cast<const int32_t*>(data_));
  }

 private:
  int64_t AsGiven(int64_t position) const {
    return is_wide_ ? static_cast<const int64_t*>(data_)[position]
                    : static_cast<const int32_t*>(data_)[position];
  }

  const void* data_;
  bool is_wide_;
  bool any_negative_ = false;
  int64_t count_;
  int64_t axis_size_;
};

// The check alone, for a kernel that reads the tensor itself.
inline void CheckIndices(const CPUContext& ctx, const DenseTensor& index, const DDim& shape,
                         int axis) {
  static_cast<void>(Indices(ctx, index, shape, axis));
}

// Checks an index where it is used, and wraps it. One that is not negative costs a comparison.
[[gnu::always_inline]] inline bool WrapIfFits(int64_t* index, int64_t axis_size) {
  if (static_cast<uint64_t>(*index) < static_cast<uint64_t>(axis_size)) [[likely]] {
    return true;
  }
  *index = funcs::WrapIndex(*index, axis_size);
  return static_cast<uint64_t>(*index) < static_cast<uint64_t>(axis_size);
}

}  // namespace pten::cpu

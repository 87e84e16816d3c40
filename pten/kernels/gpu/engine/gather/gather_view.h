#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "pten/core/dense_tensor.h"
#include "pten/kernels/gpu/engine/pack.h"

namespace pten::gpu {

// x with as few axes as its strides allow, in the widest units in which it can be moved to `out`.
struct GatherView {
  struct Axis {
    int64_t size;
    int64_t stride;  // In units.
  };

  GatherView(const DenseTensor& x, int axis, const void* out) : data(x.unchecked_data()) {
    // The bytes of an element are the innermost axis, and all is in bytes until the unit is known.
    const int64_t element_size = ElementSize(x.dtype());
    axes[rank++] = {element_size, 1};
    for (int i = x.dims().size() - 1; i >= 0; --i) {
      const int64_t size = x.dims()[i];
      const Axis next = {size, size > 1 ? x.strides()[i] * element_size : 0};
      Axis& last = axes[rank - 1];
      if (i == axis) {
        picked = rank;
        axes[rank++] = next;
      } else if (picked != rank - 1 && next.stride == last.size * last.stride) {
        last.size *= size;
      } else if (size > 1) {
        axes[rank++] = next;
      }
    }

    run_bytes = axes[0].size;
    auto bits = static_cast<int64_t>(reinterpret_cast<uintptr_t>(data) |
                                     reinterpret_cast<uintptr_t>(out) | run_bytes | kPackBytes);
    for (int i = 1; i < rank; ++i) bits |= axes[i].stride;
    unit = bits & -bits;
    axes[0].size /= unit;
    for (int i = 1; i < rank; ++i) axes[i].stride /= unit;
  }

  // In units, from the lowest address to the highest.
  int64_t Span() const {
    int64_t span = 1;
    for (int i = 0; i < rank; ++i) span += (axes[i].size - 1) * std::abs(axes[i].stride);
    return span;
  }

  const std::byte* data;
  int64_t unit;                              // In bytes: a power of two.
  int64_t run_bytes;                         // Those of axis 0, which are adjacent.
  std::array<Axis, kMaxRank + 1> axes = {};  // Innermost first.
  int rank = 0;
  int picked = -1;  // The axis that the indices are for.
};

}  // namespace pten::gpu

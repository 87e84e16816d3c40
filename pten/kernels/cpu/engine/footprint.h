// The memory that a tensor takes up.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "pten/core/dense_tensor.h"

namespace pten::cpu {

// From the lowest element of `tensor` to the highest.
inline std::span<const std::byte> BytesOf(const DenseTensor& tensor) {
  const ByteRange range = SpanOf(tensor.meta());
  const auto* memory = static_cast<const std::byte*>(tensor.Holder()->ptr());
  return {memory + range.begin, memory + range.end};
}

// Without its gaps, or the repeats of a broadcast.
inline int64_t StoredBytes(const DenseTensor& tensor) {
  return std::min(tensor.numel() * ElementSize(tensor.dtype()), std::ssize(BytesOf(tensor)));
}

}  // namespace pten::cpu

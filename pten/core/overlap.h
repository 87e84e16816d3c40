// Whether tensors share elements, which decides if one may be written while another is read.
#pragma once

#include <cstdint>

#include "pten/core/dense_tensor.h"

namespace pten {

enum class Overlap : uint8_t {
  kNone,
  kIdentical,  // The same element at every index.
  kPartial,
  kUnknown,  // Interleaved in a way that takes too long to decide.
};

// Both tensors must be initialized. Interleaved views, such as two columns, do not overlap.
PT_API Overlap OverlapOf(const DenseTensor& a, const DenseTensor& b);

// False if no two indices can name one element. It is true for a broadcast tensor, and false for
// any slice or transpose of a contiguous one.
bool MayOverlapItself(const MetaTensor& meta);

}  // namespace pten

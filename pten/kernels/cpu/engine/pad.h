#pragma once

#include <cstdint>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/kernels/padding.h"

namespace pten::cpu {

// Writes the result in one pass, a few rows at a time. A row is the last axis that is padded, and
// what follows that axis is a pixel. Rows that do not suit go to `PadByCopies`.
void Pad(const CPUContext& ctx, const DenseTensor& x, const Padding& padding,
         const DenseTensor& out);

// A stretch of every row of the result, in bytes: the middle, a constant margin, or one pixel of
// another margin.
struct RowPiece {
  int64_t from;  // Counted from the source of the middle.
  int64_t to;
  int64_t bytes;
  bool is_constant = false;
};

}  // namespace pten::cpu

// The inner loops of put_along_axis.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pten/core/data_type.h"
#include "pten/infermeta/indexing_options.h"
#include "pten/kernels/cpu/engine/tiles.h"

namespace pten::cpu {

// Values are put row by row, each at its index on a line that begins in `lines`.
struct PutTile {
  Extent extent;
  Patch lines;
  Patch values;
  Patch indices;
  bool has_wide_indices;

  int64_t axis_size;
  int64_t axis_stride;

  // Only the `window_size` indices from `window_first` on are put, and a line begins with the
  // first.
  int64_t window_first;
  int64_t window_size;
};

// Returns false at an index that is out of range.
using PutLoop = bool (*)(const PutTile& tile);

// For values of `dtype`. Unless they are assigned, the lines hold its funcs::PutTotal.
PutLoop PutLoopFor(DataType dtype, PutReduce reduce);

}  // namespace pten::cpu

// `concat` and `stack` as one job. The result is a matrix, with a row for each index of the axes
// before theirs, and each input is a band of its columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "pten/core/dense_tensor.h"

namespace pten {

struct Band {
  std::byte* data = nullptr;  // Null for one of `JoinPlan::irregular`.
  int64_t first = 0;          // Its first column in the result.
  int64_t cols = 0;
  int64_t row_stride = 0;  // In bytes.
  int64_t col_stride = 0;
};

struct JoinPlan {
  // An input that is no matrix, or a transposed one. It is copied once the bands are done.
  struct Irregular {
    const DenseTensor* from;
    DenseTensor to;
  };

  // `out` is allocated, contiguous and not empty.
  JoinPlan(const std::vector<const DenseTensor*>& inputs, int axis, const DenseTensor& out);

  int64_t rows = 1;
  int64_t cols = 0;
  std::vector<Band> bands;  // In order, and none is empty.
  std::vector<Irregular> irregular;
};

}  // namespace pten

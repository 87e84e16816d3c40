#include "pten/kernels/lines.h"

#include <algorithm>

namespace pten {

Lines::Lines(const DDim& dims, int axis, std::initializer_list<const MetaTensor*> operands) {
  for (int i = 0; i < dims.size(); ++i) {
    WalkAxis next = {dims[i]};
    for (size_t k = 0; const MetaTensor* operand : operands) {
      const bool moves = operand != nullptr && operand->dims()[i] > 1;
      next.strides[k++] = moves ? operand->strides()[i] * ElementSize(operand->dtype()) : 0;
    }
    if (i == axis) {
      along = next;
    } else {
      around.Add(next);
      count *= next.size;
    }
  }
  around.Merge();
}

void Lines::ForEachRun(int64_t begin, int64_t end, int64_t most,
                       FunctionRef<void(const Offsets& first, int64_t lines)> visit) const {
  const int64_t width = around[0].size;
  while (begin < end) {
    Offsets offsets = {};
    for (int64_t rest = begin; const WalkAxis& axis : around) {
      for (size_t k = 0; k < kMaxOperands; ++k) offsets[k] += rest % axis.size * axis.strides[k];
      rest /= axis.size;
    }
    const int64_t lines = std::min({most, end - begin, width - begin % width});
    visit(offsets, lines);
    begin += lines;
  }
}

}  // namespace pten

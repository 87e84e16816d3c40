#include "pten/kernels/cpu/engine/indices.h"

#include <atomic>

#include "pten/kernels/bad_index.h"
#include "pten/kernels/cpu/engine/tiles.h"

namespace pten::cpu {

Indices::Indices(const CPUContext& ctx, const DenseTensor& index, const DDim& shape, int axis)
    : data_(index.data()),
      is_wide_(index.dtype() == DataType::INT64),
      count_(index.numel()),
      axis_size_(shape[axis]) {
  const auto slack_at = [&](int64_t i) { return funcs::IndexSlack(AsGiven(i), axis_size_); };
  std::atomic<bool> all_fit = true;
  ctx.ParallelFor(count_, kGrainBytes / int64_t{sizeof(int64_t)}, [&](int64_t begin, int64_t end) {
    int64_t any_slack = 0;
    for (int64_t i = begin; i < end; ++i) any_slack |= slack_at(i);
    if (any_slack < 0) all_fit = false;
  });
  if (all_fit) return;
  int64_t position = 0;
  while (position < count_ - 1 && slack_at(position) >= 0) ++position;
  ThrowBadIndex(AsGiven(position), position, axis, axis_size_);
}

}  // namespace pten::cpu

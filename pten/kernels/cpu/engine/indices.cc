#include "pten/kernels/cpu/engine/indices.h"

#include <atomic>

#include "pten/kernels/bad_index.h"
#include "pten/kernels/cpu/engine/tiles.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/indices-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {

Indices::Indices(const CPUContext& ctx, const DenseTensor& index, const DDim& shape, int axis)
    : data_(index.data()),
      is_wide_(index.dtype() == DataType::INT64),
      count_(index.numel()),
      axis_size_(shape[axis]) {
  const auto check = is_wide_ ? PT_FOR_TARGET(ctx.simd_target(), AllFit<int64_t>)
                              : PT_FOR_TARGET(ctx.simd_target(), AllFit<int32_t>);
  std::atomic<bool> all_fit = true;
  std::atomic<bool> any_negative = false;
  ctx.ParallelFor(count_, kGrainBytes / int64_t{sizeof(int32_t)}, [&](int64_t begin, int64_t end) {
    int64_t signs = 0;
    if (!check(data_, begin, end, axis_size_, &signs)) all_fit = false;
    if (signs < 0) any_negative = true;
  });
  any_negative_ = any_negative;
  if (all_fit) return;
  int64_t position = 0;
  while (position < count_ - 1 && funcs::IndexSlack(AsGiven(position), axis_size_) >= 0) ++position;
  ThrowBadIndex(AsGiven(position), position, axis, axis_size_);
}

}  // namespace pten::cpu

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "pten/kernels/gpu/engine/roi_align/pooling.h"
#include "pten/kernels/gpu/engine/roi_align/tables.h"
#include "pten/kernels/scratch.h"

namespace pten::gpu {

// The memory of the tables, which each batch fills anew, and the limits of a batch. Those keep the
// tables small and all offsets within 32 bits. Where one box is too much, all count as large.
template <class T>
class TableSpace {
 public:
  template <class Element>
  TableSpace(const GPUContext& ctx, const Pooling<Element>& job, int64_t boxes) {
    constexpr int64_t kTableBytes = 15 << 20;
    constexpr int64_t kMostResults = 1 << 30;
    const funcs::RoiGeometry& g = job.geometry;
    const int64_t reach = (g.rows.pixels - 1) * std::abs(job.row_stride) +
                          (g.cols.pixels - 1) * std::abs(job.col_stride) +
                          (job.channels - 1) * std::abs(job.channel_stride);
    const int64_t box_results = job.bins() * job.channels;
    if (reach <= INT32_MAX && box_results <= kMostResults) {
      tables_ = {{g, g.rows, job.row_stride}, {g, g.cols, job.col_stride}};
      if (BoxBytes() > kTableBytes) tables_ = {};
      if (job.image_stride != 0) {
        images_ = std::min(images_, 1 + (INT32_MAX - reach) / std::abs(job.image_stride));
      }
    }
    boxes_ = std::clamp<int64_t>(std::min(kTableBytes / BoxBytes(), kMostResults / box_results), 1,
                                 boxes);

    // The parts come in falling order of their alignment.
    memory_ = {ctx, boxes_ * BoxBytes() + int64_t{sizeof(int32_t)}};
    std::byte* next = memory_.data();
    const auto take = [&]<class Entry>(Entry** part, int64_t count) {
      *part = reinterpret_cast<Entry*>(next);
      next += count * int64_t{sizeof(Entry)};
    };
    AxisTable<T>* const axes[] = {&tables_.rows, &tables_.cols};
    for (AxisTable<T>* axis : axes) take(&axis->taps, boxes_ * axis->bins * axis->room);
    for (AxisTable<T>* axis : axes) take(&axis->heads, boxes_ * axis->bins);
    take(&tables_.images, boxes_);
    take(&tables_.large, boxes_);
    take(&tables_.large_count, 1);
  }

  const Tables<T>& tables() const { return tables_; }
  int64_t boxes() const { return boxes_; }
  int64_t images() const { return images_; }

 private:
  int64_t BoxBytes() const {
    const auto bytes = [](const AxisTable<T>& axis) {
      return axis.bins * (sizeof(BinHead<T>) + axis.room * sizeof(BinTap<T>));
    };
    return static_cast<int64_t>(bytes(tables_.rows) + bytes(tables_.cols) + sizeof(int32_t) +
                                sizeof(LargeBox));
  }

  Tables<T> tables_;
  int64_t boxes_;
  int64_t images_ = ImageRun::kCapacity;
  Scratch<std::byte> memory_;
};

}  // namespace pten::gpu

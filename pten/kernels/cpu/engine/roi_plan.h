// The taps of each box of a roi_align, worked out once for all its channels.
#pragma once

#include <cstdint>
#include <span>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/kernels/cpu/engine/scratch.h"
#include "pten/kernels/cpu/engine/tap_pool.h"
#include "pten/kernels/funcs/roi_align.h"

namespace pten::cpu {

struct RoiGeometry {
  Extent image;
  Extent bins;
  funcs::RoiSampling sampling;
  bool takes_max = false;
};

// Adjacent columns of the image.
struct ColumnSpan {
  int64_t first;
  int64_t count;
};

template <class T>
struct BoxPlan {
  int64_t box;                  // Its row in `boxes`, and in the result.
  std::span<Bin<T>> rows;       // Their taps name rows of the image.
  std::span<Bin<T>> cols;       // Theirs name columns of the spans, laid end to end.
  std::span<BinTap<T>> taps;    // Of both.
  std::span<ColumnSpan> spans;  // The columns that are read. A large box may skip most.
  int64_t width = 0;            // How many those are.
  int64_t longest_bin = 0;      // In taps.
};

// The plans of boxes from `first` on: as many as fit in a few megabytes, and at least one.
template <class T>
class RoiPlans {
 public:
  RoiPlans(const CPUContext& ctx, const RoiGeometry& geometry, std::span<const T> boxes,
           int64_t first);

  std::span<BoxPlan<T>> boxes() const { return plans_; }

 private:
  Scratch<BoxPlan<T>> plans_;
  Scratch<Bin<T>> bins_;
  Scratch<BinTap<T>> taps_;
  Scratch<ColumnSpan> spans_;
};

}  // namespace pten::cpu

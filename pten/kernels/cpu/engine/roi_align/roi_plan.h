// The taps of each box of a roi_align, worked out once for all its channels.
#pragma once

#include <cstdint>
#include <span>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/function_ref.h"
#include "pten/kernels/cpu/engine/roi_align/tap_pool.h"
#include "pten/kernels/funcs/roi_align.h"
#include "pten/kernels/scratch.h"

namespace pten::cpu {

using funcs::RoiGeometry;

// Adjacent columns of the image.
struct ColumnSpan {
  int32_t first;
  int32_t count;
};

template <class T>
struct BoxPlan {
  // Makes the taps name the rows of a ring that holds all of those from `top` to `bottom`.
  void WrapRows(int64_t ring_rows);

  int64_t box;  // Its row in `boxes`, and in the result.
  int64_t image;
  std::span<Bin<T>> rows;       // Their taps name rows of the image.
  std::span<Bin<T>> cols;       // Theirs name columns of the spans, laid end to end.
  std::span<BinTap<T>> taps;    // Of both.
  std::span<ColumnSpan> spans;  // The columns that are read. A large box may skip most.
  int64_t width = 0;            // How many those are.
  int64_t longest_bin = 0;      // In taps.
  int64_t top = INT64_MAX;      // The first row that is read.
  int64_t bottom = 0;           // One past the last.
};

// A bound on a plan's `width`. In an inverted box, each bin reads two columns again.
inline int64_t MostWidth(const RoiGeometry& g) { return g.cols.pixels + 2 * g.cols.bins; }

struct PlanOptions {
  // Boxes are sorted by their lowest row, which keeps a ring of rows short. Otherwise they wind to
  // and fro across the image in strips, so that each overlaps the last.
  bool by_bottom;
  int64_t max_width;  // Of a box, in the columns that it reads and in bins.
};

// Plans the boxes in batches of under 10 MB.
template <class T>
class RoiPlanner {
 public:
  RoiPlanner(const CPUContext& ctx, const RoiGeometry& geometry, const T* boxes,
             std::span<const int64_t> boxes_num, PlanOptions options);

  // Empty after the last batch, and valid until the next. Boxes come image by image.
  // A box that is too large to plan goes to `pool_untabled`.
  std::span<BoxPlan<T>> Next(FunctionRef<void(int64_t image, int64_t box)> pool_untabled);

 private:
  const CPUContext& ctx_;
  const RoiGeometry& geometry_;
  const T* boxes_;
  std::span<const int64_t> boxes_num_;
  PlanOptions options_;
  int64_t box_count_;

  int64_t next_box_ = 0;
  int64_t image_ = -1;
  int64_t image_end_ = 0;  // The first box of a later image.

  Scratch<BoxPlan<T>> plans_;
  Scratch<Bin<T>> bins_;
  Scratch<BinTap<T>> taps_;
  Scratch<ColumnSpan> spans_;
};

}  // namespace pten::cpu

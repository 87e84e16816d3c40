// The host's part of `multiclass_nms`, for every backend: where the boxes of each class lie, and
// which of those that survive make the result.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "pten/core/dense_tensor.h"
#include "pten/core/kernel.h"
#include "pten/infermeta/boxes_options.h"
#include "pten/kernels/funcs/suppression.h"

namespace pten {

// The scores of one class in one image, which are adjacent, and their boxes.
struct ClassRow {
  PT_HOST_DEVICE funcs::Detection DetectionAt(int64_t i, double score) const {
    return {score, label, static_cast<int32_t>(first_box + i * box_step)};
  }

  int32_t image;  // Among those that have boxes.
  int32_t label;
  int32_t first_score, size;
  int32_t first_box, box_step;
};

// The higher score, and then the lower label and the lower index.
inline constexpr auto kIsBetter = [](const funcs::Detection& a, const funcs::Detection& b) {
  if (a.score != b.score) return a.score > b.score;
  return a.label != b.label ? a.label < b.label : a.box < b.box;
};

class MulticlassNms {
 public:
  // Throws unless `rois_num`, which is int64 and on the host, shares out the rows of `scores`.
  MulticlassNms(const DeviceContext& ctx, const DenseTensor& scores,
                const MulticlassNmsOptions& options, const std::optional<DenseTensor>& rois_num);

  static void DescribeInputs(DataType dtype, Kernel* kernel);

  // Contiguous, with the classes outside the boxes.
  const DenseTensor& scores() const { return scores_; }

  // The rows, but for those of the background.
  int64_t row_count() const { return std::ssize(images_) * labels_; }
  ClassRow RowAt(int64_t index) const;
  int64_t longest_row() const { return longest_row_; }

  // Of `count` candidates in a row, how many take part.
  int64_t Admitted(int64_t count) const { return Within(options_.nms_top_k, count); }

  // No class needs more boxes than its image may have.
  template <class T>
  funcs::Suppression<funcs::PaddleOverlap<T>> Rule() const {
    return {{.pad = options_.normalized ? T(0) : T(1)},
            static_cast<T>(options_.nms_threshold),
            static_cast<T>(options_.nms_eta),
            Within(options_.keep_top_k, longest_row_)};
  }

  // Any thread may call these two. `Add` takes the survivors of a row.
  // `ScoreToReach` is the least score that could still make the result, given those so far.
  void Add(const ClassRow& row, std::span<const funcs::Detection> survivors);
  double ScoreToReach(const ClassRow& row) const;

  // The result in order, and the number in each image, which `counts` has room for.
  std::vector<funcs::Detection> Finish(std::span<int32_t> counts);

 private:
  struct Image {
    int64_t number;
    int32_t first_box, boxes;
    std::vector<funcs::Detection> best = {};
    double score_to_reach = -std::numeric_limits<double>::infinity();
  };

  static int64_t Within(int64_t limit, int64_t count) {
    return limit < 0 ? count : std::min(limit, count);
  }

  void AddImage(int64_t number, int64_t boxes);

  MulticlassNmsOptions options_;
  DenseTensor scores_;
  bool shares_boxes_;  // Among the classes.
  int64_t classes_;
  int64_t labels_;  // The classes but for the background.
  int64_t longest_row_ = 0;
  std::vector<Image> images_;
  mutable std::mutex mutex_;
};

}  // namespace pten

#include "pten/kernels/multiclass_nms.h"

#include "pten/core/check.h"
#include "pten/infermeta/view.h"
#include "pten/kernels/lookup.h"
#include "pten/kernels/views.h"

namespace pten {
namespace {

void CheckRoisNum(std::span<const int64_t> counts, int64_t rows) {
  __int128_t total = 0;
  for (const int64_t count : counts) {
    PT_CHECK(count >= 0, kInvalidArgument, "rois_num must not be negative, but has {}", count);
    total += count;
  }
  PT_CHECK(total == rows, kInvalidArgument,
           "rois_num must add up to the {} rows of scores, but adds up to {}", rows, total);
}

}  // namespace

MulticlassNms::MulticlassNms(const DeviceContext& ctx, const DenseTensor& scores,
                             const MulticlassNmsOptions& options,
                             const std::optional<DenseTensor>& rois_num)
    : options_(options),
      shares_boxes_(scores.dims().size() == 3),
      classes_(scores.dims()[1]),
      labels_(classes_ - (options.background_label >= 0 && options.background_label < classes_)) {
  const int64_t outer = scores.dims()[0];
  std::span<const int64_t> counts(&outer, 1);
  if (rois_num && !shares_boxes_) {
    counts = {rois_num->data<int64_t>(), static_cast<size_t>(rois_num->numel())};
    CheckRoisNum(counts, outer);
  }
  if (scores.numel() == 0) return;
  for (int64_t image = 0; image < (shares_boxes_ ? outer : std::ssize(counts)); ++image) {
    AddImage(image, shares_boxes_ ? scores.dims()[2] : counts[image]);
  }
  const DenseTensor by_class = shares_boxes_ ? scores : MovedAxis(scores, 1, 0);
  scores_.mutable_meta()->share_meta(by_class.meta());
  KernelFor<ops::contiguous>(ctx, scores.dtype())(ctx, by_class, &scores_);
}

void MulticlassNms::DescribeInputs(DataType dtype, Kernel* kernel) {
  if (IsHalf(dtype)) kernel->InputAt(0).SetDataType(DataType::FLOAT32);
  kernel->InputAt(1).AcceptStrides();
  kernel->InputAt(2).SetDataType(DataType::INT64).SetBackend(Backend::CPU);
}

void MulticlassNms::AddImage(int64_t number, int64_t boxes) {
  if (boxes == 0) return;
  const int32_t first = images_.empty() ? 0 : images_.back().first_box + images_.back().boxes;
  images_.push_back({number, first, static_cast<int32_t>(boxes)});
  longest_row_ = std::max(longest_row_, boxes);
}

ClassRow MulticlassNms::RowAt(int64_t index) const {
  const auto classes = static_cast<int32_t>(classes_);
  const auto image = static_cast<int32_t>(index / labels_);
  auto label = static_cast<int32_t>(index % labels_);
  if (labels_ < classes_ && label >= options_.background_label) ++label;
  const int32_t first = images_[image].first_box;
  const int32_t size = images_[image].boxes;
  if (shares_boxes_) return {image, label, first * classes + label * size, size, first, 1};
  const auto all_rows = static_cast<int32_t>(scores_.dims()[1]);
  return {image, label, label * all_rows + first, size, first * classes + label, classes};
}

void MulticlassNms::Add(const ClassRow& row, std::span<const funcs::Detection> survivors) {
  const std::scoped_lock lock(mutex_);
  Image& image = images_[row.image];
  image.best.insert(image.best.end(), survivors.begin(), survivors.end());
  // Waiting for a surplus keeps the selections linear in all.
  const int64_t most = options_.keep_top_k;
  if (most <= 0 || std::ssize(image.best) - most < most / 4) return;
  std::ranges::nth_element(image.best, image.best.begin() + most - 1, kIsBetter);
  image.best.resize(most);
  image.score_to_reach = image.best.back().score;
}

double MulticlassNms::ScoreToReach(const ClassRow& row) const {
  const std::scoped_lock lock(mutex_);
  return images_[row.image].score_to_reach;
}

std::vector<funcs::Detection> MulticlassNms::Finish(std::span<int32_t> counts) {
  // Within a label, Paddle lists shared boxes by their scores, and the others by their indices.
  const auto is_listed_first = [&](const funcs::Detection& a, const funcs::Detection& b) {
    if (a.label != b.label) return a.label < b.label;
    return shares_boxes_ ? kIsBetter(a, b) : a.box < b.box;
  };
  std::ranges::fill(counts, 0);
  std::vector<funcs::Detection> all;
  for (Image& image : images_) {
    const auto end = image.best.begin() + Within(options_.keep_top_k, std::ssize(image.best));
    std::ranges::nth_element(image.best, end, kIsBetter);
    std::sort(image.best.begin(), end, is_listed_first);
    all.insert(all.end(), image.best.begin(), end);
    counts[image.number] = static_cast<int32_t>(end - image.best.begin());
  }
  return all;
}

}  // namespace pten

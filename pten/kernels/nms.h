// The host's part of `nms`, for every backend: all but the sort and the comparisons of boxes.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "pten/core/dense_tensor.h"
#include "pten/core/int_array.h"
#include "pten/core/kernel.h"
#include "pten/kernels/funcs/suppression.h"

namespace pten {

// Lists of boxes, each of which is suppressed on its own, from its first box to its last.
struct BoxQueues {
  struct Queue {
    int64_t size() const { return end - begin; }

    int64_t begin, end;  // In `boxes`.
  };

  std::vector<int64_t> boxes;  // Their indices.
  std::vector<Queue> queues;   // None is empty.
};

// Whether each of BoxQueues::boxes is kept.
using Verdicts = std::vector<uint8_t>;

// The int64 indices that put the last axis in descending order, with ties as they were.
DenseTensor RankByScore(const DeviceContext& ctx, const DenseTensor& scores);

// A queue for each category, in the order of `ranking`. `category_idxs` is int64, on the host.
BoxQueues QueueByCategory(std::span<const int64_t> ranking,
                          const std::optional<DenseTensor>& category_idxs,
                          const std::optional<IntArray>& categories);

// Leaves the first `most` boxes of `ranking` that were kept.
void RemoveSuppressed(const BoxQueues& queued, const Verdicts& verdicts, int64_t most,
                      std::vector<int64_t>* ranking);

// The body of the registration.
void DescribeNmsInputs(DataType dtype, Kernel* kernel);

// torchvision compares a float32 IoU with a float64 threshold, which is as if that were rounded
// down.
template <class T>
T RoundedDown(double threshold) {
  const auto nearest = static_cast<T>(threshold);
  return nearest > threshold ? std::nextafter(nearest, -std::numeric_limits<T>::infinity())
                             : nearest;
}

// `Device` has `Download` and `Upload`, which copy bytes, and `Suppress`, which gives Verdicts.
template <class Device, class T, class Context>
void NmsKernel(const Context& ctx, const DenseTensor& boxes, double iou_threshold,
               const std::optional<DenseTensor>& scores,
               const std::optional<DenseTensor>& category_idxs,
               const std::optional<IntArray>& categories, std::optional<int64_t> top_k,
               DenseTensor* out) {
  const int64_t count = boxes.dims()[0];
  std::vector<int64_t> ranking(count);
  if (scores && count > 0) {
    Device::Download(ctx, ranking.data(), RankByScore(ctx, *scores).data(),
                     count * sizeof(int64_t));
  } else {
    std::iota(ranking.begin(), ranking.end(), 0);
  }

  const BoxQueues queued = QueueByCategory(ranking, category_idxs, categories);
  const funcs::Suppression<funcs::PlainOverlap<T>> rule = {
      .overlap = {},
      .threshold = RoundedDown<T>(iou_threshold),
      .eta = 1,
      .most_kept = top_k.value_or(count)};
  RemoveSuppressed(queued, Device::Suppress(ctx, rule, boxes.data<T>(), queued), rule.most_kept,
                   &ranking);

  void* const kept = ctx.Alloc(&out->Resize({std::ssize(ranking)}));
  if (!ranking.empty()) Device::Upload(ctx, kept, ranking.data(), ranking.size() * sizeof(int64_t));
}

}  // namespace pten

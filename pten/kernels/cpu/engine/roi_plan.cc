#include "pten/kernels/cpu/engine/roi_plan.h"

#include <algorithm>
#include <limits>

#include "pten/core/ceil_div.h"

namespace pten::cpu {
namespace {

// Taps and bins take about 32 bytes each, spans included.
constexpr int64_t kMaxEntries = 1 << 18;
constexpr int64_t kGrainEntries = 2048;

template <class T>
struct BoxAxes {
  BoxAxes(const RoiGeometry& g, const T* box)
      : y(box[1], box[3], g.bins.rows, g.image.rows, g.sampling),
        x(box[0], box[2], g.bins.cols, g.image.cols, g.sampling),
        most_taps(MostTaps(g, y.samples(), g.bins.rows, g.image.rows) +
                  MostTaps(g, x.samples(), g.bins.cols, g.image.cols)),
        most_spans(std::min(x.samples(), most_taps / g.bins.cols + 1) * g.bins.cols) {}

  // A sample touches two pixels, and neighbouring bins share at most two.
  static int64_t MostTaps(const RoiGeometry& g, int64_t samples, int64_t bins, int64_t size) {
    constexpr int64_t kBeyondMemory = int64_t{1} << 58;
    const int64_t per_bin = 2 * std::min(samples, std::min(size, kBeyondMemory) / bins / 2 + 2);
    return per_bin * bins * (g.takes_max ? 2 : 1);
  }

  funcs::RoiAxis<T> y, x;
  int64_t most_taps;
  int64_t most_spans;
};

// Writes the taps of `bins` from `tap` on, and returns their end. `row_of` places a pixel.
//
// Weights are not negative, so a pixel's largest term has its greatest weight if the pixel is
// positive, and its least if it is negative. A maximum therefore takes two taps for each.
template <class T, class RowOf>
BinTap<T>* ListTaps(const funcs::RoiAxis<T>& axis, bool takes_max, std::span<Bin<T>> bins,
                    BinTap<T>* tap, const RowOf& row_of) {
  for (int64_t i = 0; Bin<T> & bin : bins) {
    BinTap<T>* const first = tap;
    const bool has_zero_term = axis.ForEachPixel(i++, [&](const funcs::PixelWeights& weights) {
      const int64_t row = row_of(weights.pixel);
      const auto add = [&](double weight) { *tap++ = {row, static_cast<T>(weight)}; };
      if (!takes_max) return add(weights.mean);
      if (weights.greatest > 0) add(weights.greatest);
      if (weights.least > 0 && weights.least < weights.greatest) add(weights.least);
    });
    bin = {{first, tap}, takes_max && !has_zero_term ? -std::numeric_limits<T>::infinity() : 0};
  }
  return tap;
}

template <class T>
void Fill(const BoxAxes<T>& axes, bool takes_max, BoxPlan<T>* plan) {
  BinTap<T>* tap = ListTaps(axes.y, takes_max, plan->rows, plan->taps.data(), std::identity());
  size_t spans = 0;
  int64_t width = 0, first = 0, end = -1;  // The last two bound the open span.
  ListTaps(axes.x, takes_max, plan->cols, tap, [&](int64_t pixel) {
    if (pixel < first || pixel > end) first = end = pixel, ++spans;
    if (pixel == end) {
      ++width;
      plan->spans[spans - 1] = {first, ++end - first};
    }
    return width - (end - pixel);
  });
  plan->spans = plan->spans.first(spans);
  plan->width = width;
  for (const std::span<Bin<T>> bins : {plan->rows, plan->cols}) {
    for (const Bin<T>& bin : bins)
      plan->longest_bin = std::max(plan->longest_bin, std::ssize(bin.taps));
  }
}

template <class T>
std::span<T> TakeFront(std::span<T>* from, int64_t count) {
  const std::span<T> front = from->first(static_cast<size_t>(count));
  *from = from->subspan(front.size());
  return front;
}

}  // namespace

template <class T>
RoiPlans<T>::RoiPlans(const CPUContext& ctx, const RoiGeometry& geometry, std::span<const T> boxes,
                      int64_t first) {
  const auto axes_of = [&](int64_t box) { return BoxAxes<T>(geometry, boxes.data() + 4 * box); };
  int64_t count = 0, bins = 0, taps = 0, spans = 0;
  for (; first + count < std::ssize(boxes) / 4 && bins + taps < kMaxEntries; ++count) {
    const BoxAxes<T> axes = axes_of(first + count);
    bins += geometry.bins.rows + geometry.bins.cols;
    taps += axes.most_taps;
    spans += axes.most_spans;
  }
  plans_ = {ctx, count};
  std::span<Bin<T>> free_bins = bins_ = {ctx, bins};
  std::span<BinTap<T>> free_taps = taps_ = {ctx, taps};
  std::span<ColumnSpan> free_spans = spans_ = {ctx, spans};
  for (int64_t box = first; BoxPlan<T> & plan : plans_) {
    const BoxAxes<T> axes = axes_of(box);
    plan = {.box = box++,
            .rows = TakeFront(&free_bins, geometry.bins.rows),
            .cols = TakeFront(&free_bins, geometry.bins.cols),
            .taps = TakeFront(&free_taps, axes.most_taps),
            .spans = TakeFront(&free_spans, axes.most_spans)};
  }
  ctx.ParallelFor(
      count, CeilDiv(kGrainEntries * count, bins + taps), [&](int64_t begin, int64_t end) {
        for (BoxPlan<T>* plan = plans_.data() + begin; plan != plans_.data() + end; ++plan) {
          Fill(axes_of(plan->box), geometry.takes_max, plan);
        }
      });
}

template class RoiPlans<float>;
template class RoiPlans<double>;

}  // namespace pten::cpu

// When one box suppresses another. Both backends decide with these, so they keep the same boxes.
#pragma once

#include <cstdint>
#include <limits>

#include "pten/core/macros.h"
#include "pten/kernels/funcs/boxes.h"

namespace pten::funcs {

// That of `nms`. It may be NaN, which is above no threshold.
template <class Real>
struct PlainOverlap {
  using T = Real;

  PT_HOST_DEVICE Rect<T> Prepare(const T* box) const { return RectOf(BoxFormat::kXyxy, box); }
  PT_HOST_DEVICE T operator()(const Rect<T>& box, const Rect<T>& kept) const {
    return Iou(box, kept);
  }
};

// That of Paddle's multiclass_nms3. Boxes that are apart have none, even by less than the pixel
// that `pad` adds, and an inverted box has no area. A NaN suppresses, so it is given as infinity.
template <class Real>
struct PaddleOverlap {
  using T = Real;

  PT_HOST_DEVICE Rect<T> Prepare(const T* box) const {
    const bool is_inverted = box[2] < box[0] || box[3] < box[1];
    const T area = is_inverted ? 0 : (box[2] - box[0] + pad) * (box[3] - box[1] + pad);
    return {box[0], box[1], box[2], box[3], area};
  }

  PT_HOST_DEVICE T operator()(const Rect<T>& box, const Rect<T>& kept) const {
    const bool are_apart =
        (kept.x1 > box.x2) | (kept.x2 < box.x1) | (kept.y1 > box.y2) | (kept.y2 < box.y1);
    const T width = Smaller(box.x2, kept.x2) - Larger(box.x1, kept.x1) + pad;
    const T height = Smaller(box.y2, kept.y2) - Larger(box.y1, kept.y1) + pad;
    const T intersection = width * height;
    const T iou = intersection / (box.area + kept.area - intersection);
    return are_apart ? 0 : Smaller(std::numeric_limits<T>::infinity(), iou);
  }

  T pad;
};

// A box is kept unless its overlap with an earlier one that was kept is above the threshold, as
// that stands when its turn comes.
template <class Overlap>
struct Suppression {
  using T = typename Overlap::T;

  // What the threshold becomes when a box is kept. It never rises.
  PT_HOST_DEVICE T After(T current) const {
    return eta < 1 && current > T(0.5) ? current * eta : current;
  }

  Overlap overlap;
  T threshold;
  T eta;
  int64_t most_kept;
};

// A scored box of `multiclass_nms`.
struct Detection {
  double score;
  int32_t label;
  int32_t box;  // Among all those of `bboxes`.
};

template <class T>
PT_HOST_DEVICE void WriteDetection(const Detection& detection, const T* bboxes, T* row) {
  row[0] = static_cast<T>(detection.label);
  row[1] = static_cast<T>(detection.score);
  for (int i = 0; i < 4; ++i) row[2 + i] = bboxes[int64_t{4} * detection.box + i];
}

}  // namespace pten::funcs

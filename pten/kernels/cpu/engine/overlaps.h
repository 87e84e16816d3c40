// The loops that compare one box with many, for an instruction set.
#pragma once

#include <cstdint>
#include <span>

#include "pten/backends/cpu/simd_target.h"
#include "pten/kernels/funcs/suppression.h"

namespace pten::cpu {

// Boxes with each field apart, so that a loop over them takes a vector of boxes at a time.
template <class T, int64_t kCapacity>
struct RectColumns {
  static constexpr int64_t kSize = kCapacity;

  funcs::Rect<T> operator[](int64_t i) const { return {x1[i], y1[i], x2[i], y2[i], area[i]}; }

  void Set(int64_t i, const funcs::Rect<T>& rect) {
    x1[i] = rect.x1;
    y1[i] = rect.y1;
    x2[i] = rect.x2;
    y2[i] = rect.y2;
    area[i] = rect.area;
  }

  T x1[kCapacity], y1[kCapacity], x2[kCapacity], y2[kCapacity], area[kCapacity];
};

// What stays in the L1 cache while other boxes pass by.
template <class T>
using IouStrip = RectColumns<T, 512>;

// What is compared with a box before the loop asks whether it can stop.
template <class T>
using KeptChunk = RectColumns<T, 32>;

template <class T>
struct BoxLoops {
  static BoxLoops For(SimdTarget target);

  // The IoU of `box` with each of the first `count` of `strip`.
  void (*iou_row)(const funcs::Rect<T>& box, const IouStrip<T>& strip, int64_t count, T* out);

  // Lists the positions of the values above `threshold`, and returns how many there are.
  int (*find_above)(const T* values, int count, T threshold, int* found);
};

// Whether `box` overlaps one of `chunks` by more than `threshold`.
template <class Overlap, class T = typename Overlap::T>
using AnyAboveLoop = bool (*)(Overlap overlap, T threshold, const funcs::Rect<T>& box,
                              std::span<const KeptChunk<T>> chunks);

template <class Overlap>
AnyAboveLoop<Overlap> AnyAboveFor(SimdTarget target);

}  // namespace pten::cpu

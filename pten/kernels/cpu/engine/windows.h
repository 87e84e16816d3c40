// The vector loops of grid_sample, in two steps.
//
// Placing turns each point into a window: a box of 1, 2 or 4 pixels a side that holds all the
// point's taps and is pushed inside the image. The padding goes into the weights, so a window is
// one offset and a few weights an axis, and serves every channel. On an axis of 9 pixels, with
// zeros outside:
//
//   position  4.25  ->  pixels 4 and 5, weights 0.75 and 0.25
//   position -0.25  ->  pixels 0 and 1, weights 0.75 and 0
//
// Blending then has no bounds to test, and reads a row of a window, or a run of channels, with one
// load. The price is that a pixel of weight 0 spoils the result if it is not finite. So the
// caller computes each result that is not finite again, with funcs::GridPoint.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "pten/backends/cpu/simd_target.h"
#include "pten/core/float16.h"
#include "pten/kernels/funcs/grid_sample.h"

namespace pten::cpu {

// The most lanes that any target has.
inline constexpr int64_t kMaxLanes = 16;

template <class T>
struct Windows {
  static constexpr int64_t kCapacity = 2048;

  // The slack lets fewer points than a vector be read as a whole one.
  static constexpr int64_t kPitch = kCapacity + kMaxLanes;

  int32_t corners[kPitch];  // The offset of each window's first pixel.
  T weights[8][kPitch];     // Those of W, then of H, then of D.
};

// Some channels of one image, at some of the points of a Windows.
template <class Element>
struct BlendJob {
  using T = ComputeType<Element>;

  const funcs::GridAxis<T>* axes;
  const Element* image;
  int64_t channel_stride;
  int64_t channels;
  const Windows<T>* windows;
  int64_t first_point;
  int64_t points;
  T* out = nullptr;
  int64_t out_stride = 0;  // From one pixel to the next if `by_pixel`, else from one plane.
};

template <class Element>
struct WindowLoops {
  using T = ComputeType<Element>;

  void (*place)(const funcs::GridAxis<T>* axes, const T* coordinates, int64_t points,
                Windows<T>* windows) = nullptr;

  // Returns true only if all results are finite. A plane of fewer points than a vector is written
  // as a whole vector.
  bool (*blend)(const BlendJob<Element>& job) = nullptr;

  // Whether a vector holds channels of one point, and not points of one channel.
  bool by_pixel = false;
};

// Null functions for an image that is empty, or too large for 32-bit offsets and exact positions.
template <class Element>
WindowLoops<Element> WindowLoopsFor(SimdTarget target,
                                    std::span<const funcs::GridAxis<ComputeType<Element>>> axes,
                                    int64_t channels, int64_t channel_stride);

}  // namespace pten::cpu

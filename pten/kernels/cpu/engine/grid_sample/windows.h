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

#include <cstddef>
#include <cstdint>
#include <span>

#include "pten/backends/cpu/simd_target.h"
#include "pten/core/float16.h"
#include "pten/kernels/cpu/engine/tiles.h"
#include "pten/kernels/funcs/grid_sample.h"

namespace pten::cpu {

// The rows of a window, through all its depth.
constexpr int RowCount(int side, int rank) { return rank == 2 ? side : side * side; }

template <class T>
struct Windows {
  static constexpr int64_t kCapacity = 8192 / sizeof(T);

  // The slack lets fewer points than a vector be read as a whole one.
  static constexpr int64_t kPitch = kCapacity + kMaxLanes;

  alignas(kCacheLine) int32_t corners[kPitch];  // The offset of each window's first pixel.
  T column_weights[4][kPitch];
  T row_weights[4][kPitch];  // Those of H times those of D. A nearest pixel has only a column's.
  int64_t count;
};

// A plane with at most this much for each point is prefetched whole, and not window by window.
inline constexpr int64_t kSweptBytes = 32;

// The windows that will be read from a plane, for prefetching.
struct PlacedPlane {
  const std::byte* data = nullptr;
  const int32_t* corners = nullptr;
  int64_t points = 0;
};

// Some channels of one image, at some of the points of a Windows.
template <class T>
struct BlendJob {
  const funcs::GridAxis<T>* axes;
  const std::byte* image = nullptr;
  int64_t channel_stride;  // In bytes.
  int64_t channels;
  const Windows<T>* windows;
  int64_t first_point = 0;
  int64_t points;
  PlacedPlane next = {};    // The first of the job after this one.
  int64_t swept_bytes = 0;  // If not 0, this much of each plane is prefetched, in order.
  bool streams = false;  // Whether pixels, which are then whole cache lines, may bypass the cache.
};

// T is float or double, and the type of the results.
template <class T>
struct WindowLoops {
  // Meanwhile it prefetches as many points from `later_coordinates`.
  void (*place)(const funcs::GridAxis<T>* axes, const T* coordinates, int64_t points,
                const T* later_coordinates, Windows<T>* windows) = nullptr;

  // `out` has packed rows, which are pixels if `by_pixel` and else planes. A plane of fewer points
  // than a vector is written as a whole vector. Returns whether all results are finite.
  bool (*blend)(const BlendJob<T>& job, Patch out) = nullptr;

  // Whether a vector holds channels of one point, and not points of one channel.
  bool by_pixel = false;
};

// `packed_channels` is 1 unless the channels of a pixel are adjacent. The functions are null on
// the baseline target, and for an image that is empty, or too large for 32-bit offsets and exact
// positions.
template <class Element, class T = ComputeType<Element>>
WindowLoops<T> WindowLoopsFor(SimdTarget target, std::span<const funcs::GridAxis<T>> axes,
                              int64_t packed_channels);

}  // namespace pten::cpu

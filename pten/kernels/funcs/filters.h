// The filters that resizing weighs pixels by.
#pragma once

#include <cmath>
#include <cstdint>

#include "pten/core/macros.h"

namespace pten::funcs {

enum class Filter : uint8_t {
  // Functions of the distance from the output's coordinate.
  kBox,
  kLinear,
  kCubic,
  kLanczos3,
  kLanczos4,
  // Means over the cell [j * ratio, (j + 1) * ratio).
  kWholePixels,   // Each pixel that it touches counts fully, as in adaptive pooling.
  kOverlap,       // Each counts by its overlap.
  kOverlapOfTwo,  // The same if it touches at most two. OpenCV's, when some axis grows.
};

PT_HOST_DEVICE inline int64_t ClampIndex(int64_t value, int64_t low, int64_t high) {
  if (value < low) return low;
  return value < high ? value : high;
}

// std::floor is a library call on the baseline instruction set.
PT_HOST_DEVICE inline int64_t FloorIndex(double value) {
  const auto whole = static_cast<int64_t>(value);
  return static_cast<double>(whole) > value ? whole - 1 : whole;
}

PT_HOST_DEVICE inline double Lanczos(double distance, double lobes) {
  if (distance == 0) return 1;
  const double angle = distance * 3.14159265358979323846;
  return distance < lobes ? lobes * std::sin(angle) * std::sin(angle / lobes) / (angle * angle) : 0;
}

// For the functions of distance, which are in order of their radius: 0.5, and then 1 to 4.
PT_HOST_DEVICE inline double RadiusOf(Filter filter) {
  return filter == Filter::kBox ? 0.5 : static_cast<double>(filter);
}

// The value of one of those functions.
PT_HOST_DEVICE inline double FilterWeight(Filter filter, double distance, double cubic_a) {
  const double d = std::fabs(distance);
  if (filter == Filter::kLinear) return d < 1 ? 1 - d : 0;
  if (filter == Filter::kBox) return distance > -0.5 && distance <= 0.5 ? 1 : 0;
  if (filter != Filter::kCubic) return Lanczos(d, RadiusOf(filter));
  if (d < 1) return ((cubic_a + 2) * d - (cubic_a + 3)) * d * d + 1;
  return d < 2 ? (((d - 5) * d + 8) * d - 4) * cubic_a : 0;
}

}  // namespace pten::funcs

#pragma once

#include <array>
#include <cstdint>
#include <random>

#include "pten/tests/support/array.h"

namespace pten::test {

// (x1, y1, x2, y2) along the last axis, with sides up to 8 in a square of about `field`. They are
// whole numbers, so overlaps that just meet a threshold are common.
inline Array RandomBoxes(DataType dtype, const DDim& shape, uint64_t seed = 0,
                         uint64_t field = 12) {
  std::mt19937_64 random(seed);
  Array boxes(dtype, shape);
  for (int64_t i = 0; i < boxes.size(); i += 4) {
    for (const int64_t axis : {0, 1}) {
      const uint64_t low = random() % field;
      boxes.set(i + axis, static_cast<Real>(low));
      boxes.set(i + axis + 2, static_cast<Real>(low + 1 + random() % 8));
    }
  }
  return boxes;
}

template <class T = Real>
std::array<T, 4> BoxAt(const Array& boxes, int64_t i) {
  std::array<T, 4> box = {};
  for (int k = 0; k < 4; ++k) box[k] = static_cast<T>(boxes.get(4 * i + k).real());
  return box;
}

}  // namespace pten::test

// The taps of the two commonest filters, in loops that the compiler vectorizes.
#include <hwy/highway.h>

#include <algorithm>

#include "pten/kernels/cpu/engine/resize/pass.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr int64_t kPlacedAtOnce = 64;

// `coordinates` is a copy, so that the compiler knows its arithmetic and that no store changes it.
template <CoordinateArithmetic kArithmetic>
[[gnu::flatten]] void Place(funcs::Coordinates coordinates, int64_t first, int64_t count,
                            double* HWY_RESTRICT positions) {
  coordinates.arithmetic = kArithmetic;
  const auto start = static_cast<double>(first);
  for (int j = 0; j < static_cast<int>(count); ++j) positions[j] = coordinates.At(start + j);
}

// TapAxis::LinearAt, whose branches the compiler does not vectorize. It rounds `count` up to whole
// vectors, and leaves the share of the next pixel in place of each position.
inline void SplitPositions(int64_t inputs, int64_t count, double* positions, double* pixels) {
  const hn::ScalableTag<double> d;
  const auto low = hn::Set(d, -1);
  const auto high = hn::Set(d, std::min(static_cast<double>(inputs) + 1, 0x1p62));
  for (size_t j = 0; j < static_cast<size_t>(count); j += hn::Lanes(d)) {
    const auto position = hn::LoadU(d, positions + j);
    const auto bounded = hn::Min(hn::IfThenElse(hn::Gt(position, low), position, low), high);
    const auto pixel = hn::Floor(bounded);
    hn::StoreU(pixel, d, pixels + j);
    hn::StoreU(hn::Sub(bounded, pixel), d, positions + j);
  }
}

// For a linear or cubic filter that is not stretched, and repeats the edge. Unrolling the loops
// would only cost space.
template <class T, int kTaps>
[[gnu::flatten]] void ListFewTaps(const funcs::TapAxis& axis, int64_t first, TapTable<T> table) {
  using enum CoordinateArithmetic;
  auto* place = Place<kFloat64>;
  if (axis.coordinates.arithmetic == kFloat32) place = Place<kFloat32>;
  if (axis.coordinates.arithmetic == kFloat32Fused) place = Place<kFloat32Fused>;
  const int64_t last = axis.in - 1;
  const double cubic_a = axis.cubic_a;
  double shares[kPlacedAtOnce] = {};
  for (int64_t done = 0; done < table.outputs; done += kPlacedAtOnce) {
    const int64_t count = std::min(kPlacedAtOnce, table.outputs - done);
    double pixels[kPlacedAtOnce];
    place(axis.coordinates, first + done, count, shares);
    SplitPositions(axis.in, count, shares, pixels);
    T weights[kTaps][kPlacedAtOnce];
    for (int k = 0; k < kTaps; ++k) {
#pragma GCC unroll 1
      for (int64_t j = 0; j < count; ++j) {
        const double linear = k == 0 ? 1 - shares[j] : shares[j];
        weights[k][j] = static_cast<T>(
            kTaps == 2 ? linear
                       : funcs::FilterWeight(funcs::Filter::kCubic, k - 1 - shares[j], cubic_a));
      }
    }
    Tap<T>* tap = table.of(done);
#pragma GCC unroll 1
    for (int64_t j = 0; j < count; ++j) {
      const int64_t source = static_cast<int64_t>(pixels[j]) + 1 - kTaps / 2;
      for (int k = 0; k < kTaps; ++k) {
        *tap++ = {std::min(std::max<int64_t>(source + k, 0), last), weights[k][j]};
      }
    }
  }
}

template <class T>
void ListPlainTaps(const funcs::TapAxis& axis, int64_t first, TapTable<T> table) {
  (table.each == 2 ? ListFewTaps<T, 2> : ListFewTaps<T, 4>)(axis, first, table);
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

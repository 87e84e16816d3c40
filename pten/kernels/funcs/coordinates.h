#pragma once

#include <cmath>
#include <cstdint>

#include "pten/core/macros.h"
#include "pten/infermeta/fraction.h"
#include "pten/infermeta/resize_options.h"

namespace pten::funcs {

// What `count` times `sum += step` would give, rounding and all, in O(log count) steps. Between two
// powers of two, every addition but the first rounds the same way.
PT_HOST_DEVICE inline double RepeatedSum(double sum, double step, int64_t count) {
  if (step == 0) return sum;
  double limit = std::ldexp(1.0, std::ilogb(step));
  for (int settled = 0; count > 0; --count) {
    const double before = sum;
    sum += step;
    ++settled;
    while (sum >= limit) limit *= 2, settled = 0;
    if (settled < 2) continue;
    const double room = std::fmin((limit - sum) / (sum - before) - 1, double(count - 1));
    const int64_t skipped = room > 0 ? static_cast<int64_t>(room) : 0;
    sum += static_cast<double>(skipped) * (sum - before);
    count -= skipped;
  }
  return sum;
}

// Where each output index of one axis lies in the input, whose pixel centres are the integers:
//
//   (j + shift) * numerator / denominator - shift + offset
//
// A default one is the identity.
struct Coordinates {
  CoordinateArithmetic arithmetic = CoordinateArithmetic::kExact;
  bool half_pixel = false;  // Whether the shift is 0.5, or 0.
  double numerator = 1;
  double denominator = 1;
  double offset = 0;
  Fraction fraction = {1, 1};  // The same ratio, for kExact, which has no offset.

  PT_HOST_DEVICE double ratio() const { return numerator / denominator; }

  PT_HOST_DEVICE double operator()(int64_t j) const { return At(static_cast<double>(j)); }

  // For loops that count in float64: AVX2 cannot convert a vector of int64.
  PT_HOST_DEVICE double At(double j) const {
    using Arithmetic = CoordinateArithmetic;
    const double shift = half_pixel ? 0.5 : 0;
    const double shifted = j + shift;
    if (arithmetic == Arithmetic::kFloat32 || arithmetic == Arithmetic::kFloat32Fused) {
      // Float64 holds the product of two float32 exactly.
      double product = shifted * static_cast<float>(ratio());
      if (arithmetic == Arithmetic::kFloat32) product = static_cast<float>(product);
      return static_cast<float>(product - shift + offset);
    }
    double product = shifted * numerator / denominator;
    if (arithmetic == Arithmetic::kRunningSum) {
      // The sum's drift matters only where it could tip the choice of a pixel.
      const double drift = (shifted + 1) * product * 0x1p-50;
      if (std::fabs(2 * product - std::rint(2 * product)) <= drift) {
        product = RepeatedSum(shift * ratio(), ratio(), static_cast<int64_t>(j));
      }
    }
    return offset + product - shift;
  }
};

}  // namespace pten::funcs

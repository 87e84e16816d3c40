#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "pten/core/macros.h"
#include "pten/kernels/funcs/coordinates.h"

namespace pten::funcs {

// Which source index each output index of one axis copies. A default one is the identity.
class NearestAxis {
 public:
  NearestAxis() = default;
  NearestAxis(int64_t size, const Coordinates& coordinates, NearestRounding rounding)
      : last_(size - 1), coordinates_(coordinates), rounding_(rounding) {}

  // j / factor, in integers.
  static NearestAxis Repeating(int64_t size, int64_t factor) {
    return {
        size, {.denominator = double(factor), .fraction = {1, factor}}, NearestRounding::kFloor};
  }

  PT_HOST_DEVICE int64_t operator()(int64_t j) const {
    if (coordinates_.arithmetic == CoordinateArithmetic::kExact) return Exactly(j);
    const double c = IsToNearest() ? LessHalf(coordinates_(j)) : coordinates_(j);
    if (!(c > -1)) return 0;
    if (c >= static_cast<double>(last_)) return last_;
    const int64_t floor = c < 0 ? -1 : static_cast<int64_t>(c);
    if (rounding_ == NearestRounding::kFloor) return floor < 0 ? 0 : floor;
    const bool stays = rounding_ != NearestRounding::kRoundPreferCeil && double(floor) == c;
    return stays ? floor : floor + 1;
  }

  // Calls `visit` with the source of each output in [begin, end).
  template <class Visit>
  void ForEach(int64_t begin, int64_t end, Visit visit) const {
    constexpr auto kFloat32 = CoordinateArithmetic::kFloat32;
    if (rounding_ == NearestRounding::kFloor && coordinates_.arithmetic == kFloat32) {
      // The usual rule, in a copy whose options the compiler can see, so the loop tests none.
      NearestAxis known = *this;
      known.rounding_ = NearestRounding::kFloor;
      known.coordinates_.arithmetic = kFloat32;
      for (int64_t j = begin; j < end; ++j) visit(known(j));
    } else {
      for (int64_t j = begin; j < end; ++j) visit((*this)(j));
    }
  }

 private:
  PT_HOST_DEVICE bool IsToNearest() const {
    return rounding_ >= NearestRounding::kRoundPreferFloor;
  }

  // PyTorch adds the half in float32, which takes 0.49999997 to 1.
  PT_HOST_DEVICE double LessHalf(double c) const {
    const bool rounds = coordinates_.arithmetic == CoordinateArithmetic::kFloat32Fused;
    return rounds ? static_cast<float>(c + 0.5) - 1.0 : c - 0.5;
  }

  // The coordinate counts in units of 1 / (2 * denominator), so that a half is whole.
  PT_HOST_DEVICE int64_t Exactly(int64_t j) const {
    const __int128_t step = coordinates_.fraction.numerator;
    const __int128_t half = coordinates_.fraction.denominator;
    __int128_t c = 2 * step * j + (coordinates_.half_pixel ? step - half : 0);
    if (rounding_ == NearestRounding::kCeil) c += 2 * half - 1;
    if (IsToNearest()) c += rounding_ == NearestRounding::kRoundPreferCeil ? half : half - 1;
    if (c < 0) return 0;
    // A 128-bit division is several times slower.
    const __int128_t index =
        c <= INT64_MAX ? static_cast<int64_t>(c) / static_cast<int64_t>(half) / 2 : c / half / 2;
    return index < last_ ? static_cast<int64_t>(index) : last_;
  }

  int64_t last_ = INT64_MAX;
  Coordinates coordinates_;
  NearestRounding rounding_ = NearestRounding::kFloor;
};

// For D, H and W. A tensor with fewer spatial axes uses the last ones.
using NearestAxes = std::array<NearestAxis, 3>;

}  // namespace pten::funcs

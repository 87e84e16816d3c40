// The mean and variance of a set, and its standardisation, in one pass and without cancellation.
//
// E[x²] - E[x]² loses the variance when the mean is large, but not when x is measured from a pivot
// near the mean. The sums themselves show whether the pivot was near enough. If it was not, they
// give one that is, for a second pass; a small sample makes that rare.
#pragma once

#include <cmath>
#include <cstdint>

#include "pten/core/macros.h"

namespace pten::funcs {

// The sums of x - pivot and of its square. A GPU's shared memory allows no initialisers.
struct Deviations {
  double sum;
  double squares;

  PT_HOST_DEVICE Deviations& operator+=(const Deviations& other) {
    sum += other.sum;
    squares += other.squares;
    return *this;
  }
};

// y = (x - pivot) * scale + shift. Folding the pivot into the shift would bring the cancellation
// back.
template <class F>
struct Affine {
  F pivot;
  F scale;
  F shift;

  PT_HOST_DEVICE F operator()(F x) const { return std::fma(x - pivot, scale, shift); }

  // This, followed by y * weight + bias.
  PT_HOST_DEVICE Affine Then(F weight, F bias) const {
    return {pivot, scale * weight, shift * weight + bias};
  }
};

// `F` is the type in which deviations are taken. The mean is kept as pivot + offset, which is more
// precise than one double.
template <class F>
class Moments {
 public:
  Moments() = default;
  PT_HOST_DEVICE explicit Moments(F pivot) : pivot_(pivot) {}

  PT_HOST_DEVICE F pivot() const { return pivot_; }

  // Takes the deviations of `count` elements from `pivot()`.
  PT_HOST_DEVICE void Set(const Deviations& deviations, int64_t count) {
    offset_ = deviations.sum / static_cast<double>(count);
    mean_square_ = deviations.squares / static_cast<double>(count);
  }

  // Moves the pivot to the mean if it is over √2 standard deviations away, where the rounding
  // errors of the sums would count over threefold. Then it returns true, and awaits another Set.
  PT_HOST_DEVICE bool Recentre() {
    if (1.5 * offset_ * offset_ <= mean_square_ && !Overflowed()) return false;
    const auto nearest = static_cast<F>(mean());
    if (!std::isfinite(nearest) || nearest == pivot_) return false;
    pivot_ = nearest;
    return true;
  }

  // Whether the squares overflowed float32, or may have underflowed enough to matter.
  PT_HOST_DEVICE bool NeedsDoubles(double epsilon) const {
    return sizeof(F) < sizeof(double) && (Overflowed() || mean_square_ + epsilon < 1e-30);
  }

  PT_HOST_DEVICE double mean() const { return pivot_ + offset_; }

  // Biased. NaN if even doubles overflowed.
  PT_HOST_DEVICE double variance() const {
    const double difference = Overflowed() ? NAN : mean_square_ - offset_ * offset_;
    return difference < 0 ? 0 : difference;
  }

  // (x - mean) / sqrt(variance + epsilon).
  PT_HOST_DEVICE Affine<F> Standardiser(double epsilon) const {
    const double scale = 1 / std::sqrt(variance() + epsilon);
    return {pivot_, static_cast<F>(scale), static_cast<F>(-offset_ * scale)};
  }

  // The same for elements of a type that may be narrower, with a pivot as near the mean as can be.
  template <class Narrow>
  PT_HOST_DEVICE Affine<Narrow> StandardiserIn(double epsilon) const {
    const double scale = Standardiser(epsilon).scale;
    const auto nearest = static_cast<Narrow>(mean());
    const double shift = (nearest - pivot_ - offset_) * scale;
    return {nearest, static_cast<Narrow>(scale), static_cast<Narrow>(shift)};
  }

 private:
  PT_HOST_DEVICE bool Overflowed() const { return std::isinf(mean_square_); }

  F pivot_ = 0;
  double offset_ = 0;
  double mean_square_ = 0;
};

}  // namespace pten::funcs

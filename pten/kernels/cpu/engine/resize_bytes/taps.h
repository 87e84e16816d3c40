// What the two passes of ResizeBytes share: tabled taps, and weights in the form that they
// multiply.
#pragma once

#include <algorithm>
#include <cstdint>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/kernels/funcs/byte_taps.h"
#include "pten/kernels/scratch.h"

namespace pten::cpu {

// The taps of the output pixels [begin, end) of an axis, counted from `begin`.
class ByteTapTable {
 public:
  struct Run {
    int64_t first;
    int64_t count;
  };

  ByteTapTable(const CPUContext& ctx, const funcs::ByteAxis& axis, int64_t begin, int64_t end)
      : stride_(axis.most_taps() + 1),
        runs_(ctx, end - begin),
        weights_(ctx, (end - begin) * stride_) {
    std::fill_n(weights_.data(), (end - begin) * stride_, 0.0F);
    for (int64_t i = 0; i < end - begin; ++i) {
      const funcs::ByteTaps taps(axis, begin + i);
      int64_t count = 1;  // Leaves out the zeros at the end, whose rows need no filtering.
      for (int64_t k = 0; k < taps.count(); ++k) {
        const float weight = weights_[i * stride_ + k] = taps[k];
        if (weight != 0) count = k + 1;
        lowest_ = std::min(lowest_, weight);
        highest_ = std::max(highest_, weight);
      }
      runs_[i] = {taps.first(), count};
      taps_ = std::max(taps_, count);
    }
  }

  const Run& operator[](int64_t i) const { return runs_[i]; }

  // The most that a pixel has.
  int64_t taps() const { return taps_; }

  // Padded with zeros, to at least `taps() + 1`.
  const float* weights(int64_t i) const { return &weights_[i * stride_]; }

  bool has_negative_weights() const { return lowest_ < 0; }
  bool has_wide_weights() const { return lowest_ < INT16_MIN || highest_ > INT16_MAX; }

 private:
  int64_t stride_;
  Scratch<Run> runs_;
  Scratch<float> weights_;
  int64_t taps_ = 1;
  float lowest_ = 0;
  float highest_ = 0;
};

// One instruction multiplies two int16 pixels by two int16 weights and adds the products. Pillow's
// weights are wider, so they take two: one for these low bits, and one for the rest.
inline constexpr int kLowWeightBits = 11;

struct WeightPair {
  int16_t first;
  int16_t second;

  // Part 0 is all of `weights[0]` and `weights[1]`, or their low bits if `wide`. Part 1 is the
  // rest.
  static WeightPair Of(const float* weights, bool wide, int64_t part) {
    const auto cut = [&](float weight) {
      const auto whole = static_cast<int32_t>(weight);
      if (part == 1) return static_cast<int16_t>(whole >> kLowWeightBits);
      return static_cast<int16_t>(wide ? whole & ((1 << kLowWeightBits) - 1) : whole);
    };
    return {cut(weights[0]), cut(weights[1])};
  }
};

}  // namespace pten::cpu

// The taps of a uint8 resize, tabled in host memory, and weights in the form that they multiply.
#pragma once

#include <algorithm>
#include <cstdint>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/kernels/funcs/byte_taps.h"
#include "pten/kernels/scratch.h"

namespace pten {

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

  int64_t size() const { return std::ssize(runs_); }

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

// The input rows that a table's output rows need, in order. Shrinking without antialiasing skips
// some, and a tap beyond an end repeats the row there.
class SourceRows {
 public:
  SourceRows(const CPUContext& ctx, const ByteTapTable& table, int64_t height)
      : rows_(ctx, table.size() * table.taps()), firsts_(ctx, table.size()) {
    int64_t next = table[0].first;
    for (int64_t y = 0; y < table.size(); ++y) {
      const auto [first, count] = table[y];
      next = std::max(next, first);
      firsts_[y] = size_ - (next - first);
      for (; next < first + count; ++next)
        rows_[size_++] = std::clamp<int64_t>(next, 0, height - 1);
    }
  }

  int64_t size() const { return size_; }

  // Past the end, the last again.
  int64_t operator[](int64_t i) const { return rows_[std::min(i, size_ - 1)]; }

  // Which of them is the first tap of output row `y`.
  int64_t first_of(int64_t y) const { return firsts_[y]; }

 private:
  Scratch<int64_t> rows_;
  Scratch<int64_t> firsts_;
  int64_t size_ = 0;
};

struct WeightPair {
  int16_t first;
  int16_t second;

  // Part 0 is all of `weights[0]` and `weights[1]`, or their low bits if `wide`. Part 1 is the
  // rest.
  static WeightPair Of(const float* weights, bool wide, int64_t part) {
    const auto cut = [&](float weight) {
      const auto whole = static_cast<int32_t>(weight);
      if (part == 1) return static_cast<int16_t>(whole >> funcs::kLowWeightBits);
      return static_cast<int16_t>(wide ? whole & ((1 << funcs::kLowWeightBits) - 1) : whole);
    };
    return {cut(weights[0]), cut(weights[1])};
  }
};

}  // namespace pten

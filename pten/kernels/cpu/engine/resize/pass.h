// The resize of one axis, as a list of taps for each output.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>

#include "pten/backends/cpu/simd_target.h"
#include "pten/kernels/funcs/taps.h"

namespace pten::cpu {

// Bounds the rounding error of a running sum.
inline constexpr int64_t kMaxTapsInARow = 128;

// `T` is the type in which pixels are blended, float or double.
template <class T>
struct Tap {
  int64_t source;
  T weight;
};

// `each` taps for each output in turn. As listed, an output's sources ascend.
template <class T>
struct TapTable {
  Tap<T>* taps = nullptr;
  int64_t each = 1;
  int64_t outputs = 0;

  Tap<T>* of(int64_t output) const { return taps + output * each; }
  Tap<T>* begin() const { return taps; }
  Tap<T>* end() const { return of(outputs); }
  TapTable Part(int64_t first, int64_t count) const { return {of(first), each, count}; }
};

struct Pass {
  int axis;
  const funcs::TapAxis* filter;
  int64_t taps;  // For each output. At most kMaxTapsInARow, by the time that they are listed.
  double step;   // About how many inputs apart the outputs lie.

  // If there are `factors`, each window of the filter is cut into `pieces` outputs, and its weights
  // are multiplied by its factor.
  int64_t pieces = 1;
  const double* factors = nullptr;

  // Where the tensors begin, if they are parts of those that the filter describes.
  int64_t first_input = 0;
  int64_t first_output = 0;
};

using Passes = absl::InlinedVector<Pass, 3>;

// Fills `table`, which has `pass.taps` for each output.
template <class T>
void ListTaps(SimdTarget target, const Pass& pass, TapTable<T> table);

}  // namespace pten::cpu

#include "pten/kernels/cpu/engine/resize/pass.h"

#include <algorithm>

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/resize/pass-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {
namespace {

bool IsPlain(const funcs::TapAxis& axis) {
  return (axis.filter == funcs::Filter::kLinear || axis.filter == funcs::Filter::kCubic) &&
         axis.border == funcs::Border::kRepeat && axis.stretch == 1 &&
         axis.coordinates.arithmetic != CoordinateArithmetic::kRunningSum;
}

template <class T>
[[gnu::flatten]] void ListAnyTaps(const Pass& pass, TapTable<T> table) {
  const funcs::TapAxis axis = *pass.filter;
  const int64_t most = axis.max_taps();
  for (int64_t i = 0; i < table.outputs; ++i) {
    const int64_t j = (pass.first_output + i) / pass.pieces;
    const funcs::Window window = axis.WindowOf(j, most);
    // A window that an edge has cut short may leave a piece empty.
    const int64_t begin = (pass.first_output + i) % pass.pieces * table.each;
    const int64_t first = window.first + std::min(begin, window.count - 1);
    const int64_t count = std::clamp<int64_t>(window.count - begin, 1, table.each);

    double weights[kMaxTapsInARow];
    double total = 0;
    for (int64_t k = 0; k < count; ++k) total += weights[k] = axis.Weight(window, first + k);
    double factor = pass.factors != nullptr ? pass.factors[j] : axis.Normalizer(total);
    if (begin >= window.count) factor = 0;

    // Spare taps share the last one. With a weight of 0, they would turn infinity into NaN.
    weights[count - 1] /= static_cast<double>(table.each - count + 1);
    for (int64_t k = 0; k < table.each; ++k) {
      const int64_t used = std::min(k, count - 1);
      table.of(i)[k] = {axis.SourceOf(first + used), static_cast<T>(weights[used] * factor)};
    }
  }
}

}  // namespace

template <class T>
void ListTaps(SimdTarget target, const Pass& pass, TapTable<T> table) {
  if (IsPlain(*pass.filter) && pass.factors == nullptr) {
    PT_FOR_TARGET(target, ListPlainTaps<T>)(*pass.filter, pass.first_output, table);
  } else {
    ListAnyTaps(pass, table);
  }
  if (const int64_t first = pass.first_input; first != 0) {
    for (Tap<T>& tap : table) tap.source -= first;
  }
}

template void ListTaps(SimdTarget, const Pass&, TapTable<float>);
template void ListTaps(SimdTarget, const Pass&, TapTable<double>);

}  // namespace pten::cpu

// What the loops that blend windows share. They use plain loads: hardware gathers are slower.
// The scalar target lacks the Highway operations that are called without `hn::`.
#if defined(PTEN_WINDOWS_LOAD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PTEN_WINDOWS_LOAD_INL_H
#undef PTEN_WINDOWS_LOAD_INL_H
#else
#define PTEN_WINDOWS_LOAD_INL_H
#endif

#include <hwy/cache_control.h>

#include <algorithm>
#include <type_traits>

#include "pten/core/float16.h"
#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/funcs/grid_sample.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// Runs of kRun elements, from every kStep'th of `offsets`.
template <size_t kRun, size_t kStep, class D, class Element>
HWY_INLINE hn::Vec<D> JoinRuns(D d, const Element* base, const int32_t* offsets) {
  if constexpr (hn::MaxLanes(d) == kRun) {
    return hn::LoadU(d, reinterpret_cast<const hn::TFromD<D>*>(base + *offsets));
  } else {
    const hn::Half<D> half;
    const int32_t* upper = offsets + hn::MaxLanes(half) / kRun * kStep;
    return Combine(d, JoinRuns<kRun, kStep>(half, base, upper),
                   JoinRuns<kRun, kStep>(half, base, offsets));
  }
}

// The same, with halves widened.
template <size_t kRun, size_t kStep = 1, class D, class Element>
HWY_INLINE hn::Vec<D> LoadRuns(D d, const Element* base, const int32_t* offsets) {
  if constexpr (!kIsHalf<Element>) {
    return JoinRuns<kRun, kStep>(d, base, offsets);
  } else {
    const auto bits = JoinRuns<kRun, kStep>(hn::Rebind<uint16_t, D>(), base, offsets);
    if constexpr (std::is_same_v<Element, float16>) {
      return hn::PromoteTo(d, hn::BitCast(hn::Rebind<hwy::float16_t, D>(), bits));
    } else {
      return hn::BitCast(d, hn::ShiftLeft<16>(hn::PromoteTo(hn::RebindToUnsigned<D>(), bits)));
    }
  }
}

// Where the pixels lie of a window whose corner is 0.
template <class Element, int kSide, int kRows>
struct WindowPixels {
  template <class T>
  HWY_INLINE WindowPixels(const funcs::GridAxis<T>* axes, const std::byte* image) {
    // A window is wider than a short axis. Its spare pixels, of weight 0, repeat the last.
    const auto offset = [axes](int axis, int64_t pixel) {
      return pixel == 0 ? 0 : std::min(pixel, axes[axis].size - 1) * axes[axis].stride;
    };
    for (int k = 0; k < kSide; ++k) columns[k] = offset(0, k);
    for (int row = 0; row < kRows; ++row) {
      rows[row] = As<Element>(image) + offset(1, row % kSide) + offset(2, row / kSide);
    }
  }

  HWY_INLINE void Prefetch(int64_t offset) const {
    for (const Element* row : rows) hwy::Prefetch(row + offset);
  }

  const Element* rows[kRows];
  int64_t columns[kSide];
};

// A finite value times 0 is 0, and any other gives NaN.
template <class D>
class FiniteCheck {
 public:
  HWY_INLINE FiniteCheck() : seen_(hn::Zero(D())) {}
  HWY_INLINE void Add(hn::Vec<D> values) { seen_ = hn::MulAdd(values, hn::Zero(D()), seen_); }
  HWY_INLINE bool AllFinite() const { return hn::AllTrue(D(), hn::Eq(seen_, seen_)); }

 private:
  hn::Vec<D> seen_;
};

// The last step of every loop, along W. A nearest pixel keeps its bits, so it needs no check.
template <class D, class V, size_t kSide>
HWY_INLINE V SumColumns(const V (&weights)[kSide], const V* columns, int step,
                        FiniteCheck<D>* check) {
  V sum = hn::Zero(D());
  if constexpr (kSide == 1) return hn::IfThenZeroElse(hn::Eq(*weights, sum), *columns);
  for (size_t k = 0; k < kSide; ++k, columns += step) sum = hn::MulAdd(weights[k], *columns, sum);
  check->Add(sum);
  return sum;
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

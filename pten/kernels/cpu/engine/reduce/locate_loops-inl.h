// RowFinder and ColumnRacer.
#include <algorithm>
#include <cmath>
#include <type_traits>

#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/cpu/engine/prefetch.h"
#include "pten/kernels/cpu/engine/reduce/locate_loops.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// The rows have at least a vector each. The last vector overlaps the one before it.
template <class D, class T = hn::TFromD<D>>
HWY_INLINE void FindWith(D d, TermRows rows, const T* targets, int64_t* positions) {
  constexpr auto kLanes = static_cast<int64_t>(hn::MaxLanes(D()));
  const int64_t last = rows.extent.cols - kLanes;
  for (int64_t i = 0; i < rows.extent.rows; ++i) {
    const T* const row = As<T>(rows.first + i * rows.stride);
    if (std::is_floating_point_v<T> && std::isnan(targets[i])) [[unlikely]] {
      int64_t at = 0;
      while (at + 1 < rows.extent.cols && !std::isnan(row[at])) ++at;
      positions[i] = at;
      continue;
    }
    const auto target = hn::Set(d, targets[i]);
    const auto matches = [&](int64_t from)
                             HWY_ATTR { return hn::Eq(hn::LoadU(d, row + from), target); };
    int64_t at = 0;
    // A second loop costs a second mispredicted exit, which only a long row repays.
    for (; last >= 16 * kLanes && at + 4 * kLanes <= last; at += 4 * kLanes) {
      // Memory would else be idle, so it is asked for the next rows.
      Prefetch(row + at, rows.extent.rows * rows.stride, 4 * kLanes);
      const auto found = hn::Or(hn::Or(matches(at), matches(at + kLanes)),
                                hn::Or(matches(at + 2 * kLanes), matches(at + 3 * kLanes)));
      if (!hn::AllFalse(d, found)) break;
    }
    while (at < last && hn::AllFalse(d, matches(at))) at += kLanes;
    at = std::min(at, last);
    positions[i] = at + std::max<int64_t>(hn::FindFirstTrue(d, matches(at)), 0);
  }
}

template <class T>
void FindInRows(TermRows rows, const std::byte* targets, int64_t* positions) {
  const hn::ScalableTag<T> d;
  if (kHasVectors && rows.extent.cols >= static_cast<int64_t>(hn::Lanes(d))) {
    return FindWith(d, rows, As<T>(targets), positions);
  }
  FindWith(hn::CappedTag<T, 1>(), rows, As<T>(targets), positions);
}

// kCount vectors of columns from `col` on. Doing a column twice changes nothing.
template <int64_t kCount, class D, class T = hn::TFromD<D>>
HWY_INLINE void RaceStrip(D d, TermRows rows, int64_t col, int64_t first_step, uint64_t flip,
                          Leaders leaders) {
  constexpr auto kLanes = static_cast<int64_t>(hn::MaxLanes(D()));
  const hn::RebindToSigned<D> words;
  using Step = hn::TFromD<decltype(words)>;
  const auto flip_bits = hn::BitCast(d, hn::Set(words, static_cast<Step>(flip)));
  T* const kept_terms = As<T>(leaders.terms) + col;
  Step* const kept_steps = As<Step>(leaders.steps) + col;

  hn::Vec<D> best[kCount];
  hn::Vec<decltype(words)> steps[kCount];
  const bool starts = first_step == 0;
#pragma GCC unroll 4
  for (int64_t k = 0; k < kCount; ++k) {
    best[k] = starts ? hn::Xor(hn::LoadU(d, As<T>(rows.first) + col + k * kLanes), flip_bits)
                     : hn::LoadU(d, kept_terms + k * kLanes);
    steps[k] = starts ? hn::Zero(words) : hn::LoadU(words, kept_steps + k * kLanes);
  }
  for (int64_t row = starts ? 1 : 0; row < rows.extent.rows; ++row) {
    const T* const terms = As<T>(rows.first + row * rows.stride) + col;
    const auto step = hn::Set(words, static_cast<Step>(first_step + row));
#pragma GCC unroll 4
    for (int64_t k = 0; k < kCount; ++k) {
      const auto term = hn::Xor(hn::LoadU(d, terms + k * kLanes), flip_bits);
      auto wins = hn::Lt(term, best[k]);
      if constexpr (std::is_floating_point_v<T>) {  // A NaN beats a number, and nothing beats it.
        wins = hn::AndNot(hn::Ge(term, best[k]), hn::Eq(best[k], best[k]));
      }
      best[k] = hn::IfThenElse(wins, term, best[k]);
      steps[k] = hn::IfThenElse(hn::RebindMask(words, wins), step, steps[k]);
    }
  }
#pragma GCC unroll 4
  for (int64_t k = 0; k < kCount; ++k) {
    hn::StoreU(best[k], d, kept_terms + k * kLanes);
    hn::StoreU(steps[k], words, kept_steps + k * kLanes);
  }
}

template <class T>
void RaceColumns(TermRows rows, int64_t first_step, uint64_t flip, Leaders leaders) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  const int64_t cols = rows.extent.cols;
  int64_t col = 0;
  if (kHasVectors && cols >= lanes) {
    for (; col + 4 * lanes <= cols; col += 4 * lanes) {
      RaceStrip<4>(d, rows, col, first_step, flip, leaders);
    }
    for (; col < cols; col += lanes) {
      RaceStrip<1>(d, rows, std::min(col, cols - lanes), first_step, flip, leaders);
    }
  }
  for (; col < cols; ++col)
    RaceStrip<1>(hn::CappedTag<T, 1>(), rows, col, first_step, flip, leaders);
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

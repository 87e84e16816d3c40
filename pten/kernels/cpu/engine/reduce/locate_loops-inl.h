// RowSearcher and ColumnRacer.
#include <algorithm>
#include <cmath>
#include <type_traits>

#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/cpu/engine/prefetch.h"
#include "pten/kernels/cpu/engine/reduce/locate_loops.h"
#include "pten/kernels/cpu/engine/reduce/totals-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

template <class T>
int64_t SearchOneByOne(const T* row, int64_t length, uint64_t flip) {
  int64_t position = 0;
  T best = funcs::Flipped<funcs::Least>(row[0], flip);
  for (int64_t i = 0; i < length; ++i) {
    const T term = funcs::Flipped<funcs::Least>(row[i], flip);
    if (term >= best) continue;
    if (std::isnan(term)) return i;
    best = term;
    position = i;
  }
  return position;
}

// In every lane.
template <class D, class T = hn::TFromD<D>>
HWY_INLINE hn::Vec<D> LeastLane(D d, hn::Vec<D> lanes) {
  if constexpr (sizeof(T) >= 4) {
    return hn::MinOfLanes(d, lanes);
  } else {
    T least = 0;
    Totals<funcs::Least, T, sizeof(lanes)>::Load(&lanes).StoreTotal(
        reinterpret_cast<std::byte*>(&least));
    return hn::Set(d, least);
  }
}

// Each lane keeps its least term, and the chunk of four vectors in which that came. Only the chunk
// that wins is read again, so no branch depends on where the extreme is. The row has at least a
// vector, and those that would pass its end are moved back.
template <class D, class T = hn::TFromD<D>>
HWY_INLINE int64_t SearchByChunks(D d, const T* row, int64_t length, uint64_t flip) {
  constexpr auto kLanes = static_cast<int64_t>(hn::MaxLanes(D()));
  constexpr int64_t kChunk = 4 * kLanes;
  const hn::RebindToSigned<D> words;
  using Step = hn::TFromD<decltype(words)>;
  const auto flip_bits = hn::BitCast(d, hn::Set(words, static_cast<Step>(flip)));
  const auto terms = [&](int64_t at)
                         HWY_ATTR { return hn::Xor(hn::LoadU(d, row + at), flip_bits); };
  const auto terms_within = [&](int64_t at)
                                HWY_ATTR { return terms(std::min(at, length - kLanes)); };

  auto best = terms(0);
  auto best_chunks = hn::Zero(words);
  auto chunk = hn::Zero(words);
  auto sum = hn::Zero(d);  // The cheapest way to notice a NaN. Opposite infinities give one too.
  const auto take_chunk = [&](int64_t at, const auto& load) HWY_ATTR {
    const hn::Vec<D> v[] = {load(at), load(at + kLanes), load(at + 2 * kLanes),
                            load(at + 3 * kLanes)};
    if constexpr (std::is_floating_point_v<T>) sum += (v[0] + v[1]) + (v[2] + v[3]);
    const auto least = hn::Min(hn::Min(v[0], v[1]), hn::Min(v[2], v[3]));
    best_chunks = hn::IfThenElse(hn::RebindMask(words, hn::Lt(least, best)), chunk, best_chunks);
    best = hn::Min(best, least);
    chunk = hn::Add(chunk, hn::Set(words, 1));
  };
  int64_t at = 0;
  for (; at + kChunk < length; at += kChunk) {
    Prefetch(row + at, kSearchAhead, kChunk);
    take_chunk(at, terms);
  }
  take_chunk(at, terms_within);
  if constexpr (std::is_floating_point_v<T>) {
    if (!hn::AllTrue(d, hn::Eq(sum, sum))) [[unlikely]]
      return SearchOneByOne(row, length, flip);
  }

  const auto target = LeastLane(d, best);
  best_chunks = hn::IfThenElse(hn::RebindMask(words, hn::Eq(best, target)), best_chunks, chunk);
  const int64_t first = hn::GetLane(LeastLane(words, best_chunks)) * kChunk;
  auto found = hn::FirstN(d, 0);
  at = first;
#pragma GCC unroll 3
  for (int64_t k = 0; k < 3; ++k) {
    found = hn::Or(found, hn::Eq(terms_within(first + k * kLanes), target));
    at += kLanes * int64_t{hn::AllFalse(d, found)};
  }
  at = std::min(at, length - kLanes);
  return at + std::max<int64_t>(hn::FindFirstTrue(d, hn::Eq(terms(at), target)), 0);
}

template <class T>
void SearchEachRow(TermRows rows, uint64_t flip, int64_t* positions) {
  const int64_t length = rows.extent.cols;
  for (int64_t i = 0; i < rows.extent.rows; ++i) {
    const T* const row = As<T>(rows.first + i * rows.stride);
    if constexpr (kHasVectors) {
      if (length >= kVectorBytes / int64_t{sizeof(T)}) {
        positions[i] = SearchByChunks(hn::ScalableTag<T>(), row, length, flip);
        continue;
      }
    }
    positions[i] = SearchOneByOne(row, length, flip);
  }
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

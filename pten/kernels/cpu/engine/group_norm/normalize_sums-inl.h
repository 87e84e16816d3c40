// The inner loops of NormalizeLoops that sum deviations.
#include <algorithm>

#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/cpu/engine/float_pairs-inl.h"
#include "pten/kernels/cpu/engine/group_norm/normalize_loops.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// funcs::Deviations in each lane.
template <class D>
struct LaneDeviations {
  static HWY_INLINE LaneDeviations Zero() { return {hn::Zero(D()), hn::Zero(D())}; }

  HWY_INLINE void Add(hn::Vec<D> x, hn::Vec<D> pivot) {
    const auto deviation = hn::Sub(x, pivot);
    sum = hn::Add(sum, deviation);
    squares = hn::MulAdd(deviation, deviation, squares);
  }
  HWY_INLINE LaneDeviations Plus(const LaneDeviations& other) const {
    return {hn::Add(sum, other.sum), hn::Add(squares, other.squares)};
  }
  HWY_INLINE funcs::Deviations Total() const {
    return {hn::GetLane(hn::SumOfLanes(D(), sum)), hn::GetLane(hn::SumOfLanes(D(), squares))};
  }

  hn::Vec<D> sum;
  hn::Vec<D> squares;
};

template <class T, class F = ComputeType<T>>
funcs::Deviations SumRun(const std::byte* bytes, int64_t count, F pivot) {
  using Sums = LaneDeviations<hn::ScalableTag<F>>;
  const hn::ScalableTag<F> d;
  constexpr int64_t kLanes = hn::MaxLanes(d);
  constexpr int64_t kChains = 4;  // Enough to hide the latency of an addition.
  constexpr int64_t kStep = kChains * kLanes;
  const T* x = As<T>(bytes);
  const auto pivots = hn::Set(d, pivot);
  funcs::Deviations total = {};
  int64_t i = 0;
  while (i + kLanes <= count) {
    const int64_t end = std::min(count, i + kMaxChain * kStep);
    Sums chains[kChains] = {Sums::Zero(), Sums::Zero(), Sums::Zero(), Sums::Zero()};
    for (; i + kStep <= end; i += kStep) {
      for (int64_t k = 0; k < kChains; k += 2) {
        const auto [first, second] = LoadTwoInAnyOrder(d, x + i + k * kLanes);
        chains[k].Add(first, pivots);
        chains[k + 1].Add(second, pivots);
      }
    }
    for (; i + kLanes <= end; i += kLanes) chains[0].Add(LoadWidened(d, x + i), pivots);
    total += chains[0].Plus(chains[1]).Plus(chains[2].Plus(chains[3])).Total();
  }
  const hn::CappedTag<F, 1> one;
  auto tail = LaneDeviations<hn::CappedTag<F, 1>>::Zero();
  for (; i < count; ++i) tail.Add(LoadWidened(one, x + i), hn::Set(one, pivot));
  return total += tail.Total();
}

template <class T, class D, class F>
HWY_INLINE void SumBand(D d, Patch x, int64_t rows, int64_t col, const F* pivots, F* sums,
                        F* squares) {
  const auto pivot = hn::LoadU(d, pivots + col);
  auto band = LaneDeviations<D>::Zero();
  for (int64_t row = 0; row < rows; ++row) band.Add(LoadWidened(d, As<T>(x.at(row)) + col), pivot);
  band = band.Plus({hn::LoadU(d, sums + col), hn::LoadU(d, squares + col)});
  hn::StoreU(band.sum, d, sums + col);
  hn::StoreU(band.squares, d, squares + col);
}

template <class T, class F = ComputeType<T>>
void SumColumns(Patch x, Extent extent, const F* pivots, F* sums, F* squares) {
  const hn::ScalableTag<F> d;
  constexpr int64_t kLanes = hn::MaxLanes(d);
  constexpr int64_t kStepBytes = kBandRows * kLanes * sizeof(T);
  for (int64_t row = 0; row < extent.rows; row += kBandRows) {
    const Patch band = x.Sub(row, 0);
    const int64_t rows = std::min(kBandRows, extent.rows - row);
    int64_t col = 0;
    if (rows == kBandRows) {
      // The hardware does not follow a walk down the columns, so the next band is fetched in order.
      const std::byte* next = x.at(std::min(row + kBandRows, extent.rows - kBandRows));
      for (; col + kLanes <= extent.cols; col += kLanes, next += kStepBytes) {
        for (int64_t i = 0; i < kStepBytes; i += kCacheLine) __builtin_prefetch(next + i);
        SumBand<T>(d, band, kBandRows, col, pivots, sums, squares);
      }
    }
    for (; col + kLanes <= extent.cols; col += kLanes) {
      SumBand<T>(d, band, rows, col, pivots, sums, squares);
    }
    for (; col < extent.cols; ++col) {
      SumBand<T>(hn::CappedTag<F, 1>(), band, rows, col, pivots, sums, squares);
    }
  }
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

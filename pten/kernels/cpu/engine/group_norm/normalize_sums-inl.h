// The inner loops of NormalizeLoops that sum deviations.
#include <algorithm>
#include <utility>

#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/cpu/engine/float_pairs-inl.h"
#include "pten/kernels/cpu/engine/group_norm/normalize_loops.h"
#include "pten/kernels/cpu/engine/prefetch.h"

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

// The deviations of a run, two vectors at a time, so that another loop can set the pace. Without
// `kHasPivot` the pivot must be 0, and is not subtracted.
template <class T, bool kHasPivot = true, class F = ComputeType<T>>
class RunSums {
 public:
  HWY_INLINE RunSums(const T* x, F pivot) : x_(x), pivot_(hn::Set(D(), pivot)) {}

  HWY_INLINE void Step() {
    auto [first, second] = LoadTwoInAnyOrder(D(), x_);
    Prefetch<Cache::kL2>(x_, 4 << 10, 2 * kLanes);
    x_ += 2 * kLanes;
    if constexpr (kHasPivot) {
      first = hn::Sub(first, pivot_);
      second = hn::Sub(second, pivot_);
    }
    chain_.sum = hn::Add(chain_.sum, hn::Add(first, second));
    chain_.squares = hn::MulAdd(first, first, chain_.squares);
    more_squares_ = hn::MulAdd(second, second, more_squares_);
    if (++links_ == kMaxChain) [[unlikely]] {
      EndChain();
    }
  }

  // Takes the elements that are left before `end`.
  HWY_INLINE funcs::Deviations Finish(const T* end) {
    while (end - x_ >= 2 * kLanes) Step();
    if (end - x_ >= kLanes) chain_.Add(LoadWidened(D(), std::exchange(x_, x_ + kLanes)), pivot_);
    EndChain();
    const hn::CappedTag<F, 1> one;
    auto tail = LaneDeviations<hn::CappedTag<F, 1>>::Zero();
    for (; x_ < end; ++x_) tail.Add(LoadWidened(one, x_), hn::Set(one, hn::GetLane(pivot_)));
    return total_ += tail.Total();
  }

 private:
  using D = hn::ScalableTag<F>;
  static constexpr int64_t kLanes = hn::MaxLanes(D());

  HWY_INLINE void EndChain() {
    chain_.squares = hn::Add(chain_.squares, more_squares_);
    total_ += chain_.Total();
    chain_ = LaneDeviations<D>::Zero();
    more_squares_ = hn::Zero(D());
    links_ = 0;
  }

  const T* x_;
  int64_t links_ = 0;
  funcs::Deviations total_ = {};
  hn::Vec<D> pivot_;
  LaneDeviations<D> chain_ = LaneDeviations<D>::Zero();
  hn::Vec<D> more_squares_ = hn::Zero(D());
};

template <class T, class F = ComputeType<T>>
funcs::Deviations SumRun(const std::byte* x, int64_t count, F pivot) {
  return RunSums<T>(As<T>(x), pivot).Finish(As<T>(x) + count);
}

template <class T, class D, class F>
HWY_INLINE void SumStrip(D d, Patch x, int64_t rows, int64_t col, const F* pivots, F* sums,
                         F* squares) {
  const auto pivot = hn::LoadU(d, pivots + col);
  auto band = LaneDeviations<D>::Zero();
  for (int64_t row = 0; row < rows; ++row) band.Add(LoadWidened(d, As<T>(x.at(row)) + col), pivot);
  band = band.Plus({hn::LoadU(d, sums + col), hn::LoadU(d, squares + col)});
  hn::StoreU(band.sum, d, sums + col);
  hn::StoreU(band.squares, d, squares + col);
}

template <class T, class F>
HWY_INLINE void SumBand(Patch x, int64_t rows, int64_t cols, const F* pivots, F* sums, F* squares) {
  const hn::ScalableTag<F> d;
  constexpr int64_t kLanes = hn::MaxLanes(d);
  int64_t col = 0;
  for (; col + kLanes <= cols; col += kLanes) SumStrip<T>(d, x, rows, col, pivots, sums, squares);
  for (; col < cols; ++col) SumStrip<T>(hn::CappedTag<F, 1>(), x, rows, col, pivots, sums, squares);
}

// The rows of a band are spread evenly, so that each is a stream which the next band continues.
template <class T, class F = ComputeType<T>>
void SumColumns(Patch x, Extent extent, const F* pivots, F* sums, F* squares) {
  const int64_t bands = extent.rows / kBandRows;
  for (int64_t band = 0; band < bands; ++band) {
    SumBand<T>({x.at(band), bands * x.row_stride}, kBandRows, extent.cols, pivots, sums, squares);
  }
  if (const int64_t rest = extent.rows % kBandRows; rest > 0) {
    SumBand<T>(x.Sub(extent.rows - rest, 0), rest, extent.cols, pivots, sums, squares);
  }
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

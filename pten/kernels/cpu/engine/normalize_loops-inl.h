// The inner loops of NormalizeLoops, for elements of type T.
#include <algorithm>

#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/cpu/engine/float_lanes-inl.h"
#include "pten/kernels/cpu/engine/normalize_loops.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

template <class T>
struct Normalize {
  using F = ComputeType<T>;
  using Wide = hn::ScalableTag<F>;
  using Single = hn::CappedTag<F, 1>;  // For tails, with the arithmetic of a vector.

  static constexpr auto kLanes = static_cast<int64_t>(hn::MaxLanes(Wide()));

  template <class D>
  struct Sums {
    HWY_INLINE void Add(const T* x, hn::Vec<D> pivot) {
      const auto deviation = hn::Sub(LoadWidened(D(), x), pivot);
      sum = hn::Add(sum, deviation);
      squares = hn::MulAdd(deviation, deviation, squares);
    }
    HWY_INLINE Sums Plus(const Sums& other) const {
      return {hn::Add(sum, other.sum), hn::Add(squares, other.squares)};
    }
    HWY_INLINE funcs::Deviations Total() const {
      return {hn::GetLane(hn::SumOfLanes(D(), sum)), hn::GetLane(hn::SumOfLanes(D(), squares))};
    }

    hn::Vec<D> sum;
    hn::Vec<D> squares;
  };

  template <class D>
  static HWY_INLINE Sums<D> NoSums(D d) {
    return {hn::Zero(d), hn::Zero(d)};
  }

  template <class D>
  struct Map {
    HWY_INLINE hn::Vec<D> operator()(const T* x) const {
      return hn::MulAdd(hn::Sub(LoadWidened(D(), x), pivot), scale, shift);
    }

    hn::Vec<D> pivot;
    hn::Vec<D> scale;
    hn::Vec<D> shift;
  };

  template <class D>
  static HWY_INLINE Map<D> Broadcast(D d, const funcs::Affine<F>& map) {
    return {hn::Set(d, map.pivot), hn::Set(d, map.scale), hn::Set(d, map.shift)};
  }

  static funcs::Deviations SumRun(const std::byte* bytes, int64_t count, F pivot) {
    constexpr int64_t kChains = 4;  // Enough to hide the latency of an addition.
    constexpr int64_t kStep = kChains * kLanes;
    const Wide d;
    const T* x = As<T>(bytes);
    const auto pivots = hn::Set(d, pivot);
    funcs::Deviations total;
    int64_t i = 0;
    while (i + kLanes <= count) {
      const int64_t end = std::min(count, i + kMaxChain * kStep);
      Sums<Wide> chains[kChains] = {NoSums(d), NoSums(d), NoSums(d), NoSums(d)};
      for (; i + kStep <= end; i += kStep) {
        for (int64_t k = 0; k < kChains; ++k) chains[k].Add(x + i + k * kLanes, pivots);
      }
      for (; i + kLanes <= end; i += kLanes) chains[0].Add(x + i, pivots);
      total += chains[0].Plus(chains[1]).Plus(chains[2].Plus(chains[3])).Total();
    }
    Sums<Single> tail = NoSums(Single());
    for (; i < count; ++i) tail.Add(x + i, hn::Set(Single(), pivot));
    return total += tail.Total();
  }

  template <class D>
  static HWY_INLINE void SumBand(D d, Patch x, int64_t rows, int64_t col, const F* pivots, F* sums,
                                 F* squares) {
    const auto pivot = hn::LoadU(d, pivots + col);
    Sums<D> band = NoSums(d);
    for (int64_t row = 0; row < rows; ++row) band.Add(As<T>(x.at(row)) + col, pivot);
    band = band.Plus({hn::LoadU(d, sums + col), hn::LoadU(d, squares + col)});
    hn::StoreU(band.sum, d, sums + col);
    hn::StoreU(band.squares, d, squares + col);
  }

  static void SumColumns(Patch x, Extent extent, const F* pivots, F* sums, F* squares) {
    for (int64_t row = 0; row < extent.rows; row += kBandRows) {
      const Patch band = x.Sub(row, 0);
      const int64_t rows = std::min(kBandRows, extent.rows - row);
      int64_t col = 0;
      // With the count a constant, the rows are unrolled.
      for (; rows == kBandRows && col + kLanes <= extent.cols; col += kLanes) {
        SumBand(Wide(), band, kBandRows, col, pivots, sums, squares);
      }
      for (; col + kLanes <= extent.cols; col += kLanes) {
        SumBand(Wide(), band, rows, col, pivots, sums, squares);
      }
      for (; col < extent.cols; ++col) SumBand(Single(), band, rows, col, pivots, sums, squares);
    }
  }

  static HWY_INLINE void MapRun(const T* x, T* y, int64_t count, const funcs::Affine<F>& affine) {
    if (count < kLanes) {
      const Map<Single> map = Broadcast(Single(), affine);
      for (int64_t i = 0; i < count; ++i) StoreNarrowed(map(x + i), Single(), y + i);
      return;
    }
    const Wide d;
    const Map<Wide> map = Broadcast(d, affine);
    // The last vector overlaps the one before, so it is read before that one is written.
    const int64_t last = count - kLanes;
    const auto tail = map(x + last);
#pragma GCC unroll 4
    for (int64_t i = 0; i < last; i += kLanes) StoreNarrowed(map(x + i), d, y + i);
    StoreNarrowed(tail, d, y + last);
  }

  // Channels of one element each. Returns how many it did.
  static HWY_INLINE int64_t MapPoints(const T* x, T* y, int64_t count,
                                      const funcs::Affine<F>& affine,
                                      ChannelParameters<F> parameters) {
    const Wide d;
    const Map<Wide> map = Broadcast(d, affine);
    int64_t i = 0;
    for (; i + kLanes <= count; i += kLanes) {
      const auto [weights, biases] = parameters;
      const auto weight = weights != nullptr ? hn::LoadU(d, weights + i) : hn::Set(d, 1);
      const auto bias = biases != nullptr ? hn::LoadU(d, biases + i) : hn::Zero(d);
      const Map<Wide> whole = {map.pivot, hn::Mul(map.scale, weight),
                               hn::Add(hn::Mul(map.shift, weight), bias)};
      StoreNarrowed(whole(x + i), d, y + i);
    }
    return i;
  }

  static void MapRows(const std::byte* x, std::byte* y, Extent extent, funcs::Affine<F> map,
                      ChannelParameters<F> parameters) {
    const auto [rows, cols] = extent;
    int64_t row = cols == 1 ? MapPoints(As<T>(x), As<T>(y), rows, map, parameters) : 0;
    for (; row < rows; ++row) {
      MapRun(As<T>(x) + row * cols, As<T>(y) + row * cols, cols, parameters.After(map, row));
    }
  }

  template <class D>
  static HWY_INLINE void MapBand(D d, const T* x, T* y, Extent band, int64_t col,
                                 ColumnMaps<F> maps) {
    const Map<D> map = {hn::LoadU(d, maps.pivot + col), hn::LoadU(d, maps.scale + col),
                        hn::LoadU(d, maps.shift + col)};
    for (int64_t row = 0, i = col; row < band.rows; ++row, i += band.cols) {
      StoreNarrowed(map(x + i), d, y + i);
    }
  }

  static void MapColumns(const std::byte* from, std::byte* to, Extent extent, ColumnMaps<F> maps) {
    const auto [rows, cols] = extent;
    for (int64_t row = 0; row < rows; ++row) {
      const T* x = As<T>(from) + row * cols;
      T* y = As<T>(to) + row * cols;
      int64_t col = 0;
#pragma GCC unroll 2
      for (; col + kLanes <= cols; col += kLanes) MapBand(Wide(), x, y, {1, cols}, col, maps);
      for (; col < cols; ++col) MapBand(Single(), x, y, {1, cols}, col, maps);
    }
  }
};

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

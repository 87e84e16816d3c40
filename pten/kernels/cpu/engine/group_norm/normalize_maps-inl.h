// The inner loops of NormalizeLoops that apply affine maps.
#include <bit>
#include <cmath>

#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/cpu/engine/float_pairs-inl.h"
#include "pten/kernels/cpu/engine/group_norm/normalize_loops.h"
#include "pten/kernels/cpu/engine/prefetch.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// funcs::Affine in each lane. Tails use vectors of one lane, which round as the wide ones do.
template <class D, class F = hn::TFromD<D>>
struct LaneAffine {
  HWY_INLINE LaneAffine(D d, const funcs::Affine<F>& map)
      : pivot(hn::Set(d, map.pivot)), scale(hn::Set(d, map.scale)), shift(hn::Set(d, map.shift)) {}
  HWY_INLINE LaneAffine(D d, ColumnMaps<F> maps, int64_t col)
      : pivot(hn::LoadU(d, maps.pivot + col)),
        scale(hn::LoadU(d, maps.scale + col)),
        shift(hn::LoadU(d, maps.shift + col)) {}

  HWY_INLINE hn::Vec<D> operator()(hn::Vec<D> x) const {
    return hn::MulAdd(hn::Sub(x, pivot), scale, shift);
  }

  template <class T>
  HWY_INLINE void Map(const T* x, T* y) const {
    StoreNarrowed((*this)(LoadWidened(D(), x)), D(), y);
  }
  template <class T>
  HWY_INLINE void Stream([[maybe_unused]] const T* x, [[maybe_unused]] T* y) const {
    if constexpr (!kIsHalf<T>) hn::Stream((*this)(hn::LoadU(D(), x)), D(), y);
  }

  hn::Vec<D> pivot;
  hn::Vec<D> scale;
  hn::Vec<D> shift;
};

// Streaming stores must fill whole lines, which one vector of halves does not. They gain nothing in
// place.
template <class T>
HWY_INLINE bool Streams(const std::byte* x, Patch y, int64_t cols) {
  const int64_t edges = std::bit_cast<int64_t>(y.data) | y.row_stride | (cols * int64_t{sizeof(T)});
  return kHasVectors && !kIsHalf<T> && x != y.data && edges % kCacheLine == 0;
}

template <class T, class F>
HWY_INLINE void MapRun(const T* x, T* y, int64_t count, const funcs::Affine<F>& affine) {
  const hn::ScalableTag<F> d;
  constexpr int64_t kLanes = hn::MaxLanes(d);
  if (count < kLanes) {
    const LaneAffine map(hn::CappedTag<F, 1>(), affine);
    for (int64_t i = 0; i < count; ++i) map.Map(x + i, y + i);
    return;
  }
  const LaneAffine map(d, affine);
  // The last vector overlaps the one before, so it is read before that one is written.
  const int64_t last = count - kLanes;
  const auto tail = map(LoadWidened(d, x + last));
  int64_t i = 0;
  if (!kWidensInPlace<T> || !std::isnan(affine.scale + affine.shift)) {
#pragma GCC unroll 2
    for (; i + 2 * kLanes <= count; i += 2 * kLanes) {
      const auto [first, second] = LoadTwoInAnyOrder(d, x + i);
      StoreTwoAsLoaded({map(first), map(second)}, d, y + i);
    }
    if (i == count) return;
  }
  for (; i < last; i += kLanes) map.Map(x + i, y + i);
  StoreNarrowed(tail, d, y + last);
}

// Channels of one element each. Returns how many it did.
template <class T, class F>
HWY_INLINE int64_t MapPoints(const T* x, T* y, int64_t count, const funcs::Affine<F>& affine,
                             ChannelParameters<F> parameters) {
  const hn::ScalableTag<F> d;
  constexpr int64_t kLanes = hn::MaxLanes(d);
  const auto [weights, biases] = parameters;
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    const auto weight = weights != nullptr ? hn::LoadU(d, weights + i) : hn::Set(d, 1);
    const auto bias = biases != nullptr ? hn::LoadU(d, biases + i) : hn::Zero(d);
    LaneAffine map(d, affine);
    map.scale = hn::Mul(map.scale, weight);
    map.shift = hn::Add(hn::Mul(map.shift, weight), bias);
    map.Map(x + i, y + i);
  }
  return i;
}

template <class T, class F = ComputeType<T>>
void MapRows(Patch from, Patch to, Extent extent, funcs::Affine<F> affine,
             ChannelParameters<F> parameters, bool may_stream) {
  const hn::ScalableTag<F> d;
  constexpr int64_t kLanes = hn::MaxLanes(d);
  const auto [rows, cols] = extent;
  const bool streams = may_stream && Streams<T>(from.data, to, cols);
  const bool are_points = from.row_stride == sizeof(T) && to.row_stride == sizeof(T);
  int64_t row =
      are_points ? MapPoints(As<T>(from.data), As<T>(to.data), rows, affine, parameters) : 0;
  for (; row < rows; ++row) {
    const T* x = As<T>(from.at(row));
    T* y = As<T>(to.at(row));
    if (streams) {
      const LaneAffine map(d, parameters.After(affine, row));
#pragma GCC unroll 4
      for (int64_t col = 0; col < cols; col += kLanes) map.Stream(x + col, y + col);
    } else {
      MapRun(x, y, cols, parameters.After(affine, row));
    }
  }
}

template <int64_t kRows, class T, class F>
HWY_INLINE void MapBand(const T* x, T* y, int64_t cols, ColumnMaps<F> maps) {
  const hn::ScalableTag<F> d;
  constexpr int64_t kLanes = hn::MaxLanes(d);
  int64_t col = 0;
  for (; col + kLanes <= cols; col += kLanes) {
    const LaneAffine map(d, maps, col);
    for (int64_t row = 0; row < kRows; ++row) map.Map(x + row * cols + col, y + row * cols + col);
  }
  for (; col < cols; ++col) {
    const LaneAffine map(hn::CappedTag<F, 1>(), maps, col);
    for (int64_t row = 0; row < kRows; ++row) map.Map(x + row * cols + col, y + row * cols + col);
  }
}

template <class T, class F = ComputeType<T>>
void MapColumns(const std::byte* from, std::byte* to, Extent extent, ColumnMaps<F> maps,
                bool may_stream) {
  const hn::ScalableTag<F> d;
  constexpr int64_t kLanes = hn::MaxLanes(d);
  const int64_t cols = extent.cols;
  const T* x = As<T>(from);
  const T* const end = x + extent.rows * cols;
  T* y = As<T>(to);
  if (may_stream && Streams<T>(from, {to}, cols)) {
    for (; x < end; x += cols, y += cols) {
#pragma GCC unroll 2
      for (int64_t col = 0; col < cols; col += kLanes) {
        Prefetch(x + col, 4 << 10);
        LaneAffine(d, maps, col).Stream(x + col, y + col);
      }
    }
  }
  // The maps of a long row do not stay in the L1 cache, so rows share their loads.
  constexpr int64_t kRows = 4;
  for (; cols >= 512 && end - x >= kRows * cols; x += kRows * cols, y += kRows * cols) {
    MapBand<kRows>(x, y, cols, maps);
  }
  for (; x < end; x += cols, y += cols) MapBand<1>(x, y, cols, maps);
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

// Picking the loops. All do the same operations on a result, so strides change no bits.
#include <algorithm>
#include <span>

#include "pten/kernels/cpu/engine/grid_sample/windows_channels-inl.h"
#include "pten/kernels/cpu/engine/grid_sample/windows_place-inl.h"
#include "pten/kernels/cpu/engine/grid_sample/windows_points-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

template <class Element, int kSide, int kRank, class T>
WindowLoops<T> PickReading(const funcs::GridAxis<T>& width, int64_t packed_channels) {
  constexpr auto kPlace = PlaceWindows<T, kSide, kRank>;
  constexpr int kRows = RowCount(kSide, kRank);
  if (kSide == 1 || (width.stride == packed_channels && width.size >= kSide)) {
    if (packed_channels == 1) return {kPlace, BlendPoints<Element, kSide, kRows, 1, true>};
    if (packed_channels == 2) return {kPlace, BlendPoints<Element, kSide, kRows, 2, true>};
    if (packed_channels == 3) return {kPlace, BlendPoints<Element, kSide, kRows, 3, true>};
  }
  constexpr size_t kLanes = hn::MaxLanes(PointLanes<T>());
  constexpr size_t kFew = std::min<size_t>(kLanes, 4);
  const auto channels = static_cast<size_t>(packed_channels);
  if (channels >= kLanes) return {kPlace, BlendChannels<Element, kSide, kRows, kLanes>, true};
  if (channels >= kFew) return {kPlace, BlendChannels<Element, kSide, kRows, kFew>, true};
  if (channels >= 2) return {kPlace, BlendChannels<Element, kSide, kRows, 2>, true};
  return {kPlace, BlendPoints<Element, kSide, kRows, 1, kSide == 1>};
}

template <class Element, class T = ComputeType<Element>>
WindowLoops<T> PickLoops([[maybe_unused]] std::span<const funcs::GridAxis<T>> axes,
                         [[maybe_unused]] int64_t packed_channels) {
  if constexpr (kHasVectors) {
    const bool is_volume = axes.size() == 3;
    auto* pick = is_volume ? &PickReading<Element, 2, 3, T> : &PickReading<Element, 2, 2, T>;
    if (axes[0].mode == GridMode::kBicubic) pick = &PickReading<Element, 4, 2, T>;
    if (axes[0].mode == GridMode::kNearest)
      pick = is_volume ? &PickReading<Element, 1, 3, T> : &PickReading<Element, 1, 2, T>;
    return pick(axes[0], packed_channels);
  }
  return {};
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

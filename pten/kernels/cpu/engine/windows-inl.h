// Blending windows. Every loop does the same operations on a result, so strides change no bits.
// Combine and Concat are found through their arguments, because the scalar target has none.
#include <algorithm>
#include <span>
#include <type_traits>

#include "pten/kernels/cpu/engine/windows_place-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

template <class Element>
using LaneOf = std::conditional_t<kIsHalf<Element>, uint16_t, Element>;

// A vector of runs of kRun elements, each from its own offset. Hardware gathers are slower.
template <size_t kRun, class D, class Element>
HWY_INLINE hn::Vec<D> LoadRuns(D d, const Element* base, const int32_t* offsets) {
  if constexpr (hn::MaxLanes(d) == kRun) {
    return hn::LoadU(d, reinterpret_cast<const hn::TFromD<D>*>(base + *offsets));
  } else {
    const hn::Half<D> half;
    return Combine(d, LoadRuns<kRun>(half, base, offsets + hn::MaxLanes(half) / kRun),
                   LoadRuns<kRun>(half, base, offsets));
  }
}

// The same, in the type of the arithmetic.
template <size_t kRun, class D, class Element>
HWY_INLINE hn::Vec<D> GatherWidened(D d, const Element* base, const int32_t* offsets) {
  if constexpr (!kHasVectors) {
    return hn::Set(d, static_cast<hn::TFromD<D>>(base[*offsets]));
  } else {
    const auto lanes = LoadRuns<kRun>(hn::Rebind<LaneOf<Element>, D>(), base, offsets);
    if constexpr (std::is_same_v<Element, float16>) {
      return hn::PromoteTo(d, hn::BitCast(hn::Rebind<hwy::float16_t, D>(), lanes));
    } else if constexpr (std::is_same_v<Element, bfloat16>) {
      return hn::BitCast(d, hn::ShiftLeft<16>(hn::PromoteTo(hn::RebindToUnsigned<D>(), lanes)));
    } else {
      return lanes;
    }
  }
}

// How a row of a window is read.
enum class Reading : uint8_t {
  kChannels,  // A vector holds adjacent channels of one pixel.
  kRows,      // It holds a pixel of each of several windows, whose rows are packed.
  kElements,  // The same with any strides.
};

template <class Element, class D, int kSide, int kRank, Reading kReading>
class Blender {
 public:
  using T = ComputeType<Element>;
  using V = hn::Vec<D>;
  static constexpr auto kLanes = static_cast<int64_t>(hn::MaxLanes(D()));

  // A window is wider than a short axis. Its spare pixels, of weight 0, repeat the last.
  explicit HWY_INLINE Blender(const BlendJob<Element>& job) : windows_(job.windows) {
    for (int axis = 0; axis < kRank; ++axis) {
      for (int64_t k = 0; k < kSide; ++k) {
        steps_[axis][k] = k == 0 ? 0 : std::min(k, job.axes[axis].size - 1) * job.axes[axis].stride;
      }
    }
  }

  HWY_INLINE void MoveTo(int64_t point) {
    corners_ = windows_->corners + point;
    for (int k = 0; k < kRank * kSide; ++k) {
      const T* weight = windows_->weights[k] + point;
      weights_[k] = kReading == Reading::kChannels ? hn::Set(D(), *weight) : hn::LoadU(D(), weight);
    }
  }

  template <int kAxis = kRank - 1>
  HWY_INLINE V Blend(const Element* base) const {
    V values[kSide];
    if constexpr (kAxis == 0) {
      ReadRow(base, values);
    } else {
#pragma GCC unroll 4
      for (int k = 0; k < kSide; ++k) values[k] = Blend<kAxis - 1>(base + steps_[kAxis][k]);
    }
    const V* weights = weights_ + kAxis * kSide;
    if constexpr (kSide == 1) return hn::IfThenZeroElse(hn::Eq(*weights, hn::Zero(D())), *values);
    V sum = hn::Zero(D());
    for (int k = 0; k < kSide; ++k) sum = hn::MulAdd(weights[k], values[k], sum);
    return sum;
  }

 private:
  HWY_INLINE void ReadRow(const Element* base, V (&pixels)[kSide]) const {
    if constexpr (kReading == Reading::kRows) {
      for (int k = 0; k < kSide; ++k) {
        pixels[k] = GatherWidened<kSide>(D(), base, corners_ + k * kLanes / kSide);
      }
      // Dealing the lanes to two hands, log2(side) times, gives each pixel of a row its own vector.
      for (int round = 1; round < kSide; round *= 2) {
        V dealt[kSide];
        for (int k = 0; k < kSide / 2; ++k) {
          dealt[k] = ConcatEven(D(), pixels[2 * k + 1], pixels[2 * k]);
          dealt[k + kSide / 2] = ConcatOdd(D(), pixels[2 * k + 1], pixels[2 * k]);
        }
        for (int k = 0; k < kSide; ++k) pixels[k] = dealt[k];
      }
    } else {
      constexpr size_t kRun = kReading == Reading::kChannels ? kLanes : 1;
      for (int k = 0; k < kSide; ++k)
        pixels[k] = GatherWidened<kRun>(D(), base + steps_[0][k], corners_);
    }
  }

  const Windows<T>* windows_;
  const int32_t* corners_ = nullptr;
  int64_t steps_[kRank][kSide];
  V weights_[kRank * kSide];
};

// A finite value minus itself is 0, and any other gives NaN, whose bits survive an Or.
template <class D>
class FiniteCheck {
 public:
  HWY_INLINE FiniteCheck() : seen_(hn::Zero(D())) {}
  HWY_INLINE void Add(hn::Vec<D> values) { seen_ = hn::Or(seen_, hn::Sub(values, values)); }
  HWY_INLINE bool AllFinite() const { return hn::AllTrue(D(), hn::Eq(seen_, seen_)); }

 private:
  hn::Vec<D> seen_;
};

// In both loops the last vector overlaps the one before, so there is no tail.
template <class Element, int kSide, int kRank, Reading kReading>
bool BlendPlanes(const BlendJob<Element>& given) {
  using D = PointLanes<ComputeType<Element>>;
  const BlendJob<Element> job = given;
  Blender<Element, D, kSide, kRank, kReading> blender(job);
  const int64_t last = std::max<int64_t>(job.points - blender.kLanes, 0);
  FiniteCheck<D> check;
  for (int64_t channel = 0; channel < job.channels; ++channel) {
    const Element* plane = job.image + channel * job.channel_stride;
    for (int64_t next = 0; next < job.points; next += blender.kLanes) {
      const int64_t point = std::min(next, last);
      blender.MoveTo(job.first_point + point);
      const auto result = blender.Blend(plane);
      check.Add(result);
      hn::StoreU(result, D(), job.out + channel * job.out_stride + point);
    }
  }
  return check.AllFinite();
}

template <class Element, int kSide, int kRank, size_t kLanes>
bool BlendPixels(const BlendJob<Element>& given) {
  using D = hn::CappedTag<ComputeType<Element>, kLanes>;
  const BlendJob<Element> job = given;
  Blender<Element, D, kSide, kRank, Reading::kChannels> blender(job);
  const int64_t last = job.channels - blender.kLanes;
  FiniteCheck<D> check;
  for (int64_t point = 0; point < job.points; ++point) {
    blender.MoveTo(job.first_point + point);
    for (int64_t next = 0; next < job.channels; next += blender.kLanes) {
      const int64_t channel = std::min(next, last);
      const auto result = blender.Blend(job.image + channel);
      check.Add(result);
      hn::StoreU(result, D(), job.out + point * job.out_stride + channel);
    }
  }
  return check.AllFinite();
}

template <class Element, int kSide, int kRank, class T = ComputeType<Element>>
WindowLoops<Element> PickReading(const funcs::GridAxis<T>& width, int64_t packed_channels) {
  constexpr auto kPlace = PlaceWindows<T, kSide, kRank>;
  constexpr size_t kLanes = hn::MaxLanes(PointLanes<T>());
  const auto channels = static_cast<size_t>(packed_channels);
  if constexpr (kHasVectors) {
    constexpr size_t kFew = std::min<size_t>(kLanes, 4);
    if (channels >= kLanes) return {kPlace, BlendPixels<Element, kSide, kRank, kLanes>, true};
    if (channels >= kFew) return {kPlace, BlendPixels<Element, kSide, kRank, kFew>, true};
    if (channels >= 2) return {kPlace, BlendPixels<Element, kSide, kRank, 2>, true};
  }
  if constexpr (kSide > 1 && kSide <= kLanes) {
    if (width.stride == 1 && width.size >= kSide) {
      return {kPlace, BlendPlanes<Element, kSide, kRank, Reading::kRows>};
    }
  }
  return {kPlace, BlendPlanes<Element, kSide, kRank, Reading::kElements>};
}

// `packed_channels` is 1 unless the channels of a pixel are adjacent.
template <class Element, class T = ComputeType<Element>>
WindowLoops<Element> PickLoops(std::span<const funcs::GridAxis<T>> axes, int64_t packed_channels) {
  const funcs::GridAxis<T>& width = axes[0];
  if (width.mode == GridMode::kBicubic) return PickReading<Element, 4, 2>(width, packed_channels);
  if (width.mode == GridMode::kNearest) {
    return axes.size() == 2 ? PickReading<Element, 1, 2>(width, packed_channels)
                            : PickReading<Element, 1, 3>(width, packed_channels);
  }
  return axes.size() == 2 ? PickReading<Element, 2, 2>(width, packed_channels)
                          : PickReading<Element, 2, 3>(width, packed_channels);
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

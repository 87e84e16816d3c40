// The inner loops of NormalizeLoops: the sums, the maps, and here the one that does both.
#include "pten/kernels/cpu/engine/group_norm/normalize_maps-inl.h"
#include "pten/kernels/cpu/engine/group_norm/normalize_sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// Maps a PlaneRun in blocks of two vectors, which are aligned in y whatever the size of a channel.
// A block that spans two channels is mapped for both, and each lane picks its result.
// Without `kHasPivot` both pivots must be 0.
template <class T, bool kHasPivot, class F = ComputeType<T>>
class PlaneMapper {
  using D = hn::ScalableTag<F>;
  using Block = VectorPair<D>;
  using Map = LaneAffine<D>;
  static constexpr int64_t kLanes = hn::MaxLanes(D());

 public:
  static constexpr int64_t kBlock = 2 * kLanes;

  static funcs::Deviations Run(const PlaneRun<F>& run, const T* next, F next_pivot, bool streams) {
    const T* x = As<T>(run.x);
    T* y = As<T>(run.y);
    const int64_t count = run.count;
    const int64_t last = count - kBlock;
    int64_t at = (-std::bit_cast<int64_t>(y) & (kAlignment - 1)) / int64_t{sizeof(T)};
    if (at > 0) MapPart(run, 0, 0, at);

    RunSums<T, kHasPivot> sums(next, next_pivot);
    const auto emit = [&](Block block) HWY_ATTR {
      if (next != nullptr) sums.Step();
      streams ? StreamTwoAsLoaded(block, D(), y + at) : StoreTwoAsLoaded(block, D(), y + at);
    };
    Map map = MapOf(run, 0);
    for (int64_t channel = 1, end = run.pixels - run.first_pixel;; ++channel, end += run.pixels) {
      for (const int64_t stop = std::min(end - kBlock, last); at <= stop; at += kBlock) {
        const auto [first, second] = LoadTwoInAnyOrder(D(), x + at);
        emit({Apply(map, first), Apply(map, second)});
      }
      if (at > last) break;
      const Map following = MapOf(run, channel);
      if (at < end) {
        emit(Spanning(x + at, map, end - at, following));
        at += kBlock;
      }
      map = following;
    }
    if (at < count) MapPart(run, last, at - last, kBlock);
    return next != nullptr ? sums.Finish(next + count) : funcs::Deviations();
  }

 private:
  static constexpr int64_t kAlignment = std::min<int64_t>(kBlock * sizeof(T), kCacheLine);

  static HWY_INLINE Map MapOf(const PlaneRun<F>& run, int64_t channel) {
    funcs::Affine<F> map = run.parameters.After(run.map, channel);
    if (kWidensInPlace<T> && std::isunordered(map.scale, map.shift)) [[unlikely]] {
      map.scale = map.shift = NAN;  // One that StoreTwoAsLoaded keeps.
    }
    return {D(), map};
  }

  static HWY_INLINE hn::Vec<D> Apply(const Map& map, hn::Vec<D> x) {
    return kHasPivot ? map(x) : hn::MulAdd(x, map.scale, map.shift);
  }

  // The first `split` elements take `before`, and the others `after`.
  static HWY_INLINE Block Spanning(const T* x, const Map& before, int64_t split, const Map& after) {
    const auto apply = [&](hn::Vec<D> values, hn::Vec<D> positions) HWY_ATTR {
      const auto is_before = hn::Lt(positions, hn::Set(D(), static_cast<F>(split)));
      return hn::IfThenElse(is_before, Apply(before, values), Apply(after, values));
    };
    const auto [first, second] = LoadTwoInAnyOrder(D(), x);
    const auto lanes = hn::Iota(D(), 0);
    const auto positions = kWidensInPlace<T> ? hn::Add(lanes, lanes) : lanes;
    const auto gap = hn::Set(D(), kWidensInPlace<T> ? 1 : kLanes);
    return {apply(first, positions), apply(second, hn::Add(positions, gap))};
  }

  // Writes only the elements [begin, end) of the block at `at`, since y may be x.
  static HWY_NOINLINE void MapPart(const PlaneRun<F>& run, int64_t at, int64_t begin, int64_t end) {
    const int64_t channel = (run.first_pixel + at) / run.pixels;
    const int64_t split = std::min(run.pixels - (run.first_pixel + at) % run.pixels, kBlock);
    const Map after = MapOf(run, split < kBlock ? channel + 1 : channel);
    T block[kBlock];
    StoreTwoAsLoaded(Spanning(As<T>(run.x) + at, MapOf(run, channel), split, after), D(), block);
    std::copy(block + begin, block + end, As<T>(run.y) + at + begin);
  }
};

template <class T, class F = ComputeType<T>>
funcs::Deviations MapPlanes(const PlaneRun<F>& run, const std::byte* next, F next_pivot,
                            bool may_stream) {
  using Mapper = PlaneMapper<T, true>;
  static_assert(Mapper::kBlock <= kLongPlane);
  if (run.pixels < Mapper::kBlock) {
    const int64_t stride = run.pixels * int64_t{sizeof(T)};
    MapRows<T>({run.x, stride}, {run.y, stride}, {run.count / run.pixels, run.pixels}, run.map,
               run.parameters, may_stream);
    return next != nullptr ? SumRun<T>(next, run.count, next_pivot) : funcs::Deviations();
  }
  // Ordinary stores at the ends of a short run would hold up the streaming ones.
  constexpr int64_t kLongRun = 2048;
  const bool streams =
      may_stream && run.x != run.y && (run.count >= kLongRun || run.count % Mapper::kBlock == 0);
  // With halves the arithmetic sets the pace, and most data lies near enough to 0.
  if constexpr (kHasVectors && kIsHalf<T>) {
    if (run.map.pivot == 0 && next_pivot == 0) {
      return PlaneMapper<T, false>::Run(run, As<T>(next), 0, streams);
    }
  }
  return Mapper::Run(run, As<T>(next), next_pivot, streams);
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

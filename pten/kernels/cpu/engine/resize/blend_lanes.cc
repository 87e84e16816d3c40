#include "pten/kernels/cpu/engine/resize/blend_lanes.h"

#include <algorithm>
#include <bit>
#include <limits>

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/resize/blend_lanes-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {
namespace {

// The loads are not aligned, and the shuffles have fewer ports than the sums.
constexpr double kCyclesPerOperation = 1.5;

// Walks over the elements of a row of output, which are the channels of each pixel in turn.
template <class T>
struct Element {
  const Tap<T>* taps;
  int64_t taps_each;
  int64_t channels;
  int64_t channel = 0;

  int64_t source(int64_t k) const { return taps[k].source * channels + channel; }
  void Advance() {
    if (++channel == channels) channel = 0, taps += taps_each;
  }
};

// The elements that one step computes.
template <class T>
struct Step {
  Element<T> first;
  int64_t count;

  // Drops elements until taps `k` to `last` of the rest lie within `width` elements of the input,
  // and returns the first of those.
  int64_t FitWindow(int64_t k, int64_t last, int64_t width) {
    Element<T> element = first;
    int64_t low = element.source(k);
    int64_t high = element.source(last);
    for (int64_t lane = 1; lane < count; ++lane) {
      element.Advance();
      high = std::max(high, element.source(last));
      if (high - std::min(low, element.source(k)) >= width) {
        count = lane;
      } else {
        low = std::min(low, element.source(k));
      }
    }
    return low;
  }
};

}  // namespace

template <class T>
int64_t LanesOf(SimdTarget target) {
  return PT_FOR_TARGET(target, VectorLanes<T>)();
}

template <class T>
LaneWindows LaneWindows::CheapestFor(SimdTarget target, const Pass& pass, int64_t channels) {
  const int64_t lanes = LanesOf<T>(target);
  LaneWindows best = {.cost = std::numeric_limits<double>::infinity()};
  for (int64_t vectors = 1; vectors <= PT_FOR_TARGET(target, MostWindowVectors)(); ++vectors) {
    for (const bool is_shared : {true, false}) {
      const int64_t room = vectors * lanes - (is_shared ? pass.taps : 1) * channels;
      if (room < 0) continue;
      // The more the axis shrinks, the less of a vector a window fills.
      const double elements = double(channels) + double(room) / std::max(pass.step, 0.125);
      const int64_t loads = vectors * (is_shared ? 1 : pass.taps);
      const double cost = kCyclesPerOperation * double(1 + pass.taps + loads) *
                          std::max(double(lanes) / elements, 1.0);
      if (cost < best.cost) best = {vectors, is_shared, cost};
    }
  }
  return best;
}

template <class T>
BlendLanes<T>::BlendLanes(const CPUContext& ctx, TapTable<T> taps, int64_t channels,
                          LaneWindows windows, int64_t readable)
    : loop_(PT_FOR_TARGET(ctx.simd_target(), LaneLoopFor<T>)(taps.each, windows)) {
  const int64_t lanes = LanesOf<T>(ctx.simd_target());
  const int64_t width = windows.vectors * lanes;
  const int64_t sharing = windows.is_shared ? taps.each : 1;
  const int64_t length = taps.outputs * channels;
  table_.taps = taps.each;
  table_.targets = {ctx, length + 1};
  table_.windows = {ctx, length * (taps.each / sharing)};

  int64_t* const targets = table_.targets.data();
  int64_t* window = table_.windows.data();
  Element<T> element = {taps.taps, taps.each, channels};
  for (int64_t target = 0; target < length;) {
    Step<T> step = {element, std::min(lanes, length - target)};
    for (int64_t k = 0; k < taps.each; k += sharing) {
      *window++ = std::min(step.FitWindow(k, k + sharing - 1, width), readable - width);
    }
    targets[table_.steps++] = target;
    for (target += step.count; step.count > 0; --step.count) element.Advance();
  }
  targets[table_.steps] = length;
  written_ = targets[table_.steps - 1] + lanes;

  table_.operands = {ctx, table_.steps * taps.each * 2 * lanes};
  std::ranges::fill(table_.operands, T{0});
  T* operands = table_.operands.data();
  window = table_.windows.data();
  Element<T> first = {taps.taps, taps.each, channels};
  for (int64_t step = 0; step < table_.steps; ++step, first = element) {
    const int64_t count = targets[step + 1] - targets[step];
    for (int64_t k = 0, start = 0; k < taps.each; ++k, operands += 2 * lanes) {
      if (k == 0 || !windows.is_shared) start = *window++;
      element = first;
      for (int64_t lane = 0; lane < count; ++lane, element.Advance()) {
        const auto index = static_cast<hwy::MakeSigned<T>>(element.source(k) - start);
        operands[lane] = std::bit_cast<T>(index);
        operands[lanes + lane] = element.taps[k].weight;
      }
    }
  }
}

template int64_t LanesOf<float>(SimdTarget);
template int64_t LanesOf<double>(SimdTarget);
template LaneWindows LaneWindows::CheapestFor<float>(SimdTarget, const Pass&, int64_t);
template LaneWindows LaneWindows::CheapestFor<double>(SimdTarget, const Pass&, int64_t);
template class BlendLanes<float>;
template class BlendLanes<double>;

}  // namespace pten::cpu

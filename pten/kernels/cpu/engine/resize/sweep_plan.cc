#include "pten/kernels/cpu/engine/resize/sweep_plan.h"

#include <algorithm>
#include <utility>

#include "pten/core/ceil_div.h"

namespace pten::cpu {
namespace {

// The rows that a band holds stay in the L1 cache, beside what streams through.
constexpr int64_t kHeldBytes = 12 << 10;

// A narrower strip would keep its rows there too, but hinder the hardware's prefetching.
constexpr int64_t kStripBytes = 24 << 10;
constexpr int64_t kLeastStripBytes = 1 << 10;
constexpr int64_t kUnheldStripBytes = 16 << 10;

// Narrows the strips of a filter that reads very many rows.
constexpr int64_t kMaxRingBytes = 512 << 10;

// A larger pixel is long enough to be a row.
constexpr int64_t kSmallPixelBytes = 256;

// A band skips the input rows that it has no use for, unless they are as few bytes as this.
constexpr int64_t kGapBytes = 512;

// Bounds the table of a band that reads the input itself, which lists every plane's taps.
constexpr int64_t kMaxJointTaps = 64;
constexpr int64_t kMaxBandOutputs = 256;

// Merged axes may become the rows, which have a table.
constexpr int64_t kMaxMergedOutputs = 1 << 14;

// For one vector, in the units of LaneWindows::cost. The input is not aligned, or not in the cache.
double CostOfBuffered(int64_t taps) { return static_cast<double>(taps) + 1; }
double CostOfInput(int64_t taps) { return 1.5 * static_cast<double>(taps) + 1; }

struct Limits {
  int64_t outputs;
  int64_t inputs;
  int64_t gap;  // Between the inputs of one output and the next.
};

// Calls `emit` with segments as long as the limits allow, or else of one output.
template <class T, class Emit>
void Cut(TapTable<T> table, Limits limits, const Emit& emit) {
  for (int64_t first = 0, end = 0; first < table.outputs; first = end) {
    int64_t low = table.of(first)->source;
    int64_t high = table.of(first + 1)[-1].source;
    for (end = first + 1; end < std::min(first + limits.outputs, table.outputs); ++end) {
      const int64_t from = table.of(end)->source;
      const int64_t to = table.of(end + 1)[-1].source;
      if (std::max(high, to) - std::min(low, from) >= limits.inputs) break;
      if (from - high - 1 > limits.gap) break;
      low = std::min(low, from);
      high = std::max(high, to);
    }
    for (Tap<T>& tap : table.Part(first, end - first)) tap.source -= low;
    emit(Segment{first, end - first, low, high - low + 1});
  }
}

// The length of the fewest equal parts of about `most`, in whole `unit`s if they are that long.
int64_t EvenPart(int64_t length, int64_t most, int64_t unit) {
  const int64_t part = CeilDiv(length, CeilDiv(length, std::max<int64_t>(most, 1)));
  return part < unit ? part : RoundUp(part, unit);
}

}  // namespace

template <class T>
SweepPlan<T>::SweepPlan(const CPUContext& ctx, const DenseTensor& x, const Passes& passes,
                        const DenseTensor& out)
    : ctx_(ctx), lanes_(LanesOf<T>(ctx.simd_target())), element_size_(ElementSize(x.dtype())) {
  FindAxes(x, passes, out);
  ChooseRoute(x.dtype(), out.dtype());
  ListAllTaps();
  CutStrips();
  CutBands();
  if (holds_rows()) AssignSlots();
}

template <class T>
void SweepPlan<T>::FindAxes(const DenseTensor& x, const Passes& passes, const DenseTensor& out) {
  int64_t lines = 1;  // Along the last resized axis.
  for (int i = 0; i < x.dims().size(); ++i) {
    const auto pass = std::ranges::find(passes, i, &Pass::axis);
    Axis axis = {x.dims()[i], out.dims()[i], 0, 0, pass != passes.end() ? pass : nullptr};
    if (axis.inputs > 1) axis.from_stride = x.strides()[i] * element_size_;
    if (axis.outputs > 1) axis.to_stride = out.strides()[i] * ElementSize(out.dtype());
    if (axis.pass == nullptr && axis.outputs == 1) continue;
    lines *= axis.outputs;
    if (!outer.empty() && axis.pass == nullptr && outer.back().pass == nullptr &&
        outer.back().outputs * axis.outputs <= kMaxMergedOutputs &&
        outer.back().from_stride == axis.from_stride * axis.inputs &&
        outer.back().to_stride == axis.to_stride * axis.outputs) {
      axis.outputs = axis.inputs *= outer.back().inputs;
      outer.pop_back();
    }
    outer.push_back(axis);
  }
  for (; outer.back().pass == nullptr; outer.pop_back()) channels *= outer.back().outputs;
  rows = outer.back();
  outer.pop_back();
  lines /= rows.outputs * channels;

  // Planning shuffles costs about as much as blending a few rows one element at a time.
  by_lanes = channels < lanes_ && lines >= kRowsAtOnce;
  const bool is_small = channels >= lanes_ && channels * int64_t{sizeof(T)} <= kSmallPixelBytes;
  if (by_lanes || (is_small && !outer.empty() && outer.back().step() < 1)) {
    across = Across::kFirst;
    columns = std::exchange(rows, outer.back());
    outer.pop_back();
  }
  for (const Axis& axis : outer) {
    resizes_planes |= axis.pass != nullptr;
    plane_taps *= axis.taps();
  }
}

template <class T>
void SweepPlan<T>::ChooseRoute(DataType from, DataType to) {
  const double rows_read = std::min(rows.step(), static_cast<double>(rows.taps()));

  // The cost of the blend between rows, if it comes first.
  const double gathered = CostOfInput(plane_taps) * rows_read;
  const double in_two_passes = gathered + CostOfBuffered(rows.taps());
  const int64_t joint_taps = plane_taps * rows.taps();
  const bool is_joint = joint_taps <= std::max(kMaxJointTaps, rows.taps()) &&
                        CostOfInput(joint_taps) <= in_two_passes;

  const bool widens = from != DataTypeOf<T>();
  if (across == Across::kNever) {
    gathers = (resizes_planes && !is_joint) || (widens && to != DataTypeOf<T>());
    return;
  }
  gathers = resizes_planes || widens;
  if (!by_lanes) return;

  windows_ = LaneWindows::CheapestFor<T>(ctx_.simd_target(), *columns.pass, channels);
  gathers |= columns.inputs * channels < windows_.vectors * lanes_;
  const double first = (gathers ? gathered * columns.step() : 0) + windows_.cost * rows_read +
                       CostOfBuffered(rows.taps());
  const double last = (is_joint ? CostOfInput(joint_taps) : in_two_passes) * columns.step() +
                      windows_.cost + CostOfBuffered(1);
  if (rows.step() > 1 && last < first) across = Across::kLast, gathers = !is_joint;
}

template <class T>
void SweepPlan<T>::ListAllTaps() {
  absl::InlinedVector<Axis*, 4> listed = {&rows};
  if (across != Across::kNever) listed.push_back(&columns);
  for (Axis& axis : outer) {
    if (axis.pass != nullptr) listed.push_back(&axis);
  }
  int64_t count = 0;
  for (const Axis* axis : listed) count += axis->outputs * axis->taps();
  taps_ = {ctx_, count};
  for (Tap<T>* next = taps_.data(); Axis * axis : listed) {
    axis->table = {next, axis->taps(), axis->outputs};
    next = axis->table.end();
    if (axis->pass != nullptr) {
      ListTaps(ctx_.simd_target(), *axis->pass, axis->table);
    } else {
      for (int64_t j = 0; Tap<T> & tap : axis->table) tap = {j++, 1};
    }
  }
}

template <class T>
void SweepPlan<T>::CutStrips() {
  const int64_t held = std::max(kStripBytes / (rows.taps() + rows_at_once() - 1), kLeastStripBytes);
  const int64_t most = (holds_rows() ? held : kUnheldStripBytes) / int64_t{sizeof(T)};
  const auto add_strip = [&](const Segment& pixels) {
    Strip& strip =
        strips.emplace_back(Strip{{pixels.first_output * channels, pixels.outputs * channels,
                                   pixels.first_input * channels, pixels.inputs * channels},
                                  columns.table.Part(pixels.first_output, pixels.outputs)});
    if (!by_lanes) return;
    const bool reads_input = across == Across::kFirst && !gathers;
    const int64_t readable =
        reads_input ? columns.inputs * channels - strip.first_input : INT64_MAX;
    strip.lanes = {ctx_, strip.table, channels, windows_, readable};
  };
  if (across == Across::kNever) {
    const int64_t width = EvenPart(channels, most, kMaxLanes);
    for (int64_t first = 0; first < channels; first += width) {
      const int64_t count = std::min(width, channels - first);
      strips.push_back({{first, count, first, count}});
    }
  } else {
    const int64_t bytes = std::min(kUnheldStripBytes, kMaxRingBytes / rows.taps());
    const int64_t inputs = bytes / int64_t{sizeof(T)} / channels;
    Cut(columns.table,
        {EvenPart(columns.outputs, most / channels, by_lanes ? kMaxLanes : 1), inputs, inputs},
        add_strip);
  }

  for (const Strip& strip : strips) {
    narrow_pitch = std::max(narrow_pitch, RoundUp(strip.inputs, lanes_));
    wide_pitch = std::max({wide_pitch, strip.outputs, strip.lanes.written()});
  }
  wide_pitch = RoundUp(wide_pitch, lanes_);
  const int64_t length = columns.inputs * channels;
  is_one_run = gathers && strips.size() == 1 && length <= 2 * strips[0].inputs &&
               rows.from_stride == length * element_size_;
  if (is_one_run) narrow_pitch = length;
}

template <class T>
void SweepPlan<T>::CutBands() {
  const int64_t narrow_bytes = narrow_pitch * int64_t{sizeof(T)};
  const int64_t wide_bytes = wide_pitch * int64_t{sizeof(T)};
  const auto rows_in_cache = [&](int64_t bytes) {
    const int64_t unit = rows_at_once();
    return std::max<int64_t>(kHeldBytes / bytes / unit, 1) * unit;
  };
  int64_t outputs = std::max(kGrainBytes / wide_bytes, kRowsAtOnce);
  if (across == Across::kLast) outputs = rows_in_cache(narrow_bytes + wide_bytes);
  outputs = std::min(outputs, kMaxBandOutputs);

  int64_t inputs = INT64_MAX;
  if (holds_rows()) {
    const int64_t bytes =
        (gathers ? narrow_bytes : 0) + (across == Across::kFirst ? wide_bytes : 0);
    inputs = rows_in_cache(bytes) + rows.taps() - 1;
    Cut(rows.table, {outputs, inputs, kGapBytes / narrow_bytes},
        [&](const Segment& band) { bands.push_back({band}); });
  } else {
    for (int64_t first = 0; first < rows.outputs; first += outputs) {
      bands.push_back({{first, std::min(outputs, rows.outputs - first)}});
    }
  }
  most_outputs = std::ranges::max(bands, {}, &Band::outputs).outputs;

  if (bands.size() > 1 || outer.empty()) return;
  const Axis& planes = outer.back();
  if (planes.pass != nullptr || planes.from_stride != rows.inputs * rows.from_stride) return;
  if (rows.outputs > 1 && planes.to_stride != rows.outputs * rows.to_stride) return;
  planes_at_once = std::clamp<int64_t>(std::min(outputs / rows.outputs, inputs / rows.inputs), 1,
                                       planes.outputs);
}

template <class T>
void SweepPlan<T>::AssignSlots() {
  slots = std::ranges::max(bands, {}, &Band::inputs).inputs + (planes_at_once - 1) * rows.inputs;
  if (bands.size() == 1) return;
  slots = RoundUp(slots, rows_at_once());
  const Band* before = nullptr;
  for (Band& band : bands) {
    const int64_t dropped = before != nullptr ? band.first_input - before->first_input : -1;
    if (dropped >= 0 && dropped < before->inputs) {
      band.kept = before->inputs - dropped;
      band.first_slot = (before->first_slot + dropped) % slots;
    } else {
      // It ends where the ring does, so that the next band's rows are not cut in two.
      band.first_slot = slots - band.inputs;
    }
    for (Tap<T>& tap : rows.table.Part(band.first_output, band.outputs)) {
      tap.source += band.first_slot;
      if (tap.source >= slots) tap.source -= slots;
    }
    before = &band;
  }
}

template class SweepPlan<float>;
template class SweepPlan<double>;

}  // namespace pten::cpu

#include "pten/kernels/cpu/engine/resize/sweep.h"

#include <hwy/cache_control.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/resize/blend_runs.h"
#include "pten/kernels/cpu/engine/resize/lookahead.h"
#include "pten/kernels/cpu/engine/resize/sweep_plan.h"
#include "pten/kernels/cpu/engine/scratch_budget.h"

namespace pten::cpu {
namespace {

// For all threads together. Filters so wide that they would need more use fewer threads.
constexpr int64_t kMaxBufferBytes = 6 << 20;

// In bytes. There may be several streams of reads, which all land in the L1 cache.
constexpr int64_t kReadAhead = 2 << 10;
constexpr int64_t kWriteAhead = 8 << 10;

// One thread's share of a sweep. Its units are the bands of each strip of each plane in turn.
template <class T>
class Sweeper {
 public:
  using Plan = SweepPlan<T>;
  using Across = typename Plan::Across;

  Sweeper(const CPUContext& ctx, const Plan& plan, const DenseTensor& x, const DenseTensor& out,
          bool may_stream)
      : plan_(plan),
        x_(x),
        out_(out),
        read_(BlendRunsFor<T>(ctx.simd_target(), x.dtype(), kDtype)),
        blend_(BlendRunsFor<T>(ctx.simd_target(), kDtype, kDtype)),
        write_(BlendRunsFor<T>(ctx.simd_target(), kDtype, out.dtype(), may_stream)),
        claims_output_(plan.strips.size() == 1 && !may_stream) {
    const Sizes sizes = SizesFor(plan);
    taps_ = {ctx, sizes.taps};
    buffer_ = {ctx, sizes.elements()};
    auto* const bytes = reinterpret_cast<std::byte*>(buffer_.data());
    gathered_ = {bytes, plan.narrow_pitch * kSize};
    narrow_ = {bytes + sizes.gathered * kSize, plan.narrow_pitch * kSize};
    wide_ = {narrow_.data + sizes.narrow * kSize, plan.wide_pitch * kSize};
    held_ = plan.across == Across::kFirst ? wide_ : gathered_;
  }

  static int64_t BytesFor(const Plan& plan) {
    const Sizes sizes = SizesFor(plan);
    return sizes.taps * int64_t{sizeof(Tap<T>)} + sizes.elements() * kSize;
  }

  void Run(int64_t begin, int64_t end) {
    const int64_t bands = std::ssize(plan_.bands);
    const int64_t strips = std::ssize(plan_.strips);
    for (int64_t sheet = begin / bands; sheet * bands < end; ++sheet) {
      MoveToPlane(sheet / strips);
      const Strip& strip = plan_.strips.data()[sheet % strips];
      AimPrefetches(strip);
      const int64_t first = std::max<int64_t>(begin - sheet * bands, 0);
      const int64_t last = std::min(bands, end - sheet * bands);
      for (int64_t i = first; i < last; ++i) RunBand(strip, plan_.bands.data()[i], i > first);
    }
  }

 private:
  using Strip = typename Plan::Strip;
  static constexpr DataType kDtype = DataTypeOf<T>();
  static constexpr int64_t kSize = sizeof(T);

  struct Sizes {
    int64_t taps, gathered, narrow, wide;
    int64_t elements() const { return gathered + narrow + wide; }
  };

  static Sizes SizesFor(const Plan& plan) {
    const int64_t outputs = plan.most_outputs * plan.planes_at_once;
    // The last window of a blend of lanes may pass the end.
    const auto narrow = [&](int64_t rows) {
      return RoundUp(rows * plan.narrow_pitch, kMaxLanes) + 2 * kMaxLanes;
    };
    Sizes sizes = {plan.plane_taps, plan.gathers ? narrow(plan.slots) : 0, 0, 0};
    if (!plan.holds_rows() && plan.resizes_planes) {
      sizes.taps *= 1 + plan.most_outputs * plan.rows.taps();
    }
    if (plan.across == Across::kFirst) sizes.wide = plan.slots * plan.wide_pitch;
    if (plan.across == Across::kLast) {
      sizes.narrow = narrow(outputs);
      sizes.wide = outputs * plan.wide_pitch;
    }
    return sizes;
  }

  // Lists the input planes behind an output plane, by their offsets in bytes.
  void MoveToPlane(int64_t index) {
    from_ = x_.unchecked_data();
    to_ = out_.unchecked_data();
    Tap<T>* const taps = taps_.data();
    taps[0] = {0, 1};
    int64_t count = 1;
    for (auto axis = plan_.outer.rbegin(); axis != plan_.outer.rend(); ++axis) {
      const int64_t at_once = axis == plan_.outer.rbegin() ? plan_.planes_at_once : 1;
      const int64_t positions = at_once > 1 ? CeilDiv(axis->outputs, at_once) : axis->outputs;
      const int64_t j = index % positions * at_once;
      index /= positions;
      if (at_once > 1) planes_ = std::min(at_once, axis->outputs - j);
      to_ += j * axis->to_stride;
      if (axis->pass == nullptr) {
        from_ += j * axis->from_stride;
        continue;
      }
      for (int64_t k = axis->table.each - 1; k >= 0; --k) {
        const Tap<T> tap = axis->table.of(j)[k];
        for (int64_t i = 0; i < count; ++i) taps[k * count + i] = Joint(taps[i], tap, *axis);
      }
      count *= axis->table.each;
    }
  }

  static Tap<T> Joint(Tap<T> plane, Tap<T> tap, const typename Plan::Axis& axis) {
    return {plane.source + tap.source * axis.from_stride, plane.weight * tap.weight};
  }

  void AimPrefetches(const Strip& strip) {
    const auto& rows = plan_.rows;
    const int64_t step = plan_.holds_rows() ? 1 : std::max<int64_t>(std::llround(rows.step()), 1);
    ahead_.reads =
        OffsetAfter(strip.inputs * ElementSize(x_.dtype()), step * rows.from_stride, kReadAhead);
    ahead_.writes =
        OffsetAfter(strip.outputs * ElementSize(out_.dtype()), rows.to_stride, kWriteAhead);
  }

  // `follows` says that the band before this one has just been run.
  void RunBand(const Strip& strip, const Band& band, bool follows) {
    const auto& rows = plan_.rows;
    std::byte* const from = from_ + strip.first_input * ElementSize(x_.dtype());
    const Patch to = {
        to_ + band.first_output * rows.to_stride + strip.first_output * ElementSize(out_.dtype()),
        planes_ > 1 ? plan_.outer.back().to_stride : 0, rows.to_stride};

    // The source of the blend between rows. As in `to`, its columns are rows of the planes.
    TapTable<T> table = rows.table.Part(band.first_output, band.outputs);
    Patch source = {from, planes_ > 1 ? rows.inputs * rows.from_stride : 0, rows.from_stride};
    if (plan_.holds_rows()) {
      unclaimed_ = std::bit_cast<int64_t>(to.data) + ahead_.writes;
      Hold(strip, band, follows ? band.kept : 0, {from, rows.from_stride, 1});
      source = {held_.data, planes_ > 1 ? rows.inputs * held_.row_stride : 0, held_.row_stride};
    } else if (plan_.resizes_planes) {
      table = JoinWithPlanes(table);
      source.col_stride = 1;
    }

    const bool widens = !plan_.holds_rows() && x_.dtype() != kDtype;
    const int64_t ahead = plan_.holds_rows() ? 0 : ahead_.reads;
    if (plan_.across != Across::kLast) {
      const Runs runs = {source, to, planes_, strip.outputs, {ahead, ahead_.writes}};
      return (widens ? read_ : write_)(table, runs);
    }
    const Patch blended = {narrow_.data, band.outputs * narrow_.row_stride, narrow_.row_stride};
    (widens ? read_ : blend_)(table, {source, blended, planes_, strip.inputs, {ahead}});
    strip.lanes(narrow_, wide_, planes_ * band.outputs);
    Tap<T> copy = {0, 1};
    const Patch lines = {to.data, band.outputs == 1 ? to.row_stride : to.col_stride};
    write_({&copy, 1, 1},
           {wide_, lines, planes_ * band.outputs, strip.outputs, {0, ahead_.writes}});
  }

  // Brings the band's input rows into the ring, but for the first `kept`, which are there.
  void Hold(const Strip& strip, const Band& band, int64_t kept, Patch input) {
    const int64_t end = (planes_ - 1) * plan_.rows.inputs + band.inputs;
    for (int64_t row = kept; row < end;) {
      int64_t slot = band.first_slot + row;
      if (slot >= plan_.slots) slot -= plan_.slots;
      const int64_t count = std::min(end - row, plan_.slots - slot);
      Prepare(strip, input.Sub(band.first_input + row, 0), held_.Sub(slot, 0), count);
      row += count;
    }
  }

  // Takes `count` rows of the input through the steps that come before the blend between rows.
  void Prepare(const Strip& strip, Patch from, Patch to, int64_t count) {
    int64_t read_ahead = ahead_.reads;
    if (plan_.gathers) {
      const Patch gathered = plan_.across == Across::kFirst ? gathered_ : to;
      const int64_t merged = plan_.is_one_run ? count - 1 : 0;
      const int64_t length = merged * plan_.narrow_pitch + strip.inputs;
      read_({taps_.data(), plan_.plane_taps, 1},
            {from, gathered, count - merged, length, {read_ahead, ClaimOutput(gathered, count)}});
      from = gathered;
      read_ahead = 0;
    }
    if (plan_.across != Across::kFirst) return;
    if (plan_.by_lanes) {
      if (read_ahead != 0) read_ahead = RoundUp(count, kRowsAtOnce) * from.row_stride;
      return strip.lanes(from, to, count, {read_ahead, ClaimOutput(to, count)});
    }
    from.col_stride = to.col_stride = plan_.channels * kSize;
    blend_(strip.table, {from, to, count, plan_.channels, {read_ahead, ClaimOutput(to, count)}});
  }

  // Memory would idle while a buffer is filled, so that loop prefetches as many bytes of the
  // output. Returns how far they are from the buffer.
  int64_t ClaimOutput(Patch buffer, int64_t rows) {
    if (!claims_output_) return 0;
    const int64_t first = std::exchange(unclaimed_, unclaimed_ + rows * buffer.row_stride);
    return first - std::bit_cast<int64_t>(buffer.data);
  }

  // Each tap between rows, in each of the input planes.
  TapTable<T> JoinWithPlanes(TapTable<T> table) {
    const auto planes = taps_.first(static_cast<size_t>(plan_.plane_taps));
    const TapTable<T> joint = {taps_.data() + planes.size(), table.each * plan_.plane_taps,
                               table.outputs};
    for (Tap<T>* next = joint.taps; const Tap<T>& tap : table) {
      for (const Tap<T>& plane : planes) *next++ = Joint(plane, tap, plan_.rows);
    }
    return joint;
  }

  const Plan& plan_;
  const DenseTensor& x_;
  const DenseTensor& out_;
  const BlendRuns<T> read_, blend_, write_;
  const bool claims_output_;  // Not if it is written out of order, or past the cache.
  Scratch<Tap<T>> taps_;
  Scratch<T> buffer_;
  Patch gathered_, narrow_, wide_;
  Patch held_;  // The one of those that is the ring.

  std::byte* from_ = nullptr;
  std::byte* to_ = nullptr;
  int64_t planes_ = 1;
  Lookahead ahead_;
  int64_t unclaimed_ = 0;  // The address from which ClaimOutput goes on.
};

template <class T>
void SweepAs(const CPUContext& ctx, const DenseTensor& x, const Passes& passes,
             const DenseTensor& out, bool may_stream) {
  const SweepPlan<T> plan(ctx, x, passes, out);
  int64_t units = std::ssize(plan.strips) * std::ssize(plan.bands);
  for (const auto& axis : plan.outer) {
    units *= CeilDiv(axis.outputs, &axis == &plan.outer.back() ? plan.planes_at_once : 1);
  }
  double reads = 1;
  for (const Pass& pass : passes) reads *= std::min(pass.step, static_cast<double>(pass.taps));
  const double bytes = static_cast<double>(out.numel()) * (1 + reads) * sizeof(T);
  const int64_t grain =
      std::max(static_cast<int64_t>(double(units) * kGrainBytes / bytes) + 1,
               GrainWithin(ctx, units, Sweeper<T>::BytesFor(plan), kMaxBufferBytes));
  ctx.ParallelFor(units, grain, [&](int64_t begin, int64_t end) {
    Sweeper<T>(ctx, plan, x, out, may_stream).Run(begin, end);
    if (may_stream) hwy::FlushStream();
  });
}

}  // namespace

void Sweep(const CPUContext& ctx, const DenseTensor& x, const Passes& passes,
           const DenseTensor& out, bool may_stream) {
  (x.dtype() == DataType::FLOAT64 ? SweepAs<double> : SweepAs<float>)(ctx, x, passes, out,
                                                                      may_stream);
}

}  // namespace pten::cpu

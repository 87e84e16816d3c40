// How a sweep cuts up its work. See sweep.h for the method.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/kernels/cpu/engine/resize/blend_lanes.h"
#include "pten/kernels/cpu/engine/resize/pass.h"
#include "pten/kernels/scratch.h"

namespace pten::cpu {

// Some outputs of an axis, and the inputs that they read. Their taps count from `first_input`.
struct Segment {
  int64_t first_output = 0;
  int64_t outputs = 0;
  int64_t first_input = 0;
  int64_t inputs = 0;
};

// If its input rows are held in the ring, its taps name their slots instead.
struct Band : Segment {
  int64_t first_slot = 0;
  int64_t kept = 0;  // How many of its first rows the band before it has too.
};

template <class T>
class SweepPlan {
 public:
  struct Axis {
    int64_t inputs = 1;
    int64_t outputs = 1;
    int64_t from_stride = 0;  // In bytes.
    int64_t to_stride = 0;
    const Pass* pass = nullptr;  // Null if the axis keeps its size.
    TapTable<T> table = {};

    int64_t taps() const { return pass != nullptr ? pass->taps : 1; }
    double step() const { return pass != nullptr ? pass->step : 1; }
  };

  // A part of every row, counted in elements.
  struct Strip : Segment {
    TapTable<T> table = {};
    BlendLanes<T> lanes = {};
  };

  // When the rows are resized along their length, if they are.
  enum class Across : uint8_t { kNever, kFirst, kLast };

  SweepPlan(const CPUContext& ctx, const DenseTensor& x, const Passes& passes,
            const DenseTensor& out);

  absl::InlinedVector<Axis, 4> outer;  // They number the planes.
  Axis rows;
  Axis columns;
  int64_t channels = 1;

  bool resizes_planes = false;
  int64_t plane_taps = 1;  // How many planes of the input make one of the output.
  Across across = Across::kNever;
  bool by_lanes = false;    // Whether that is a blend of lanes, or of runs.
  bool gathers = false;     // Whether the input's planes are blended into a buffer first.
  bool is_one_run = false;  // Whether all rows of a band are gathered as one run.

  absl::InlinedVector<Strip, 1> strips;
  absl::InlinedVector<Band, 4> bands;
  int64_t planes_at_once = 1;  // Small planes along the last outer axis share a band.

  int64_t slots = 0;         // The rows in the ring.
  int64_t most_outputs = 0;  // Of a band.

  // The elements from one buffered row to the next.
  int64_t narrow_pitch = 0;  // Before the rows are resized across.
  int64_t wide_pitch = 0;    // After.

  // Whether the blend between rows reads a buffer, or the input itself.
  bool holds_rows() const { return gathers || across == Across::kFirst; }

 private:
  void FindAxes(const DenseTensor& x, const Passes& passes, const DenseTensor& out);
  void ChooseRoute(DataType from, DataType to);
  void ListAllTaps();
  void CutStrips();
  void CutBands();
  void AssignSlots();

  int64_t rows_at_once() const { return by_lanes ? kRowsAtOnce : 1; }

  const CPUContext& ctx_;
  int64_t lanes_;
  int64_t element_size_;  // Of the input.
  LaneWindows windows_;
  Scratch<Tap<T>> taps_;
};

}  // namespace pten::cpu

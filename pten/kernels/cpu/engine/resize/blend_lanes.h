// Weighted sums along rows whose pixels are smaller than a vector. Neighbouring outputs read
// neighbouring inputs, so a tap is a shuffle of a window of the row. The shuffles are planned once
// and replayed on every row.
#pragma once

#include <cstdint>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/kernels/cpu/engine/resize/lookahead.h"
#include "pten/kernels/cpu/engine/resize/pass.h"
#include "pten/kernels/cpu/engine/tiles.h"
#include "pten/kernels/scratch.h"

namespace pten::cpu {

// So many rows share the loads from a table.
inline constexpr int64_t kRowsAtOnce = 4;

template <class T>
int64_t LanesOf(SimdTarget target);

// How a row is read.
struct LaneWindows {
  int64_t vectors = 1;     // In a window: one, or two where a shuffle can take them.
  bool is_shared = false;  // Whether all taps read one window, or each has its own.
  double cost = 0;         // For a vector's worth of outputs, in cycles or so.

  template <class T>
  static LaneWindows CheapestFor(SimdTarget target, const Pass& pass, int64_t channels);
};

// A step computes one vector. What it holds past the step's share is overwritten by the next.
template <class T>
struct LaneTable {
  int64_t steps = 0;
  int64_t taps = 0;
  Scratch<int64_t> targets;  // Where each step is stored.
  Scratch<int64_t> windows;  // Where each window begins.
  Scratch<T> operands;       // For each tap of each step, a vector of indices and one of weights.
};

template <class T>
class BlendLanes {
 public:
  using Loop = void (*)(const LaneTable<T>&, Patch from, Patch to, int64_t rows, Lookahead);

  BlendLanes() = default;

  // No load passes element `readable` of a row, so one may begin before the row.
  BlendLanes(const CPUContext& ctx, TapTable<T> taps, int64_t channels, LaneWindows windows,
             int64_t readable);

  // How many elements of each row it writes, which is up to a vector more than the row has.
  int64_t written() const { return written_; }

  void operator()(Patch from, Patch to, int64_t rows, Lookahead ahead = {}) const {
    loop_(table_, from, to, rows, ahead);
  }

 private:
  LaneTable<T> table_;
  Loop loop_ = nullptr;
  int64_t written_ = 0;
};

}  // namespace pten::cpu

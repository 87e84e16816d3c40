// In which order a separable resize takes its axes, and how large its tiles are.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <functional>
#include <span>

#include "pten/core/ddim.h"
#include "pten/kernels/cpu/engine/resize/blend.h"

namespace pten::cpu {

// The resize of one axis.
struct Pass {
  int axis;
  int64_t taps;  // For each output.
  double step;   // About how many inputs apart the outputs lie.

  // Fills `list` with the taps of the outputs from `first` on.
  std::function<void(int64_t first, std::span<Tap> list)> list_taps;

  bool along_lanes = false;
  int64_t first_output = 0;  // What `list_taps` calls the first index of the output tensor.
};

using Passes = absl::InlinedVector<Pass, 3>;

// Puts first the passes that shrink the most for their cost, or that are the dearest to postpone.
void OrderPasses(Passes* passes);

// Which ends go through scratch memory too, to change their dtype.
struct Staging {
  bool input;
  bool output;
};

// The sizes of a tile of the output.
DDim ChooseTile(const DDim& in, const DDim& out, std::span<const Pass> passes, Staging staging);

}  // namespace pten::cpu

#include "pten/kernels/cpu/engine/resize/separable_tiling.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "pten/core/ceil_div.h"

namespace pten::cpu {
namespace {

// In elements. The scratch of a tile stays in the L2 cache, beside what streams through.
constexpr double kTileBudget = 64 << 10;
constexpr double kStreamedShare = 0.25;

// Costs count the loads and stores of one element. Starting a new run of memory stalls for this.
constexpr double kRunCost = 512;

// For each element that the pass writes. Lanes fill less of a vector the more the axis shrinks.
double CostOf(const Pass& pass) {
  const auto taps = static_cast<double>(pass.taps);
  return pass.along_lanes ? (2 * taps + 1) * std::clamp(pass.step, 1.0, 8.0) : taps + 1;
}

// How many adjacent elements a part of a contiguous tensor has at a time.
double RunOf(const DDim& part, const DDim& whole) {
  double run = 1;
  for (int axis = part.size() - 1; axis >= 0; --axis) {
    run *= static_cast<double>(part[axis]);
    if (part[axis] < whole[axis]) break;
  }
  return run;
}

struct Estimate {
  double footprint;
  double cost_per_output;
};

// Neighbouring tiles read some of the same input, and repeat the earlier passes over it.
Estimate EstimateFor(const DDim& tile, const DDim& in, const DDim& out,
                     std::span<const Pass> passes, Staging staging) {
  DDim source = tile;
  for (const Pass& pass : passes) {
    const double reach = static_cast<double>(tile[pass.axis] - 1) * pass.step;
    const bool is_whole = !(reach < static_cast<double>(in[pass.axis] - pass.taps));
    source[pass.axis] = is_whole ? in[pass.axis] : static_cast<int64_t>(reach) + pass.taps;
  }
  auto size = static_cast<double>(product(source));
  double footprint = size * (staging.input ? 1 : kStreamedShare);
  double cost = size * ((staging.input ? 2 : 0) + kRunCost / RunOf(source, in));
  for (const Pass& pass : passes) {
    size *= static_cast<double>(tile[pass.axis]) / static_cast<double>(source[pass.axis]);
    footprint += size * (&pass == &passes.back() && !staging.output ? kStreamedShare : 1);
    cost += size * CostOf(pass);
  }
  return {footprint, cost / size + kRunCost / RunOf(tile, out)};
}

}  // namespace

// Swapping two neighbours shows that it is cheapest to sort by (step - 1) / cost. Among equals the
// outer axis goes last, because it writes the longest runs.
void OrderPasses(Passes* passes) {
  std::ranges::sort(*passes, std::greater(), [](const Pass& pass) {
    return std::pair((pass.step - 1) / CostOf(pass), pass.axis);
  });
}

// Halves whichever axis adds the least cost, until the tile fits.
DDim ChooseTile(const DDim& in, const DDim& out, std::span<const Pass> passes, Staging staging) {
  int divisible_axes = out.size();
  for (const Pass& pass : passes) {
    if (pass.along_lanes) divisible_axes = pass.axis + 1;
  }
  DDim tile = out;
  for (Estimate best = EstimateFor(tile, in, out, passes, staging); best.footprint > kTileBudget;) {
    const DDim whole = tile;
    best.cost_per_output = std::numeric_limits<double>::infinity();
    for (int axis = 0; axis < divisible_axes; ++axis) {
      if (whole[axis] == 1) continue;
      DDim half = whole;
      half[axis] = CeilDiv(whole[axis], 2);
      const Estimate estimate = EstimateFor(half, in, out, passes, staging);
      if (estimate.cost_per_output < best.cost_per_output) best = estimate, tile = half;
    }
    if (tile == whole) break;
  }
  return tile;
}

}  // namespace pten::cpu

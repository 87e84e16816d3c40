#include <algorithm>
#include <functional>
#include <type_traits>

#include "pten/kernels/gpu/engine/launch.h"
#include "pten/kernels/gpu/engine/resize/tap_table.h"
#include "pten/kernels/gpu/engine/warp.h"

namespace pten::gpu {
namespace {

using funcs::TapAxis;
using funcs::Window;

// A table is little work, and small blocks spread it over more of the card.
constexpr int kListingThreads = 64;

// The type of the entries is a flag, since the code of the filters is too long to have twice.
struct Listing {
  __device__ void Put(int64_t output, int64_t tap, int64_t pixel, double weight) const {
    const int64_t offset = pass.taps.SourceOf(pixel) * stride;
    const int64_t position = tap * pass.count + output;
    if (is_narrow) {
      static_cast<NarrowTap*>(entries)[position] = {static_cast<int32_t>(offset),
                                                    static_cast<float>(weight)};
    } else {
      static_cast<WideTap*>(entries)[position] = {offset, weight};
    }
  }

  Pass pass;
  int64_t most = 0;
  int64_t stride = 0;
  void* entries = nullptr;
  bool is_narrow = false;
};

// The sum of the weights first, first + step... of a window.
__device__ double TotalOf(const TapAxis& axis, const Window& window, int64_t first, int64_t step) {
  double total = 0;
  for (int64_t k = first; k < window.count; k += step) {
    total += axis.Weight(window, window.first + k);
  }
  return total;
}

__device__ void ListWindow(const Listing& listing, int64_t output) {
  const Pass& pass = listing.pass;
  const TapAxis& axis = pass.taps;
  const int64_t j = (pass.first + output) / pass.pieces;
  const int64_t piece = (pass.first + output) % pass.pieces;
  const Window window = axis.WindowOf(j, listing.most);

  auto total = static_cast<double>(window.count);
  if (axis.filter != funcs::Filter::kWholePixels) {
    total = pass.pieces > 1 ? pass.totals[j] : TotalOf(axis, window, 0, 1);
  }
  // A window that an edge has cut short may leave a piece empty.
  const double normalizer = piece < window.count ? axis.Normalizer(total) : 0;
  const int64_t begin = std::min(piece, window.count - 1);
  const int64_t last = (window.count - 1 - begin) / pass.pieces;
  // Spare taps share the last one. With a weight of 0, they would turn infinity into NaN.
  const double shared = normalizer / static_cast<double>(pass.width - last);
  for (int64_t k = 0; k < pass.width; ++k) {
    const int64_t pixel = window.first + begin + std::min(k, last) * pass.pieces;
    listing.Put(output, k, pixel, axis.Weight(window, pixel) * (k < last ? normalizer : shared));
  }
}

__global__ void __launch_bounds__(kListingThreads)
    FillTables(const __grid_constant__ std::array<Listing, kMaxTables> listings) {
  const Listing& listing = listings[blockIdx.y];
  const Pass& pass = listing.pass;
  for (const int64_t output : ThreadRange(pass.count)) {
    if (pass.taps.IsPlainLinear() && pass.width == 2) {
      const auto [pixel, share_of_next] = pass.taps.LinearAt(pass.first + output);
      listing.Put(output, 0, pixel, 1 - share_of_next);
      listing.Put(output, 1, pixel + 1, share_of_next);
    } else {
      ListWindow(listing, output);
    }
  }
}

__global__ void __launch_bounds__(kBlockThreads)
    SumWindows(const TapAxis axis, int64_t most, double* totals) {
  for (const int64_t j : BlockRange(axis.out)) {
    const double share = TotalOf(axis, axis.WindowOf(j, most), threadIdx.x, kBlockThreads);
    const double total = BlockReduce(share, std::plus());
    if (threadIdx.x == 0) totals[j] = total;
  }
}

}  // namespace

template <class Entry>
TapTables<Entry> ListTaps(const GPUContext& ctx, std::span<const Pass> passes,
                          const DDim& strides) {
  int64_t size = 0;
  int64_t longest = 0;
  for (const Pass& pass : passes) {
    size += pass.count * pass.width;
    longest = std::max(longest, pass.count);
  }
  TapTables<Entry> tables = {{}, Scratch<Entry>(ctx, size)};
  std::array<Listing, kMaxTables> listings;
  Entry* entries = tables.memory.data();
  for (size_t i = 0; i < passes.size(); ++i) {
    const Pass& pass = passes[i];
    listings[i] = {pass, pass.taps.max_taps(), strides[static_cast<int>(i)], entries,
                   std::is_same_v<Entry, NarrowTap>};
    tables[i] = {entries, static_cast<typename TapTable<Entry>::Index>(pass.count),
                 static_cast<int>(pass.width)};
    entries += pass.count * pass.width;
  }
  Grid grid = GridFor(ctx, longest, kListingThreads);
  grid.blocks.y = static_cast<unsigned>(passes.size());
  Launch(ctx, FillTables, grid, listings);
  return tables;
}

template TapTables<NarrowTap> ListTaps(const GPUContext&, std::span<const Pass>, const DDim&);
template TapTables<WideTap> ListTaps(const GPUContext&, std::span<const Pass>, const DDim&);

Scratch<double> SumWeights(const GPUContext& ctx, const TapAxis& axis) {
  if (axis.filter == funcs::Filter::kWholePixels) return {};
  Scratch<double> totals(ctx, axis.out);
  Launch(ctx, SumWindows, {BlocksFor(ctx, axis.out)}, axis, axis.max_taps(), totals.data());
  return totals;
}

}  // namespace pten::gpu

// How an operator joins the reduction engine. It is a functor in funcs/reduce.h, a function that
// picks its PackedKernels, ElementKernels or CastingKernels for a pair of dtypes, and this kernel:
//
//   ctx.Alloc(out);
//   Reduce(ctx, FindSumKernels, x, ReducedAxes(axis, x.dims().size()), *out);
//
// Offsets are 64-bit at every size, since each is computed once for several loads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "pten/kernels/gpu/engine/reduce/block_totals.h"
#include "pten/kernels/gpu/engine/reduce/reduce_pass.h"
#include "pten/kernels/gpu/engine/reduce/totals.h"

namespace pten::gpu {

// As `From`, it stands for the input's dtype, whichever that is.
struct AnyType {};

template <class From, class Visitor>
__device__ void VisitInputType([[maybe_unused]] DataType dtype, const Visitor& visitor) {
  if constexpr (std::is_same_v<From, AnyType>) {
    VisitOnDevice(dtype, visitor);
  } else {
    visitor(TypeTag<From>());
  }
}

// The lanes of an output take its terms in turn. A thread has `kSlots` outputs of `kPack` columns,
// so as to have enough bytes in flight.
template <class Functor, class From, class To, int kPack, int kSlots>
__global__ void __launch_bounds__(kMaxReduceThreads, kResidentBlocks)
    ReduceStrided(const __grid_constant__ ReducePass pass) {
  using Total = ComputeType<To>;
  using Totals = Pack<Total, kPack>;
  const JoinEach<Functor> join;
  const Seat seat(pass.threads);
  const int lanes = pass.threads.lanes.value();
  const int step = pass.threads.outputs();
  for (const int64_t tile : TileStarts(pass, kSlots)) {
    const int64_t output = tile + seat.output;
    const auto firsts = pass.firsts.At<kSlots>(output, step);
    int depths[kSlots];
    Pack<Totals, kSlots> totals;
    for (int slot = 0; slot < kSlots; ++slot) {
      depths[slot] = pass.DepthOf(output + int64_t{slot} * step);
      totals[slot] = Identities<Functor, Total, kPack>();
    }

#pragma unroll 1
    for (int next = seat.lane; next < depths[0]; next += kTermsInFlight * lanes) {
      const auto offsets = pass.terms.At<kTermsInFlight>(next, lanes);
      Totals terms[kSlots][kTermsInFlight] = {};
      VisitInputType<From>(pass.input_dtype, [&]<class T>(TypeTag<T>) {
        for (int slot = 0; slot < kSlots; ++slot) {
          for (int i = 0; i < kTermsInFlight; ++i) {
            const std::byte* const address = pass.input + firsts[slot][0] + offsets[i][0];
            const bool exists = next + i * lanes < depths[slot];
            const auto loaded = LoadTerms<Functor, T, kPack>(address, exists, pass.flip);
            terms[slot][i] = Flipped<Functor>(AsTotals<T, To>(loaded), pass.flip);
          }
        }
      });
      for (int slot = 0; slot < kSlots; ++slot) {
        Totals* const term = terms[slot];
        if constexpr (std::is_same_v<From, AnyType>) {  // A cast may spoil an identity.
          for (int i = 0; i < kTermsInFlight; ++i) {
            if (next + i * lanes >= depths[slot]) term[i] = Identities<Functor, Total, kPack>();
          }
        }
        static_assert(kTermsInFlight == 4);
        totals[slot] = join(totals[slot], join(join(term[0], term[1]), join(term[2], term[3])));
      }
    }

    totals = JoinLanes<JoinEach<Functor>>(totals, pass.threads, seat.lane);
    if (seat.lane != 0) continue;
    totals = Repeated<JoinEach<Functor>>(totals, pass.repeats);
    for (Totals& total : totals.lanes) total = Finished<Functor>(total, pass);
    const auto places = pass.outputs.At<kSlots>(output, step);
    VisitOutputType<Total>(pass, [&]<class T>(TypeTag<T>) {
      for (int slot = 0; slot < kSlots; ++slot) {
        if (depths[slot] >= 0) WriteOutput<T>(pass, totals[slot], places[slot][0]);
      }
    });
  }
}

// The lanes of an output read its row as aligned packs, and fill up the ragged ends.
//
// Their totals form a ring, which the terms go round and round. Where the row starts in its first
// pack only turns the ring, and folding it in halves gives the same bits however it is turned. So
// equal rows have equal totals, wherever they lie.
template <class Functor, class From, class To>
__global__ void __launch_bounds__(kMaxReduceThreads, kResidentBlocks)
    ReduceRows(const __grid_constant__ ReducePass pass) {
  using Total = ComputeType<To>;
  constexpr int kPack = kPackLanes<From>;
  constexpr int kTotals = std::is_integral_v<Total> ? 1 : kPack;  // Integers add in any order.
  const Seat seat(pass.threads);
  const int lanes = pass.threads.lanes.value();
  for (const int64_t tile : TileStarts(pass, 1)) {
    const int64_t output = tile + seat.output;
    const std::byte* const row = pass.input + pass.firsts[output][0];
    const auto begin =
        static_cast<int>(reinterpret_cast<uintptr_t>(row) % kPackBytes / sizeof(From));
    const int end = begin + std::max(pass.DepthOf(output), 0);
    const std::byte* const packs = row - begin * sizeof(From);

    auto totals = Identities<Functor, Total, kTotals>();
    const auto add = [&](const Pack<Stored<From>, kPack>& pack) {
      const auto terms = Flipped<Functor>(AsTotals<From, To>(pack), pass.flip);
      for (int k = 0; k < kPack; ++k)
        totals[k % kTotals] = Functor()(totals[k % kTotals], terms[k]);
    };
    const auto add_ragged = [&](int index) {
      Pack<Stored<From>, kPack> pack;
      for (int k = 0; k < kPack; ++k) {
        const int i = index * kPack + k;
        pack[k] = LoadTerms<Functor, From, 1>(packs + i * sizeof(From), i >= begin && i < end,
                                              pass.flip)[0];
      }
      add(pack);
    };

    int next = seat.lane;
    if (next == 0 && begin != 0) {
      add_ragged(0);
      next = lanes;
    }
    const int whole = end / kPack;
    const bool has_end = end % kPack != 0 && whole >= next && (whole & (lanes - 1)) == seat.lane;
#pragma unroll 1
    for (; next < whole; next += kTermsInFlight * lanes) {
      Pack<Stored<From>, kPack> terms[kTermsInFlight];
      for (int i = 0; i < kTermsInFlight; ++i) {
        const int index = next + i * lanes;
        terms[i] = LoadTerms<Functor, From, kPack>(packs + int64_t{index} * kPackBytes,
                                                   index < whole, pass.flip);
      }
      for (const auto& pack : terms) add(pack);
    }
    if (has_end) add_ragged(whole);

    totals = JoinLanes<Functor>(totals, pass.threads, seat.lane);
    if (seat.lane != 0 || output >= pass.outputs.size()) continue;
    for (int half = kTotals / 2; half > 0; half /= 2) {
      for (int k = 0; k < half; ++k) totals[k] = Functor()(totals[k], totals[k + half]);
    }
    const int64_t place = pass.outputs[output][0];
    const auto total =
        Finished<Functor>(Repeated<Functor>(Pack<Total, 1>{totals[0]}, pass.repeats), pass);
    VisitOutputType<Total>(pass, [&]<class T>(TypeTag<T>) { WriteOutput<T>(pass, total, place); });
  }
}

template <class Functor, class From, class To, int kPack, int kSlots>
void LaunchStrided(const GPUContext& ctx, const ReducePass& pass) {
  LaunchPass(ctx, ReduceStrided<Functor, From, To, kPack, kSlots>, pass, kSlots);
}

// For a cast that changes no value.
template <class Functor, class From, class To>
ReduceKernels ElementKernels() {
  constexpr int kSlots = sizeof(To) <= 4 ? 4 : 2;
  return {.elements = LaunchStrided<Functor, From, To, 1, kSlots>};
}

// The same, and those that read packs.
template <class Functor, class From, class To>
ReduceKernels PackedKernels() {
  constexpr int kColumnPack = std::min(kPackLanes<From>, 8);  // Each column has a total.
  return {.elements = ElementKernels<Functor, From, To>().elements,
          .rows =
              [](const GPUContext& ctx, const ReducePass& pass) {
                LaunchPass(ctx, ReduceRows<Functor, From, To>, pass, 1);
              },
          .columns = LaunchStrided<Functor, From, To, kColumnPack, 1>,
          .column_pack = kColumnPack};
}

// For any input, which is cast to `To`.
template <class Functor, class To>
ReduceKernels CastingKernels() {
  return {.elements = LaunchStrided<Functor, AnyType, To, 1, 1>};
}

}  // namespace pten::gpu

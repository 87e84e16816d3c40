// How an operator joins the reduction engine. It is a functor in funcs/reduce.h, and this kernel:
//
//   ctx.Alloc(out);
//   Reduce(ctx, FindReduceKernels<funcs::Max>, x, ReducedAxes(axis, x.dims().size()), *out);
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
            terms[slot][i] = AsTotals<T, To>(LoadTerms<Functor, T, kPack>(address, exists));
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
      const auto terms = AsTotals<From, To>(pack);
      for (int k = 0; k < kPack; ++k)
        totals[k % kTotals] = Functor()(totals[k % kTotals], terms[k]);
    };
    const auto add_ragged = [&](int index) {
      Pack<Stored<From>, kPack> pack;
      for (int k = 0; k < kPack; ++k) {
        const int i = index * kPack + k;
        pack[k] = LoadTerms<Functor, From, 1>(packs + i * sizeof(From), i >= begin && i < end)[0];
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
        terms[i] =
            LoadTerms<Functor, From, kPack>(packs + int64_t{index} * kPackBytes, index < whole);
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
    const auto total = Repeated<Functor>(Pack<Total, 1>{totals[0]}, pass.repeats);
    VisitOutputType<Total>(pass, [&]<class T>(TypeTag<T>) { WriteOutput<T>(pass, total, place); });
  }
}

template <class Functor, class From, class To, int kPack, int kSlots>
void LaunchStrided(const GPUContext& ctx, const ReducePass& pass) {
  LaunchPass(ctx, ReduceStrided<Functor, From, To, kPack, kSlots>, pass, kSlots);
}

// For a cast that changes no value.
template <class Functor, class From, class To>
ReduceKernels PackedKernels() {
  constexpr int kColumnPack = std::min(kPackLanes<From>, 8);  // Each column has a total.
  return {.elements = LaunchStrided < Functor,
          From,
          To,
          1,
          sizeof(To) == 4 ? 4 : 2 >,
          .rows =
              [](const GPUContext& ctx, const ReducePass& pass) {
                LaunchPass(ctx, ReduceRows<Functor, From, To>, pass, 1);
              },
          .columns = LaunchStrided<Functor, From, To, kColumnPack, 1>,
          .column_pack = kColumnPack};
}

template <class Functor>
ReduceKernels FindReduceKernels(DataType from, DataType to) {
  using enum DataType;
  if (to == from || to == FLOAT32) {
    if (from == FLOAT16) return PackedKernels<Functor, float16, float>();
    if (from == BFLOAT16) return PackedKernels<Functor, bfloat16, float>();
    if (from == FLOAT32) return PackedKernels<Functor, float, float>();
  }
  if (to == FLOAT64) {
    if (from == FLOAT32) return PackedKernels<Functor, float, double>();
    if (from == FLOAT64) return PackedKernels<Functor, double, double>();
  }
  if (to == INT64) {
    if (from == BOOL) return PackedKernels<Functor, bool, int64_t>();
    if (from == UINT8) return PackedKernels<Functor, uint8_t, int64_t>();
    if (from == INT32) return PackedKernels<Functor, int32_t, int64_t>();
    if (from == INT64) return PackedKernels<Functor, int64_t, int64_t>();
  }
  return VisitDataType(to, []<class To>(TypeTag<To>) {
    // A cast to a narrow integer wraps, so it too gives the same bits signed or not.
    if constexpr (std::is_base_of_v<funcs::IgnoresSign, Functor> && std::is_integral_v<To> &&
                  std::is_signed_v<To> && sizeof(To) < 4) {
      return ReduceKernels{.elements =
                               LaunchStrided<Functor, AnyType, std::make_unsigned_t<To>, 1, 1>};
    } else {
      return ReduceKernels{.elements = LaunchStrided<Functor, AnyType, To, 1, 1>};
    }
  });
}

}  // namespace pten::gpu

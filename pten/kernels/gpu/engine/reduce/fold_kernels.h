// Folds a list of terms element by element, from left to right, with a functor of funcs/reduce.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "pten/kernels/gpu/engine/launch.h"
#include "pten/kernels/gpu/engine/reduce/fold_pass.h"
#include "pten/kernels/gpu/engine/reduce/totals.h"

namespace pten::gpu {

// Adds to `totals` the terms at `address_of(k)`, for each k in [begin, end).
template <class Functor, class T, class Total, int kPack, class Index, class AddressOf>
__device__ Pack<Total, kPack> FoldTerms(Pack<Total, kPack> totals, Index begin, Index end,
                                        const AddressOf& address_of) {
#pragma unroll 1
  for (Index next = begin; next < end; next += kTermsInFlight) {
    Pack<Stored<T>, kPack> terms[kTermsInFlight];
    for (int i = 0; i < kTermsInFlight; ++i) {
      const bool exists = next + i < end;
      terms[i] = LoadTerms<Functor, T, kPack>(address_of(exists ? next + i : next), exists);
    }
    for (const auto& term : terms) totals = JoinEach<Functor>()(totals, AsTotals<T, T>(term));
  }
  return totals;
}

template <class Functor, class T, int kPack>
__global__ void __launch_bounds__(kBlockThreads, kResidentBlocks)
    FoldBatch(const __grid_constant__ TensorBatch batch) {
  using Total = ComputeType<T>;
  for (const int64_t n : ThreadRange(batch.offsets.size() - batch.first)) {
    const int64_t i = batch.first + n;
    const int64_t carried = i * int64_t{kPack * sizeof(Total)};
    const auto offsets = batch.offsets[i];
    const auto address_of = [&](int k) {
      int64_t offset = offsets[0];  // An index known only now would put them in local memory.
      for (size_t layout = 1; layout < offsets.size(); ++layout) {
        if (batch.layouts[k] == layout) offset = offsets[layout];
      }
      return batch.terms[k] + offset;
    };
    auto totals = Identities<Functor, Total, kPack>();
    if (batch.carry_in != nullptr) {
      totals = AsTotals<Total, Total>(LoadTerms<Functor, Total, kPack>(batch.carry_in + carried));
    }
    totals = FoldTerms<Functor, T>(totals, 0, batch.count, address_of);
    if (batch.carry_out != nullptr) {
      StoreTotals<Total>(totals, batch.carry_out + carried);
    } else {
      StoreTotals<T>(totals, batch.out + i * int64_t{kPack * sizeof(T)});
    }
  }
}

template <class Functor, class T, int kPack>
__global__ void __launch_bounds__(kBlockThreads, kResidentBlocks) FoldRows(const RowLists lists) {
  for (const int64_t i : ThreadRange(lists.count * lists.width.value())) {
    const auto [row, column] = lists.width.Divide(i);
    const int64_t offset = column * int64_t{kPack * sizeof(T)};
    const RowLists::Row* const list = lists.rows + row;
    const auto totals = FoldTerms<Functor, T>(Identities<Functor, ComputeType<T>, kPack>(),
                                              list[0].first_term, list[1].first_term,
                                              [&](int64_t k) { return lists.terms[k] + offset; });
    StoreTotals<T>(totals, list->out + offset);
  }
}

template <class Functor, class T, int kPack>
FoldKernels::Launchers FoldLaunchers() {
  return {[](const GPUContext& ctx, const TensorBatch& batch) {
            Launch(ctx, FoldBatch<Functor, T, kPack>,
                   GridFor(ctx, batch.offsets.size() - batch.first), batch);
          },
          [](const GPUContext& ctx, const RowLists& lists) {
            Launch(ctx, FoldRows<Functor, T, kPack>,
                   GridFor(ctx, lists.count * lists.width.value()), lists);
          }};
}

template <class Functor, class T>
FoldKernels FoldKernelsFor() {
  FoldKernels kernels = {.elements = FoldLaunchers<Functor, T, 1>(), .packs = {}};
  if constexpr (kIsHalf<T> || (std::is_arithmetic_v<T> && sizeof(T) >= 4)) {
    kernels.packs = FoldLaunchers<Functor, T, kPackLanes<T>>();
  }
  return kernels;
}

}  // namespace pten::gpu

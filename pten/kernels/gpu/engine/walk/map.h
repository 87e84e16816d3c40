// The one kernel of an elementwise operator, for all strides and sizes. Each thread finds out, for
// each operand, whether its run is one access or must be gathered.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "pten/kernels/funcs/elementwise.h"
#include "pten/kernels/gpu/engine/element_types.h"
#include "pten/kernels/gpu/engine/launch.h"
#include "pten/kernels/gpu/engine/walk/sweep.h"

namespace pten::gpu {

// A function of truth values, on four bytes at once. The compiler folds the truth table into one
// instruction. A byte at a time, masks would be bound by arithmetic.
template <class... In, class Functor, class... Word>
__device__ uint32_t MapTruths(const Functor& functor, Word... words) {
  constexpr uint32_t kLowBits = 0x7f7f7f7f;
  const uint32_t truths[] = {(((words & kLowBits) + kLowBits) | words)...};  // In the top bits.
  uint32_t result = 0;
#pragma unroll
  for (uint32_t row = 0; row < 1U << sizeof...(In); ++row) {
    [&]<size_t... k>(std::index_sequence<k...>) {
      if (functor(static_cast<In>(row >> k & 1)...)) {
        result |= (((row >> k & 1) != 0 ? truths[k] : ~truths[k]) & ...);
      }
    }
    (std::index_sequence_for<In...>());
  }
  return (result & ~kLowBits) >> 7;
}

// `Out` and `In` are the types of the elements. The functor sees their compute types.
template <class Functor, class Out, class... In>
struct Mapping {
  static constexpr int kLanes = std::min({kPackLanes<Out>, kPackLanes<In>...});

  template <class T>
  static constexpr bool kIsTruth = std::is_same_v<T, bool> ||
                                   (sizeof(T) == 1 &&
                                    std::is_base_of_v<funcs::TestsForZero, Functor>);

  template <class T>
  using WordsOf = Words<Stored<T>, kLanes>;

  __device__ static WordsOf<Out> Apply(const Functor& functor, const WordsOf<In>&... inputs) {
    if constexpr (sizeof...(In) > 0 && std::is_same_v<Out, bool> && (kIsTruth<In> && ...)) {
      WordsOf<Out> out;
      for (int i = 0; i < kLanes / 4; ++i) out[i] = MapTruths<In...>(functor, inputs[i]...);
      return out;
    } else {
      return ApplyToLanes(functor, detail::BitCast<Pack<Stored<In>, kLanes>>(inputs)...);
    }
  }

  __device__ static WordsOf<Out> ApplyToLanes(const Functor& functor,
                                              const Pack<Stored<In>, kLanes>&... inputs) {
    Pack<Stored<Out>, kLanes> out;
#pragma unroll
    for (int lane = 0; lane < kLanes; ++lane) {
      out[lane] = static_cast<Stored<Out>>(functor(static_cast<ComputeType<In>>(inputs[lane])...));
    }
    return detail::BitCast<WordsOf<Out>>(out);
  }

  template <size_t... k>
  __device__ static void Run(const Functor& functor, const Sweep& sweep,
                             std::index_sequence<k...> /*inputs*/) {
    for (const int32_t index : ThreadRange(sweep.runs())) {
      const Sweep::Place place = sweep.At<kLanes>(index);
      if (place.run.count <= 0) continue;
      sweep.Write<Stored<Out>, kLanes>(
          Apply(functor, sweep.Read<Stored<In>, kLanes>(1 + k, place)...), place);
    }
  }
};

template <class Functor, class Out, class... In>
__global__ void __launch_bounds__(kBlockThreads)
    MapRuns(const __grid_constant__ Sweep sweep, const Functor functor) {
  Mapping<Functor, Out, In...>::Run(functor, sweep, std::index_sequence_for<In...>());
}

// Sets each element of the output to `functor(inputs...)`. The output may be one of the inputs.
template <class Out, class... In, class Functor>
void MapPiece(const GPUContext& ctx, const Functor& functor, const Walk& piece) {
  static_assert(sizeof...(In) < kMaxOperands);
  const Sweep sweep(piece, Mapping<Functor, Out, In...>::kLanes, sizeof(Out));
  Launch(ctx, MapRuns<Functor, Out, In...>, GridFor(ctx, sweep.runs()), sweep, functor);
}

}  // namespace pten::gpu

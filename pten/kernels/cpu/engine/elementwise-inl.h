// The loops of an elementwise operator, which the compiler vectorises for each target.
#include <hwy/highway.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "pten/kernels/cpu/engine/blocks-inl.h"
#include "pten/kernels/cpu/engine/float_pairs-inl.h"
#include "pten/kernels/cpu/engine/streaming-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// A bool is read and written as a byte, of which any non-zero value is true.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

// Beside streaming stores, the hardware's prefetcher falls behind.
inline constexpr int64_t kStreamedReadAhead = 4 << 10;

// The blocks are those of ForEachBlock, in one loop so that the functor is vectorised once.
template <class Functor, class... In>
HWY_INLINE void Map(Functor functor, std::byte* output, int64_t count, bool may_stream,
                    const Stored<In>*... inputs) {
  using Out = Stored<std::invoke_result_t<Functor, In...>>;
  constexpr int64_t kBlock =
      std::min<int64_t>(2 * kVectorBytes, 64) / std::min({sizeof(Out), sizeof(In)...});
  auto* out = reinterpret_cast<Out*>(output);
  int64_t done = 0;
  if (count >= kBlock) {
    // In place, no element may be computed twice.
    const bool in_place = ((static_cast<const void*>(inputs) == output) || ...);
    done = in_place ? count - count % kBlock : count;
    const int64_t last = done - kBlock;
    int64_t next = in_place ? kBlock : SecondBlock<sizeof(Out), kBlock>(output, count);
    for (int64_t i = 0;; i = next, next += kBlock) {
      if (i > last) [[unlikely]] {
        if (i >= done) break;
        i = last;
      }
      // A choice of two inputs compiles to masked loads, which AMD's cores do not fetch ahead of.
      if constexpr (sizeof...(In) == 3) (Prefetch(inputs + i, 2 << 10, kBlock), ...);
      alignas(kCacheLine) Out streamed[kBlock];
      std::byte* const target = output + i * int64_t{sizeof(Out)};
      const bool streams = kVectorBytes > 16 && may_stream && BytesToCacheLine(target) == 0;
      Out* const to = streams ? streamed : out + i;
      Prefetch(to, kStoreAhead, kBlock);
#pragma omp simd
      for (int64_t j = 0; j < kBlock; ++j) to[j] = functor(static_cast<In>(inputs[i + j])...);
      if (!streams) continue;
      (Prefetch<Cache::kL2>(inputs + i, kStreamedReadAhead, kBlock), ...);
      for (int64_t k = 0; k < int64_t{sizeof(streamed)}; k += kCacheLine) {
        StreamLine(reinterpret_cast<const std::byte*>(streamed) + k, target + k);
      }
    }
  }
  for (; done < count; ++done) {
    out[done] = functor(static_cast<In>(inputs[done])...);
    asm("");  // Keeps the compiler from vectorising and unrolling these few steps.
  }
}

template <class Functor, class... In, size_t... kPositions>
HWY_INLINE void MapArrays(Functor functor, std::byte* const* arrays, int64_t count, bool may_stream,
                          std::index_sequence<kPositions...> /*positions*/) {
  Map<Functor, In...>(functor, arrays[0], count, may_stream,
                      reinterpret_cast<const Stored<In>*>(arrays[1 + kPositions])...);
}

// Maps two vectors at a time, through arrays so short that the compiler keeps them in registers.
template <class Half, class Functor, size_t... kPositions>
HWY_INLINE void MapHalves(Functor functor, std::byte* const* arrays, int64_t count, bool may_stream,
                          std::index_sequence<kPositions...> /*positions*/) {
  const hn::ScalableTag<float> d;
  constexpr int64_t kLanes = hn::MaxLanes(hn::ScalableTag<float>());
  Half* const out = As<Half>(arrays[0]);
  const Half* const inputs[] = {As<Half>(arrays[1 + kPositions])...};
  const bool streams = may_stream && BytesToCacheLine(arrays[0]) == 0;
  for (int64_t i = 0; i < count; i += 2 * kLanes) {
    float values[sizeof...(kPositions)][2 * kLanes];
    for (size_t k = 0; k < sizeof...(kPositions); ++k) {
      const auto pair = LoadTwoInAnyOrder(d, inputs[k] + i);
      hn::StoreU(pair.first, d, values[k]);
      hn::StoreU(pair.second, d, values[k] + kLanes);
    }
    float results[2 * kLanes];
#pragma omp simd
    for (int64_t j = 0; j < 2 * kLanes; ++j) results[j] = functor(values[kPositions][j]...);
    const VectorPair<hn::ScalableTag<float>> pair = {hn::LoadU(d, results),
                                                     hn::LoadU(d, results + kLanes)};
    if (streams) {
      (Prefetch<Cache::kL2>(inputs[kPositions] + i, kStreamedReadAhead), ...);
      StreamTwoAsLoaded(pair, d, out + i);
    } else {
      StoreTwoAsLoaded(pair, d, out + i);
    }
  }
}

// `Call` is Functor(In...), as one type so that it can pass through Highway's macros.
template <class Call>
struct Loop;

template <class Functor, class... In>
struct Loop<Functor(In...)> {
  static void Run(const void* functor, std::byte* const* arrays, int64_t count, bool may_stream) {
    MapArrays<Functor, In...>(*static_cast<const Functor*>(functor), arrays, count, may_stream,
                              std::index_sequence_for<In...>());
  }

  template <class Half>
  static void RunOn(const void* functor, std::byte* const* arrays, int64_t count, bool may_stream) {
    MapHalves<Half>(*static_cast<const Functor*>(functor), arrays, count, may_stream,
                    std::index_sequence_for<In...>());
  }
};

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

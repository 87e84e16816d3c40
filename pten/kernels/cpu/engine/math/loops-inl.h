// The loops of the operators that may have a vector form, for each target.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "pten/kernels/cpu/engine/element_loop.h"
#include "pten/kernels/cpu/engine/math/division-inl.h"
#include "pten/kernels/cpu/engine/math/exponentials-inl.h"
#include "pten/kernels/cpu/engine/math/powers-inl.h"
#include "pten/kernels/cpu/engine/math/sines-inl.h"
#include "pten/kernels/cpu/engine/streaming-inl.h"
#include "pten/kernels/funcs/operand_type.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// `count` is a whole number of vectors. Out of line, so that the form is compiled once.
template <class Functor, class T, class... In>
HWY_NOINLINE void MapVectors(T* out, int64_t count, bool streams, const In*... inputs) {
  const hn::ScalableTag<T> d;
  for (int64_t i = 0; i < count; i += static_cast<int64_t>(hn::Lanes(d))) {
    const auto result = Vectorized(Functor(), d, hn::LoadU(d, inputs + i)...);
    streams ? hn::Stream(result, d, out + i) : hn::StoreU(result, d, out + i);
  }
}

// `Call` is Functor(T...), as one type so that it can pass through Highway's macros.
template <class Call>
struct MathLoop;

template <class Functor, class... In>
struct MathLoop<Functor(In...)> {
  using T = std::common_type_t<In...>;
  using D = hn::ScalableTag<T>;

  static void Run(const void* functor, std::byte* const* arrays, int64_t count, LoopMode mode) {
    Map(*static_cast<const Functor*>(functor), arrays, count, mode.may_stream,
        std::index_sequence_for<In...>());
  }

 private:
  static constexpr bool kHasForm =
      HWY_NATIVE_FMA != 0 && requires(Functor functor, funcs::Each<In, hn::Vec<D>>... x) {
    Vectorized(functor, D(), x...);
  };

  template <size_t... k>
  static HWY_INLINE void Map(Functor functor, std::byte* const* arrays, int64_t count,
                             bool may_stream, std::index_sequence<k...> /*positions*/) {
    T* const out = As<T>(arrays[0]);
    const T* const inputs[] = {As<T>(arrays[1 + k])...};
    if constexpr (kHasForm) {
      constexpr int64_t kLanes = hn::MaxLanes(D());
      const int64_t whole = count - count % kLanes;
      MapVectors<Functor>(out, whole, may_stream && BytesToCacheLine(arrays[0]) == 0, inputs[k]...);
      if (whole == count) return;

      // The rest takes the same arithmetic, beside ones, which are ordinary to every form.
      T tails[sizeof...(k)][kLanes];
      (hn::StoreU(hn::Set(D(), 1), D(), tails[k]), ...);
      (std::copy_n(inputs[k] + whole, count - whole, tails[k]), ...);
      MapVectors<Functor>(tails[0], kLanes, /*streams=*/false, tails[k]...);
      std::copy_n(tails[0], count - whole, out + whole);
    } else {
#pragma omp simd
      for (int64_t i = 0; i < count; ++i) out[i] = functor(inputs[k][i]...);
    }
  }
};

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

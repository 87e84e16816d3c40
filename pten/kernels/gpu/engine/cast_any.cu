#include <cstdint>
#include <type_traits>

#include "pten/core/convert.h"
#include "pten/kernels/gpu/engine/cast_any.h"
#include "pten/kernels/gpu/engine/element_types.h"
#include "pten/kernels/gpu/engine/walk/map.h"

namespace pten::gpu {
namespace {

constexpr int kLanes = 2;

// A type that holds every `T` exactly, and converts to any other as `T` would.
template <class T>
using Widest = std::conditional_t<std::is_same_v<T, uint64_t>, T,
                                  std::conditional_t<std::is_integral_v<T>, int64_t, complex128>>;

template <class Wide>
__global__ void __launch_bounds__(kBlockThreads)
    CastThrough(const __grid_constant__ Sweep sweep, DataType from, DataType to) {
  for (const int32_t index : ThreadRange(sweep.runs())) {
    const Sweep::Place place = sweep.At<kLanes>(index);
    if (place.run.count <= 0) continue;
    Wide values[kLanes] = {};
    VisitOnDevice(from, [&]<class From>(TypeTag<From>) {
      if constexpr (std::is_same_v<Widest<From>, Wide>) {
        const auto pack =
            detail::BitCast<Pack<Stored<From>, kLanes>>(sweep.Read<Stored<From>, kLanes>(1, place));
        for (int i = 0; i < kLanes; ++i) values[i] = Convert<Wide>(static_cast<From>(pack[i]));
      }
    });
    VisitOnDevice(to, [&]<class To>(TypeTag<To>) {
      Pack<Stored<To>, kLanes> pack;
      for (int i = 0; i < kLanes; ++i) pack[i] = Convert<To>(values[i]);
      sweep.Write<Stored<To>, kLanes>(detail::BitCast<Words<Stored<To>, kLanes>>(pack), place);
    });
  }
}

}  // namespace

void CastAny(const GPUContext& ctx, const Walk& piece, DataType from, DataType to) {
  const auto kernel =
      VisitDataType(from, []<class From>(TypeTag<From>) { return &CastThrough<Widest<From>>; });
  const Sweep sweep(piece, kLanes, ElementSize(to));
  Launch(ctx, kernel, GridFor(ctx, sweep.runs()), sweep, from, to);
}

}  // namespace pten::gpu

// The two passes of each arithmetic, for eight outputs that share their taps. `Filter` reads octets
// that are `step` apart, and `Blend` reads filtered rows that are `plan.slots` apart.
#pragma once

#include <cuda_runtime.h>

#include <bit>
#include <cstdint>
#include <type_traits>

#include "pten/kernels/funcs/byte_resize.h"
#include "pten/kernels/gpu/engine/pack.h"
#include "pten/kernels/gpu/engine/resize_bytes/tile_plan.h"
#include "pten/kernels/gpu/engine/resize_bytes/words.h"

namespace pten::gpu {

// Adds a pair of taps to each sum. `Word` says whether bytes and weights are signed.
template <class Word>
__device__ void AddPair(const Octet& a, const Octet& b, int32_t weights, Eight<int32_t>& sums) {
  constexpr uint32_t kLess128 = std::is_signed_v<Word> ? 0x80808080 : 0;
  const auto pair = static_cast<Word>(weights);
  for (int i = 0; i < kOctet; i += 2) {
    const auto bytes =
        static_cast<Word>(__byte_perm(a[i / 4], b[i / 4], i % 4 == 0 ? 0x5140 : 0x7362) ^ kLess128);
    sums[i] = static_cast<int32_t>(__dp2a_lo(pair, bytes, static_cast<Word>(sums[i])));
    sums[i + 1] = static_cast<int32_t>(__dp2a_hi(pair, bytes, static_cast<Word>(sums[i + 1])));
  }
}

template <WeightFormat kFormat>
__device__ Eight<int32_t> WeighBytes(const Octet* from, int step, TapRecord taps, int pairs,
                                     funcs::Descale descale) {
  constexpr bool kSigned = kFormat >= WeightFormat::kSignedPairs;
  constexpr int kParts = kFormat == WeightFormat::kSplitPairs ? 2 : 1;
  using Word = std::conditional_t<kSigned, int32_t, uint32_t>;

  // Starting from the bias saves an addition for each output.
  const int32_t start = descale.bias + (kSigned ? taps.excess() : 0);
  descale.bias = 0;
  Eight<int32_t> sums[2] = {};
  for (int32_t& sum : sums[0].lanes) sum = start;
  const int32_t* weights = taps.weights();
  if (kFormat == WeightFormat::kOnePair) pairs = 1;
#pragma unroll 1
  do {
    const Octet a = *from;
    from += step;
    const Octet b = *from;
    from += step;
    for (int part = 0; part < kParts; ++part) AddPair<Word>(a, b, __ldg(weights++), sums[part]);
  } while (--pairs > 0);

  Eight<int32_t> result;
  for (int i = 0; i < kOctet; ++i) {
    const int32_t sum = sums[0][i] + (sums[1][i] << funcs::kLowWeightBits);
    // Without negative weights the sum is a mean, which needs no clamp.
    result[i] = kSigned ? descale(sum) : sum >> descale.shift;
  }
  return result;
}

// Pillow's and PyTorch's.
template <WeightFormat kFormat>
struct BytePasses {
  using Filtered = uint8_t;

  __device__ static Eight<int32_t> Filter(const TilePlan& plan, const Octet* from, int step,
                                          TapRecord taps) {
    return WeighBytes<kFormat>(from, step, taps, plan.column_taps.pairs, plan.filter_descale);
  }

  __device__ static Eight<int32_t> Blend(const TilePlan& plan, const uint8_t* from,
                                         TapRecord taps) {
    return WeighBytes<kFormat>(reinterpret_cast<const Octet*>(from), plan.slots >> 3, taps,
                               plan.row_taps.pairs, plan.blend_descale);
  }
};

struct OpenCVLinear {
  using Filtered = int16_t;

  __device__ static Eight<int32_t> Filter(const TilePlan& plan, const Octet* from, int step,
                                          TapRecord taps) {
    return WeighBytes<WeightFormat::kOnePair>(from, step, taps, 1, plan.filter_descale);
  }

  __device__ static Eight<int32_t> Blend(const TilePlan& plan, const int16_t* from,
                                         TapRecord taps) {
    const Eight<int16_t> a = Load<kOctet>(from);
    const Eight<int16_t> b = Load<kOctet>(from + plan.slots);
    const int32_t weights = __ldg(taps.weights());
    Eight<int32_t> result;
    for (int i = 0; i < kOctet; ++i) {
      result[i] = funcs::BlendOpenCVLinear(a[i], weights & 0xffff, b[i], weights >> 16);
    }
    return result;
  }
};

struct OpenCVCubic {
  using Filtered = int16_t;

  __device__ static Eight<int32_t> Filter(const TilePlan& plan, const Octet* from, int step,
                                          TapRecord taps) {
    return WeighBytes<WeightFormat::kSignedPairs>(from, step, taps, plan.column_taps.pairs,
                                                  plan.filter_descale);
  }

  __device__ static Eight<int32_t> Blend(const TilePlan& plan, const int16_t* from,
                                         TapRecord taps) {
    Eight<int32_t> sums = {};
#pragma unroll 1
    for (int pair = 0; pair < plan.row_taps.pairs; ++pair) {
      const Eight<int16_t> a = Load<kOctet>(from);
      from += plan.slots;
      const Eight<int16_t> b = Load<kOctet>(from);
      from += plan.slots;
      const int32_t weights = __ldg(taps.weights() + pair);
      for (int i = 0; i < kOctet; ++i) {
        sums[i] += a[i] * static_cast<int16_t>(weights) + b[i] * (weights >> 16);
      }
    }
    for (int32_t& sum : sums.lanes) sum = plan.blend_descale(sum);
    return sums;
  }
};

// Each product is rounded before it is added, as in OpenCV.
struct OpenCVArea {
  using Filtered = float;

  // Puts the byte in the fraction of 2^23. A conversion instruction has an eighth of the rate.
  __device__ static float ByteAsFloat(const Octet& octet, int i) {
    return std::bit_cast<float>(__byte_perm(octet[i / 4], 0x4b000000, 0x7650 + i % 4)) - 0x1p23F;
  }

  __device__ static Eight<float> Filter(const TilePlan& plan, const Octet* from, int step,
                                        TapRecord taps) {
    Eight<float> sums = {};
    for (int k = 0; k < 2 * plan.column_taps.pairs; ++k, from += step) {
      const Octet bytes = *from;
      const auto weight = std::bit_cast<float>(__ldg(taps.weights() + k));
      for (int i = 0; i < kOctet; ++i) sums[i] += weight * ByteAsFloat(bytes, i);
    }
    return sums;
  }

  __device__ static Eight<int32_t> Blend(const TilePlan& plan, const float* from, TapRecord taps) {
    Eight<float> sums = {};
    for (int k = 0; k < 2 * plan.row_taps.pairs; ++k, from += plan.slots) {
      const Eight<float> values = Load<kOctet>(from);
      const auto weight = std::bit_cast<float>(__ldg(taps.weights() + k));
      for (int i = 0; i < kOctet; ++i) sums[i] += weight * values[i];
    }
    Eight<int32_t> result;
    for (int i = 0; i < kOctet; ++i) result[i] = funcs::RoundToByte(sums[i] * plan.area_scale);
    return result;
  }
};

}  // namespace pten::gpu

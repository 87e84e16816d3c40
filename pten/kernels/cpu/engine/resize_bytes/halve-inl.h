// The inner loop of HalveInRuns.
#include <algorithm>

#include "pten/kernels/cpu/engine/load_planes-inl.h"
#include "pten/kernels/cpu/engine/prefetch.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128

// Adds each two neighbouring pixels, channel by channel, to `sums`.
template <int64_t kChannels, class D>
HWY_INLINE void AddPairs(D d, const std::byte* pixels, hn::Vec<D>* sums) {
  const hn::Repartition<uint8_t, D> bytes;
  hn::Vec<decltype(bytes)> planes[kChannels];
  LoadPlanes<kChannels>(bytes, pixels, planes);
#pragma GCC unroll 4
  for (int64_t c = 0; c < kChannels; ++c) {
    const auto pairs = hn::BitCast(d, planes[c]);
    sums[c] = hn::Add(sums[c], hn::Add(hn::And(pairs, hn::Set(d, 0xff)), hn::ShiftRight<8>(pairs)));
  }
}

// From two rows of pixels to `count` in each row of `planes`. The last step overlaps the one
// before.
template <int64_t kChannels>
void HalveRows(const std::byte* upper, int64_t row_stride, Patch planes, int64_t count) {
  constexpr int64_t kStep = kVectorBytes / 2;
  const hn::ScalableTag<uint16_t> d;
  const hn::RebindToSigned<decltype(d)> signed_sums;
  const hn::Rebind<uint8_t, decltype(d)> means;
  for (int64_t done = 0; done < count; done += kStep) {
    const int64_t i = std::min(done, count - kStep);
    hn::Vec<decltype(d)> sums[kChannels];
    for (auto& sum : sums) sum = hn::Set(d, 2);
#pragma GCC unroll 2
    for (int64_t row = 0; row < 2; ++row) {
      const std::byte* pixels = upper + row * row_stride + 2 * i * kChannels;
      Prefetch(pixels, 2 * row_stride, kChannels * kVectorBytes);
      AddPairs<kChannels>(d, pixels, sums);
    }
#pragma GCC unroll 4
    for (int64_t c = 0; c < kChannels; ++c) {
      hn::StoreU(hn::DemoteTo(means, hn::BitCast(signed_sums, hn::ShiftRight<2>(sums[c]))), means,
                 As<uint8_t>(planes.at(c) + i));
    }
  }
}

#endif

using RowHalver = void (*)(const std::byte*, int64_t, Patch, int64_t);

// Null where there are no vectors.
inline RowHalver RowHalverFor([[maybe_unused]] int64_t channels) {
#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128
  if (channels == 1) return HalveRows<1>;
  if (channels == 3) return HalveRows<3>;
  if (channels == 4) return HalveRows<4>;
#endif
  return nullptr;
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#include <algorithm>
#include <cstdint>

#include "pten/kernels/cpu/engine/float_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// One row of output from the input rows `above` and `below`. See PhaseTables for the rest.
template <class Element, class T = ComputeType<Element>, class Index = hwy::MakeSigned<T>>
void ConvolveRow(const T* above, const T* below, const Index* pixels, const T* weights,
                 int64_t table_length, int64_t scale, Element* out, int64_t count) {
  const hn::ScalableTag<T> d;
  const hn::RebindToSigned<decltype(d)> integers;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  const int64_t whole_pixels = lanes / scale;
  const int64_t more_phases = lanes % scale;
  int64_t pixel = 0;
  int64_t phase = scale / 2;
  for (int64_t x = 0; x < count; x += lanes) {
    const auto pattern = hn::IndicesFromVec(d, hn::LoadU(integers, pixels + phase));
    const auto has_left = hn::BitCast(d, hn::LoadU(integers, pixels + table_length + phase));
    const auto value = [&](const T* row) HWY_ATTR {
      return hn::TableLookupLanes(hn::LoadU(d, row + pixel), pattern);
    };
    const auto weight = [&](int tap)
                            HWY_ATTR { return hn::LoadU(d, weights + tap * table_length + phase); };
    auto sum = hn::Mul(weight(0), hn::And(value(above), has_left));
    sum = hn::MulAdd(weight(1), value(above + 1), sum);
    sum = hn::MulAdd(weight(2), hn::And(value(below), has_left), sum);
    sum = hn::MulAdd(weight(3), value(below + 1), sum);
    if (x + lanes <= count) {
      StoreNarrowed(sum, d, out + x);
    } else {
      Element last[hn::MaxLanes(hn::ScalableTag<T>())];
      StoreNarrowed(sum, d, last);
      std::copy_n(last, count - x, out + x);
    }
    pixel += whole_pixels;
    phase += more_phases;
    if (phase >= scale) phase -= scale, ++pixel;
  }
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

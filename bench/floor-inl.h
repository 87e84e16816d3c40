#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <algorithm>

#include "bench/floor.h"

HWY_BEFORE_NAMESPACE();
namespace pten::bench::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Reads the input as equal parts side by side, and writes the output at the same pace, in
// steps of a few cache lines.
template <FloorStyle kStyle>
void Interleaved(Traffic traffic) {
  constexpr size_t kStreams = kStyle.read_streams;
  const hn::ScalableTag<uint32_t> d;
  constexpr size_t kBlockWords = kFloorBlockBytes / sizeof(uint32_t);
  constexpr size_t kReadWords = kBlockWords / kStreams;
  const auto* from = reinterpret_cast<const uint32_t*>(traffic.input.data());
  auto* to = reinterpret_cast<uint32_t*>(traffic.output.data());
  const size_t stream_words = traffic.input.size() / sizeof(uint32_t) / kStreams;
  const size_t steps = std::max<size_t>(stream_words / kReadWords, 1);
  const size_t blocks = traffic.output.size() / kFloorBlockBytes;

  auto seen = hn::Iota(d, 1);  // Not zeros, which some CPUs store faster.
  size_t owed = 0;             // Output blocks due, times `steps`.
  for (size_t step = 0; step < steps; ++step, from += kReadWords) {
    for (size_t stream = 0; stream < kStreams && stream_words > 0; ++stream) {
      for (size_t i = 0; i < kReadWords; i += hn::Lanes(d)) {
        seen = hn::Add(seen, hn::Load(d, from + stream * stream_words + i));
      }
    }
    for (owed += blocks; owed >= steps; owed -= steps, to += kBlockWords) {
      for (size_t i = 0; i < kBlockWords; i += hn::Lanes(d)) {
        kStyle.bypasses_cache ? hn::Stream(seen, d, to + i) : hn::Store(seen, d, to + i);
      }
    }
  }
  hwy::FlushStream();
  benchmark::DoNotOptimize(hn::GetLane(seen));
}

}  // namespace pten::bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

// The inner loop of Streamer. A loop that calls it directly ends with hwy::FlushStream().
#if defined(PTEN_STREAMING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PTEN_STREAMING_INL_H
#undef PTEN_STREAMING_INL_H
#else
#define PTEN_STREAMING_INL_H
#endif

#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/cpu/engine/streaming.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// `bytes` is at least a cache line. Only whole lines are streamed.
inline void StreamRun(const std::byte* from, std::byte* to, int64_t bytes) {
  if constexpr (!kHasVectors) return MoveRun(from, to, bytes);
  const hn::ScalableTag<uint8_t> d;
  const int64_t begin = BytesToCacheLine(to);
  const int64_t end = bytes - (bytes - begin) % kCacheLine;
  if (begin > 0) MoveRun(from, to, begin);
  for (int64_t i = begin; i < end; i += kVectorBytes) {
    hn::Stream(hn::LoadU(d, As<uint8_t>(from + i)), d, As<uint8_t>(to + i));
  }
  if (end < bytes) MoveRun(from + end, to + end, bytes - end);
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

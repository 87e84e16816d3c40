// Streaming stores for inner loops. A thread that uses them ends with hwy::FlushStream().
#if defined(PTEN_STREAMING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PTEN_STREAMING_INL_H
#undef PTEN_STREAMING_INL_H
#else
#define PTEN_STREAMING_INL_H
#endif

#include <utility>

#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/cpu/engine/prefetch.h"
#include "pten/kernels/cpu/engine/streaming.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// `to` is the start of a cache line.
HWY_INLINE void StreamLine(const std::byte* from, std::byte* to) {
  if constexpr (!kHasVectors) return MoveRun(from, to, kCacheLine);
  const hn::ScalableTag<uint8_t> d;
#pragma GCC unroll 4
  for (int64_t i = 0; i < kCacheLine; i += kVectorBytes) {
    hn::Stream(hn::LoadU(d, As<uint8_t>(from + i)), d, As<uint8_t>(to + i));
  }
}

// `bytes` is at least a cache line. Only whole lines are streamed.
inline void StreamRun(const std::byte* from, std::byte* to, int64_t bytes) {
  const int64_t begin = BytesToCacheLine(to);
  const int64_t end = bytes - (bytes - begin) % kCacheLine;
  if (end < bytes) Prefetch(to, end);  // Or its ordinary stores would hold up the next run.
  if (begin > 0) MoveRun(from, to, begin);
  for (int64_t i = begin; i < end; i += kCacheLine) StreamLine(from + i, to + i);
  if (end < bytes) MoveRun(from + end, to + end, bytes - end);
}

// Streams runs as they are computed, wherever they begin. Where one goes on from the run before,
// the cache line that they share is put together here, and streamed too.
class RunStreamer {
 public:
  // `compute(i, line)` makes the line's worth of elements from `i` on. A run has at least as many.
  template <class T, class Compute>
  HWY_INLINE void Write(T* out, int64_t count, const Compute& compute) {
    constexpr int64_t kSize = sizeof(T);
    constexpr int64_t kLine = kCacheLine / kSize;
    auto* const to = reinterpret_cast<std::byte*>(out);
    int64_t i = BytesToCacheLine(to) / kSize;
    if (i > 0) {
      compute(0, As<T>(seam_ + kCacheLine));
      Join(to);
    }
    for (; i + kLine <= count; i += kLine) {
      T line[kLine];
      compute(i, line);
      StreamLine(reinterpret_cast<const std::byte*>(line), to + i * kSize);
    }
    if (i < count) {
      Finish();
      compute(count - kLine, As<T>(seam_));
      unwritten_end_ = to + count * kSize;
    }
  }

  // Writes what the last run left in the seam.
  HWY_INLINE void Finish() {
    if (unwritten_end_ == nullptr) return;
    const int64_t bytes = kCacheLine - BytesToCacheLine(unwritten_end_);
    MoveRun(seam_ + kCacheLine - bytes, std::exchange(unwritten_end_, nullptr) - bytes, bytes);
  }

 private:
  HWY_INLINE void Join(std::byte* to) {
    const int64_t bytes = BytesToCacheLine(to);
    if (to != unwritten_end_) return MoveRun(seam_ + kCacheLine, to, bytes);
    StreamLine(seam_ + bytes, to + bytes - kCacheLine);
    unwritten_end_ = nullptr;
  }

  alignas(kCacheLine) std::byte seam_[2 * kCacheLine];  // The end of a run, and the start of one.
  std::byte* unwritten_end_ = nullptr;
};

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

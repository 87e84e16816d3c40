// With channels first a group is one run of memory, which is mapped while it is still in the cache.
#include <algorithm>

#include "pten/kernels/cpu/engine/group_norm/group_norm.h"
#include "pten/kernels/cpu/engine/outer_grain.h"
#include "pten/kernels/scratch.h"

namespace pten::cpu {
namespace {

constexpr int64_t kSampleElements = 256;

// Normalises one group after another.
template <class F>
class PlaneNormalizer {
 public:
  PlaneNormalizer(const CPUContext& ctx, const GroupNorm<F>& job)
      : ctx_(ctx),
        job_(job),
        length_(job.group_channels * job.pixels),
        chunks_(CeilDiv(length_, kGroupChunk)),
        chunk_sums_(ctx, chunks_ > 1 ? chunks_ : 0) {}

  // `index` is in [batch, groups], and `group` in [groups].
  void Normalize(int64_t index, int64_t group) const {
    std::byte* x = job_.x + job_.Bytes(index * length_);
    std::byte* y = job_.y + job_.Bytes(index * length_);
    const funcs::Affine<F> map = job_.Conclude(index, Measure(x), {x}, {1, length_});
    const ChannelParameters<F> parameters = job_.parameters.From(group * job_.group_channels);
    const int64_t pixels = job_.pixels;
    const auto map_rows = [&](int64_t first, int64_t channel, Extent extent) {
      job_.loops.map_rows({x + job_.Bytes(first), job_.Bytes(pixels)},
                          {y + job_.Bytes(first), job_.Bytes(pixels)}, extent, map,
                          parameters.From(channel), job_.may_stream);
    };
    if (chunks_ == 1) return map_rows(0, 0, {job_.group_channels, pixels});
    job_.ParallelWrite(ctx_, length_, kGroupChunk, [&](int64_t begin, int64_t end) {
      while (begin < end) {
        const int64_t cols = std::min(end - begin, pixels - begin % pixels);
        const int64_t rows = cols == pixels ? (end - begin) / pixels : 1;
        map_rows(begin, begin / pixels, {rows, cols});
        begin += rows * cols;
      }
    });
  }

 private:
  funcs::Moments<F> Measure(const std::byte* x) const {
    funcs::Moments<F> moments;
    const auto measure = [&](int64_t count) { moments.Set(Sum(x, count, moments.pivot()), count); };
    measure(std::min(length_, kSampleElements));
    if (moments.Recentre() || length_ > kSampleElements) {
      measure(length_);
      if (moments.Recentre()) measure(length_);
    }
    return moments;
  }

  // `count` is the whole group, or at most a chunk.
  funcs::Deviations Sum(const std::byte* x, int64_t count, F pivot) const {
    if (count <= kGroupChunk) return job_.loops.sum_run(x, count, pivot);
    ctx_.ParallelFor(chunks_, 1, [&](int64_t begin, int64_t end) {
      for (int64_t chunk = begin; chunk < end; ++chunk) {
        const int64_t first = chunk * kGroupChunk;
        chunk_sums_[chunk] =
            job_.loops.sum_run(x + job_.Bytes(first), std::min(kGroupChunk, count - first), pivot);
      }
    });
    return TotalOf(chunk_sums_.data(), chunks_);
  }

  const CPUContext& ctx_;
  const GroupNorm<F>& job_;
  int64_t length_;
  int64_t chunks_;
  Scratch<funcs::Deviations> chunk_sums_;
};

}  // namespace

template <class F>
void NormalizePlanes(const CPUContext& ctx, const GroupNorm<F>& job) {
  const int64_t count = job.batch * job.groups;
  const int64_t bytes = job.Bytes(job.group_channels * job.pixels);
  job.ParallelWrite(ctx, count, OuterGrain(ctx, count, bytes), [&](int64_t begin, int64_t end) {
    const PlaneNormalizer<F> normalizer(ctx, job);
    for (int64_t index = begin, group = begin % job.groups; index < end; ++index) {
      normalizer.Normalize(index, group);
      if (++group == job.groups) group = 0;
    }
  });
}

template void NormalizePlanes(const CPUContext&, const GroupNorm<float>&);
template void NormalizePlanes(const CPUContext&, const GroupNorm<double>&);

}  // namespace pten::cpu

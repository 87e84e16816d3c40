// With channels first a group is one run of memory, which is mapped while it is still in the cache.
// The loop that writes it also measures the next group, so that reads and writes overlap.
#include <algorithm>

#include "pten/kernels/cpu/engine/group_norm/group_norm.h"
#include "pten/kernels/cpu/engine/outer_grain.h"
#include "pten/kernels/scratch.h"

namespace pten::cpu {
namespace {

constexpr int64_t kSampleElements = 256;

// A shorter group stays in the L1 cache, where measuring it again costs little.
constexpr int64_t kWorthASample = 16 * kSampleElements;

template <class F>
class PlaneNormalizer {
 public:
  PlaneNormalizer(const CPUContext& ctx, const GroupNorm<F>& job)
      : ctx_(ctx),
        job_(job),
        length_(job.group_channels * job.pixels),
        chunk_(kGroupChunk - (job.pixels < kLongPlane ? kGroupChunk % job.pixels : 0)),
        chunks_(std::max<int64_t>((length_ + chunk_ / 2) / chunk_, 1)),
        chunk_sums_(ctx, chunks_ > 1 ? chunks_ : 0) {}

  // The groups from `index` to `end`, in [batch, groups].
  void Normalize(int64_t index, int64_t end) const {
    std::byte* x = job_.x + job_.Bytes(index * length_);
    funcs::Moments<F> moments(PivotFor(x));
    moments.Set(Sum(x, moments.pivot()), length_);
    for (int64_t group = index % job_.groups; index < end; ++index) {
      for (int retries = 0; retries < 2 && moments.Recentre(); ++retries) {
        moments.Set(Sum(x, moments.pivot()), length_);
      }
      const funcs::Affine<F> map = job_.Conclude(index, moments, {x}, {1, length_});
      x = index + 1 < end ? x + job_.Bytes(length_) : nullptr;
      moments = funcs::Moments<F>(x != nullptr ? PivotFor(x) : 0);
      moments.Set(MapAndSum(index, group, map, x, moments.pivot()), length_);
      if (++group == job_.groups) group = 0;
    }
  }

 private:
  F PivotFor(const std::byte* x) const {
    if (length_ < kWorthASample) return 0;
    funcs::Moments<F> sample;
    sample.Set(job_.loops.sum_run(x, kSampleElements, 0), kSampleElements);
    sample.Recentre();
    return sample.pivot();
  }

  funcs::Deviations Sum(const std::byte* x, F pivot) const {
    return SumOverChunks([&](int64_t first, int64_t count) {
      return job_.loops.sum_run(x + job_.Bytes(first), count, pivot);
    });
  }

  // Maps one group, and gives the deviations of the one at `next` unless that is null.
  funcs::Deviations MapAndSum(int64_t index, int64_t group, const funcs::Affine<F>& map,
                              const std::byte* next, F next_pivot) const {
    return SumOverChunks([&](int64_t first, int64_t count) {
      const int64_t offset = job_.Bytes(index * length_ + first);
      const int64_t channel = group * job_.group_channels + first / job_.pixels;
      const PlaneRun<F> run = {.x = job_.x + offset,
                               .y = job_.y + offset,
                               .count = count,
                               .pixels = job_.pixels,
                               .first_pixel = first % job_.pixels,
                               .map = map,
                               .parameters = job_.parameters.From(channel)};
      return job_.loops.map_planes(run, next != nullptr ? next + job_.Bytes(first) : nullptr,
                                   next_pivot, job_.may_stream);
    });
  }

  // Chunks are whole channels, if those are short. The last takes what is left over, so none is
  // short.
  template <class Summer>
  funcs::Deviations SumOverChunks(const Summer& sum) const {
    if (chunks_ == 1) return sum(0, length_);
    job_.ParallelWrite(ctx_, chunks_, 1, [&](int64_t chunk, int64_t end) {
      for (; chunk < end; ++chunk) {
        const int64_t first = chunk * chunk_;
        chunk_sums_[chunk] = sum(first, chunk + 1 < chunks_ ? chunk_ : length_ - first);
      }
    });
    return TotalOf(chunk_sums_.data(), chunks_);
  }

  const CPUContext& ctx_;
  const GroupNorm<F>& job_;
  int64_t length_;
  int64_t chunk_;
  int64_t chunks_;
  Scratch<funcs::Deviations> chunk_sums_;
};

}  // namespace

template <class F>
void NormalizePlanes(const CPUContext& ctx, const GroupNorm<F>& job) {
  const int64_t count = job.batch * job.groups;
  const int64_t bytes = job.Bytes(job.group_channels * job.pixels);
  job.ParallelWrite(ctx, count, OuterGrain(ctx, count, bytes), [&](int64_t begin, int64_t end) {
    PlaneNormalizer<F>(ctx, job).Normalize(begin, end);
  });
}

template void NormalizePlanes(const CPUContext&, const GroupNorm<float>&);
template void NormalizePlanes(const CPUContext&, const GroupNorm<double>&);

}  // namespace pten::cpu

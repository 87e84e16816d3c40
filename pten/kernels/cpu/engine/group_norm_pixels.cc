// With channels last the groups of an image are interleaved, so all are measured at once: vectors
// run along a row of pixels, and the sums of its columns are gathered by group afterwards.
#include <algorithm>

#include "pten/kernels/cpu/engine/group_norm.h"
#include "pten/kernels/cpu/engine/outer_grain.h"
#include "pten/kernels/cpu/engine/scratch.h"

namespace pten::cpu {
namespace {

constexpr int64_t kChunkElements = 1 << 16;

// The pixels in a row: enough to make it long and a whole number of the widest vectors, as long as
// that leaves a band of rows.
int64_t PixelsPerRow(int64_t pixels, int64_t channels) {
  constexpr int64_t kWidestVector = 16;
  constexpr int64_t kShortRow = 128;
  constexpr int64_t kLongRow = 2048;
  int64_t count = 1;
  const auto would_gain = [&](int64_t width) {
    return width < kShortRow || (width % kWidestVector != 0 && width < kLongRow);
  };
  while (would_gain(count * channels) && 2 * count * kBandRows <= pixels) count *= 2;
  return count;
}

// Normalises one image after another.
template <class F>
class PixelNormalizer {
 public:
  PixelNormalizer(const CPUContext& ctx, const GroupNorm<F>& job)
      : ctx_(ctx),
        job_(job),
        length_(job.pixels * job.channels()),
        width_(PixelsPerRow(job.pixels, job.channels()) * job.channels()),
        chunk_length_(std::clamp<int64_t>(kChunkElements / (kBandRows * width_), 8, kMaxChain) *
                      kBandRows * width_),
        chunks_(CeilDiv(length_, chunk_length_)),
        moments_(ctx, job.groups),
        chunk_sums_(ctx, job.groups * chunks_),
        columns_(ctx, 3 * width_),
        maps_{&columns_[0], &columns_[width_], &columns_[2 * width_]} {}

  void Normalize(int64_t image) const {
    std::byte* x = job_.x + Bytes(image * length_);
    std::byte* y = job_.y + Bytes(image * length_);
    Measure(x);
    SetMaps(image, x);
    ctx_.ParallelFor(length_, chunk_length_, [&](int64_t begin, int64_t end) {
      ForRows(begin, end, [&](int64_t first, Extent extent) {
        job_.loops.map_columns(x + Bytes(first), y + Bytes(first), extent, maps_, job_.may_stream);
      });
    });
  }

 private:
  int64_t Bytes(int64_t elements) const { return elements * job_.element_size; }

  // Visits the whole rows among the elements [begin, end), and then the pixels that are left.
  template <class Visitor>
  void ForRows(int64_t begin, int64_t end, const Visitor& visit) const {
    const int64_t rest = (end - begin) % width_;
    visit(begin, Extent{(end - begin) / width_, width_});
    if (rest != 0) visit(end - rest, Extent{1, rest});
  }

  // Repeats the values of a row's first pixel along it.
  void Repeat(F* columns) const {
    for (int64_t done = job_.channels(); done < width_; done *= 2) {
      std::copy_n(columns, done, columns + done);
    }
  }

  void Measure(std::byte* x) const {
    std::fill_n(moments_.data(), job_.groups, funcs::Moments<F>());
    std::fill_n(maps_.pivot, width_, 0);
    const int64_t rows = length_ / width_;
    // The sample is spread out, because the corner of an image is often unlike the rest.
    const int64_t spacing = rows / kBandRows;
    const bool samples = spacing > 1;
    if (samples) {
      const Scratch<F> sums = ColumnSums();
      const Patch sample = {x + Bytes(spacing / 2 * width_), Bytes(spacing * width_)};
      job_.loops.sum_columns(sample, {kBandRows, width_}, maps_.pivot, &sums[0], &sums[width_]);
      CollectGroups(sums, 0);
      SetMoments(1, kBandRows * width_ / job_.groups);
    } else {
      MeasureAll(x);
    }
    if (Recentre() || samples) {
      MeasureAll(x);
      if (Recentre()) MeasureAll(x);
    }
  }

  void MeasureAll(std::byte* x) const {
    ctx_.ParallelFor(chunks_, 1, [&](int64_t begin, int64_t end) {
      for (int64_t chunk = begin; chunk < end; ++chunk) {
        const Scratch<F> sums = ColumnSums();
        ForRows(chunk * chunk_length_, std::min(length_, (chunk + 1) * chunk_length_),
                [&](int64_t first, Extent extent) {
                  job_.loops.sum_columns({x + Bytes(first), Bytes(width_)}, extent, maps_.pivot,
                                         &sums[0], &sums[width_]);
                });
        CollectGroups(sums, chunk);
      }
    });
    SetMoments(chunks_, length_ / job_.groups);
  }

  // Zeros: a row of sums, and then a row of sums of squares.
  Scratch<F> ColumnSums() const {
    Scratch<F> sums(ctx_, 2 * width_);
    std::fill_n(sums.data(), 2 * width_, 0);
    return sums;
  }

  void CollectGroups(const Scratch<F>& sums, int64_t chunk) const {
    for (int64_t group = 0; group < job_.groups; ++group) {
      funcs::Deviations total;
      for (int64_t first = group * job_.group_channels; first < width_; first += job_.channels()) {
        for (int64_t col = first; col < first + job_.group_channels; ++col) {
          total += {sums[col], sums[width_ + col]};
        }
      }
      chunk_sums_[group * chunks_ + chunk] = total;
    }
  }

  void SetMoments(int64_t chunks, int64_t count) const {
    for (int64_t group = 0; group < job_.groups; ++group) {
      moments_[group].Set(TotalOf(&chunk_sums_[group * chunks_], chunks), count);
    }
  }

  // Whether any pivot moved.
  bool Recentre() const {
    bool moved = false;
    for (int64_t group = 0; group < job_.groups; ++group) {
      if (!moments_[group].Recentre()) continue;
      moved = true;
      std::fill_n(maps_.pivot + group * job_.group_channels, job_.group_channels,
                  moments_[group].pivot());
    }
    if (moved) Repeat(maps_.pivot);
    return moved;
  }

  void SetMaps(int64_t image, std::byte* x) const {
    for (int64_t group = 0, channel = 0; group < job_.groups; ++group) {
      const funcs::Affine<F> standardise = job_.Conclude(
          image * job_.groups + group, moments_[group],
          {x + Bytes(channel), Bytes(job_.channels())}, {job_.pixels, job_.group_channels});
      for (const int64_t end = channel + job_.group_channels; channel < end; ++channel) {
        const funcs::Affine<F> map = job_.parameters.After(standardise, channel);
        maps_.pivot[channel] = map.pivot;
        maps_.scale[channel] = map.scale;
        maps_.shift[channel] = map.shift;
      }
    }
    for (F* columns : {maps_.pivot, maps_.scale, maps_.shift}) Repeat(columns);
  }

  const CPUContext& ctx_;
  const GroupNorm<F>& job_;
  int64_t length_;  // Of an image, in elements, like the next two.
  int64_t width_;
  int64_t chunk_length_;
  int64_t chunks_;
  Scratch<funcs::Moments<F>> moments_;
  Scratch<funcs::Deviations> chunk_sums_;  // [groups, chunks].
  Scratch<F> columns_;
  ColumnMaps<F> maps_;
};

}  // namespace

template <class F>
void NormalizePixels(const CPUContext& ctx, const GroupNorm<F>& job) {
  const int64_t bytes = job.pixels * job.channels() * job.element_size;
  ctx.ParallelFor(job.batch, OuterGrain(ctx, job.batch, bytes), [&](int64_t begin, int64_t end) {
    const PixelNormalizer<F> normalizer(ctx, job);
    for (int64_t image = begin; image < end; ++image) normalizer.Normalize(image);
  });
}

template void NormalizePixels(const CPUContext&, const GroupNorm<float>&);
template void NormalizePixels(const CPUContext&, const GroupNorm<double>&);

}  // namespace pten::cpu

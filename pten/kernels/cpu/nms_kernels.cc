// A candidate is compared only with the boxes that were kept, a vector of them at a time, until one
// suppresses it. So the memory is linear in the boxes.
#include <algorithm>
#include <cstring>
#include <optional>
#include <vector>

#include "pten/core/kernel_registry.h"
#include "pten/infermeta/boxes.h"
#include "pten/kernels/cpu/engine/float_blocks.h"
#include "pten/kernels/cpu/engine/overlaps.h"
#include "pten/kernels/cpu/engine/scratch_budget.h"
#include "pten/kernels/multiclass_nms.h"
#include "pten/kernels/nms.h"
#include "pten/kernels/scratch.h"

namespace pten::cpu {
namespace {

// Pairs of boxes, or scores, that are worth a thread.
constexpr int64_t kGrainComparisons = 1 << 15;

template <class Overlap>
class KeptBoxes {
 public:
  using T = typename Overlap::T;
  using Chunk = KeptChunk<T>;

  // For queues of up to `longest` boxes.
  KeptBoxes(const CPUContext& ctx, const funcs::Suppression<Overlap>& rule, const T* boxes,
            int64_t longest)
      : rule_(rule),
        boxes_(boxes),
        any_above_(AnyAboveFor<Overlap>(ctx.simd_target())),
        chunks_(ctx, CeilDiv(std::min(longest, rule.most_kept), Chunk::kSize)) {}

  void Clear() {
    count_ = 0;
    threshold_ = rule_.threshold;
  }

  bool is_full() const { return count_ == rule_.most_kept; }
  int64_t whole_chunks() const { return count_ / Chunk::kSize; }

  // Whether one of the chunks [begin, end) suppresses the box.
  bool Suppresses(int64_t box, int64_t begin, int64_t end) const {
    return any_above_(rule_.overlap, threshold_, RectAt(box), chunks_.subspan(begin, end - begin));
  }

  // Keeps the box unless a chunk from `begin` on suppresses it, and says whether it did.
  bool Offer(int64_t box, int64_t begin = 0) {
    if (is_full() || Suppresses(box, begin, CeilDiv(count_, Chunk::kSize))) return false;
    // The first of a chunk fills it. A repeat changes no verdict, and spares the loop a remainder.
    const funcs::Rect<T> rect = RectAt(box);
    Chunk& chunk = chunks_[whole_chunks()];
    const int64_t slot = count_++ % Chunk::kSize;
    if (slot == 0) {
      for (int64_t i = 1; i < Chunk::kSize; ++i) chunk.Set(i, rect);
    }
    chunk.Set(slot, rect);
    threshold_ = rule_.After(threshold_);
    return true;
  }

 private:
  funcs::Rect<T> RectAt(int64_t box) const { return rule_.overlap.Prepare(boxes_ + 4 * box); }

  funcs::Suppression<Overlap> rule_;
  const T* boxes_;
  AnyAboveLoop<Overlap> any_above_;
  Scratch<Chunk> chunks_;
  int64_t count_ = 0;
  T threshold_ = rule_.threshold;
};

// Threads sift a wave of candidates through the boxes that were kept before it, which is nearly all
// of the work. Then the rest of the wave take their turns. The threshold must be constant.
template <class Overlap>
void SuppressQueue(const CPUContext& ctx, std::span<const int64_t> boxes, KeptBoxes<Overlap>* kept,
                   uint8_t* verdicts) {
  constexpr int64_t kWave = 512;
  constexpr int64_t kCachedChunks = 16;
  kept->Clear();
  for (int64_t wave = 0; wave < std::ssize(boxes) && !kept->is_full(); wave += kWave) {
    const int64_t size = std::min(kWave, std::ssize(boxes) - wave);
    const int64_t settled = kept->whole_chunks();
    std::fill_n(verdicts + wave, size, 1);
    const int64_t grain =
        std::max<int64_t>(kGrainComparisons / (settled * KeptBoxes<Overlap>::Chunk::kSize + 1), 64);
    ctx.ParallelFor(settled > 0 ? size : 0, grain, [&](int64_t begin, int64_t end) {
      for (int64_t chunk = 0; chunk < settled; chunk += kCachedChunks) {
        const int64_t last = std::min(chunk + kCachedChunks, settled);
        for (int64_t i = wave + begin; i < wave + end; ++i) {
          if (verdicts[i] != 0 && kept->Suppresses(boxes[i], chunk, last)) verdicts[i] = 0;
        }
      }
    });
    for (int64_t i = wave; i < wave + size; ++i) {
      verdicts[i] = verdicts[i] != 0 && kept->Offer(boxes[i], settled);
    }
  }
}

struct Device {
  static void Download(const CPUContext& /*ctx*/, void* to, const void* from, size_t bytes) {
    std::memcpy(to, from, bytes);
  }
  static constexpr auto Upload = Download;

  template <class Overlap, class T>
  static Verdicts Suppress(const CPUContext& ctx, const funcs::Suppression<Overlap>& rule,
                           const T* boxes, const BoxQueues& queued) {
    Verdicts verdicts(queued.boxes.size());
    const auto run = [&](std::span<const BoxQueues::Queue> queues) {
      if (queues.empty()) return;
      KeptBoxes kept(ctx, rule, boxes,
                     std::ranges::max(queues, {}, &BoxQueues::Queue::size).size());
      for (const auto [begin, end] : queues) {
        SuppressQueue(ctx, std::span(queued.boxes).subspan(begin, end - begin), &kept,
                      &verdicts[begin]);
      }
    };
    // A long queue has work for all threads. The others go to one each.
    constexpr int64_t kLongQueue = 4096;
    constexpr int64_t kGrainBoxes = 512;
    std::vector<BoxQueues::Queue> queues = queued.queues;
    const auto is_short = [](const BoxQueues::Queue& queue) { return queue.size() < kLongQueue; };
    const int64_t count = std::partition(queues.begin(), queues.end(), is_short) - queues.begin();
    run(std::span(queues).subspan(count));
    const int64_t grain = kGrainBoxes * count / (std::ssize(verdicts) + 1) + 1;
    ctx.ParallelFor(count, grain, [&](int64_t begin, int64_t end) {
      run(std::span(queues).subspan(begin, end - begin));
    });
    return verdicts;
  }
};

// One thread's suppression of rows. A heap yields their candidates in order, since a row is usually
// done long before its last.
template <class T>
class RowSuppressor {
 public:
  RowSuppressor(const CPUContext& ctx, const T* bboxes, T score_threshold, MulticlassNms* job)
      : job_(job),
        score_threshold_(score_threshold),
        find_above_(BoxLoops<T>::For(ctx.simd_target()).find_above),
        scores_(ctx, job->scores()),
        candidates_(ctx, job->longest_row()),
        kept_(ctx, job->Rule<T>(), bboxes, job->Admitted(job->longest_row())) {}

  void Run(const ClassRow& row) {
    const auto is_worse = [](const auto& a, const auto& b) { return kIsBetter(b, a); };
    const auto begin = candidates_.begin();
    const auto end = begin + Collect(row);
    std::make_heap(begin, end, is_worse);
    kept_.Clear();
    auto survivors = end;  // They gather behind the heap as it shrinks.
    for (auto heap_end = end; end - heap_end < job_->Admitted(end - begin) && !kept_.is_full();) {
      std::pop_heap(begin, heap_end--, is_worse);
      if (kept_.Offer(heap_end->box)) *--survivors = *heap_end;
    }
    if (survivors != end) job_->Add(row, {survivors, end});
  }

 private:
  static constexpr int kBlock = 1024;

  // A box that cannot make the result could suppress only others that cannot, so it is left out.
  int64_t Collect(const ClassRow& row) {
    const T too_low = std::nextafter(static_cast<T>(job_->ScoreToReach(row)),
                                     -std::numeric_limits<T>::infinity());
    const T threshold = std::max(score_threshold_, too_low);
    int64_t total = 0;
    for (int64_t first = 0; first < row.size; first += kBlock) {
      const auto count = static_cast<int>(std::min<int64_t>(kBlock, row.size - first));
      const T* scores = scores_.Read(row.first_score + first, count);
      int found[kBlock];
      for (const int i : std::span(found, find_above_(scores, count, threshold, found))) {
        candidates_[total++] = row.DetectionAt(first + i, scores[i]);
      }
    }
    return total;
  }

  MulticlassNms* job_;
  T score_threshold_;
  decltype(BoxLoops<T>::find_above) find_above_;
  FloatBlocks<T, kBlock> scores_;
  Scratch<funcs::Detection> candidates_;
  KeptBoxes<funcs::PaddleOverlap<T>> kept_;
};

template <class T, class Context>
void MulticlassNmsKernel(const Context& ctx, const DenseTensor& bboxes, const DenseTensor& scores,
                         const MulticlassNmsOptions& options,
                         const std::optional<DenseTensor>& rois_num, DenseTensor* out,
                         DenseTensor* index, DenseTensor* nms_rois_num) {
  int32_t* const counts = ctx.template Alloc<int32_t>(nms_rois_num);
  MulticlassNms job(ctx, scores, options, rois_num);
  const T* const boxes = bboxes.data<T>();

  constexpr int64_t kScratchBytes = 15 << 20;
  const int64_t row_size = std::max<int64_t>(job.longest_row(), 256);
  const int64_t thread_bytes =
      row_size * int64_t{sizeof(funcs::Detection) + sizeof(funcs::Rect<T>)};
  const int64_t grain = std::max(CeilDiv(kGrainComparisons, row_size),
                                 GrainWithin(ctx, job.row_count(), thread_bytes, kScratchBytes));
  ctx.ParallelFor(job.row_count(), grain, [&](int64_t begin, int64_t end) {
    RowSuppressor<T> suppressor(ctx, boxes, static_cast<T>(options.score_threshold), &job);
    for (int64_t row = begin; row < end; ++row) suppressor.Run(job.RowAt(row));
  });

  const std::vector<funcs::Detection> found = job.Finish({counts, counts + nms_rois_num->numel()});
  T* rows = ctx.template Alloc<T>(&out->Resize({std::ssize(found), 6}));
  int32_t* indices = ctx.template Alloc<int32_t>(&index->Resize({std::ssize(found), 1}));
  for (size_t i = 0; i < found.size(); ++i) {
    funcs::WriteDetection(found[i], boxes, rows + 6 * i);
    indices[i] = found[i].box;
  }
}

template <class T, class Context>
constexpr auto& NmsKernelFor = NmsKernel<Device, ComputeType<T>, Context>;
template <class T, class Context>
constexpr auto& MulticlassNmsKernelFor = MulticlassNmsKernel<ComputeType<T>, Context>;

}  // namespace
}  // namespace pten::cpu

PT_REGISTER_KERNEL(nms, CPU, ALL_LAYOUT, pten::cpu::NmsKernelFor, pten::FloatTypes) {
  pten::DescribeNmsInputs(kernel_key.dtype(), kernel);
}
PT_REGISTER_KERNEL(multiclass_nms, CPU, ALL_LAYOUT, pten::cpu::MulticlassNmsKernelFor,
                   pten::FloatTypes) {
  pten::MulticlassNms::DescribeInputs(kernel_key.dtype(), kernel);
}

// The device scans the scores, sorts and compares boxes. The host, which must wait for the size of
// the result anyway, does the bookkeeping on the few that are left.
#include <algorithm>
#include <functional>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "pten/core/kernel_registry.h"
#include "pten/infermeta/boxes.h"
#include "pten/kernels/gpu/engine/suppress.h"
#include "pten/kernels/gpu/engine/warp.h"
#include "pten/kernels/multiclass_nms.h"
#include "pten/kernels/scratch.h"

namespace pten::gpu {
namespace {

// Candidates that are sorted and suppressed at once, which bounds the scratch space.
constexpr int64_t kBatchCandidates = 1 << 18;

struct Device {
  static void Download(const GPUContext& ctx, void* to, const void* from, size_t bytes) {
    ctx.Download(to, from, bytes);
  }
  static void Upload(const GPUContext& ctx, void* to, const void* from, size_t bytes) {
    ctx.Upload(to, from, bytes);
  }
  static Verdicts Suppress(const GPUContext& ctx, const auto&... arguments) {
    return gpu::Suppress(ctx, arguments...);
  }
};

template <class T>
Scratch<T> ToDevice(const GPUContext& ctx, const std::vector<T>& values) {
  Scratch<T> copy(ctx, std::ssize(values));
  ctx.Upload(copy.data(), values.data(), copy.size_bytes());
  return copy;
}

template <class T>
std::vector<T> ToHost(const GPUContext& ctx, const Scratch<T>& values) {
  std::vector<T> copy(values.size());
  ctx.Download(copy.data(), values.data(), values.size_bytes());
  return copy;
}

// A block for each row.
template <class Element, class T>
__global__ void CountCandidates(const Element* scores, T threshold, const ClassRow* rows,
                                int64_t row_count, int* counts) {
  for (const int64_t r : BlockRange(row_count)) {
    const ClassRow row = rows[r];
    int count = 0;
    for (const int64_t i : RangeInBlock<int64_t>(row.size)) {
      count += T(scores[row.first_score + i]) > threshold ? 1 : 0;
    }
    count = BlockReduce(count, std::plus());
    if (threadIdx.x == 0) counts[r] = count;
  }
}

// A block moves a row's candidates, in order, to the front of `width` keys, and notes where each
// came from. The other keys are minus infinity, which no candidate is.
template <class Element, class T>
__global__ void CollectCandidates(const Element* scores, T threshold, const ClassRow* rows,
                                  int64_t row_count, int64_t width, T* keys, int* places) {
  PT_SHARED(found_by_warp, int[kWarpSize]);
  for (const int64_t r : BlockRange(row_count)) {
    const ClassRow row = rows[r];
    int64_t total = 0;
    for (int64_t first = 0; first < row.size; first += blockDim.x) {
      const int64_t i = first + threadIdx.x;
      const T score = i < row.size ? T(scores[row.first_score + i]) : threshold;
      const unsigned found = __ballot_sync(kAllLanes, score > threshold);
      if (LaneIndex() == 0) found_by_warp[WarpIndex()] = __popc(found);
      __syncthreads();
      int64_t slot = r * width + total + __popc(found & ((1U << LaneIndex()) - 1));
      for (int warp = 0; warp < static_cast<int>(blockDim.x) / kWarpSize; ++warp) {
        if (warp < WarpIndex()) slot += found_by_warp[warp];
        total += found_by_warp[warp];
      }
      if (score > threshold) {
        keys[slot] = score;
        places[slot] = static_cast<int>(i);
      }
      __syncthreads();
    }
    for (const int64_t i : RangeInBlock(width - total)) {
      keys[r * width + total + i] = -std::numeric_limits<T>::infinity();
      places[r * width + total + i] = 0;
    }
  }
}

// The best `admitted` of each row's `width`.
template <class T>
__global__ void ListBest(const T* keys, const int* places, const int64_t* ranking,
                         const ClassRow* rows, int64_t width, int64_t admitted, int64_t count,
                         funcs::Detection* best) {
  for (const int64_t i : ThreadRange(count)) {
    const int64_t r = i / admitted;
    const int64_t slot = r * width + ranking[r * width + i % admitted];
    best[i] = rows[r].DetectionAt(places[slot], keys[slot]);
  }
}

template <class T>
__global__ void WriteDetections(const funcs::Detection* found, int64_t count, const T* bboxes,
                                T* out, int32_t* index) {
  for (const int64_t i : ThreadRange(count)) {
    funcs::WriteDetection(found[i], bboxes, out + 6 * i);
    index[i] = found[i].box;
  }
}

// Rows that have candidates, and how many.
struct RowBatch {
  std::vector<ClassRow> rows;
  std::vector<int64_t> counts;
  int64_t width = 0;  // The most.
};

template <class Element, class T = ComputeType<Element>>
class RowSuppressor {
 public:
  RowSuppressor(const GPUContext& ctx, const T* bboxes, T score_threshold, MulticlassNms* job)
      : ctx_(ctx), bboxes_(bboxes), score_threshold_(score_threshold), job_(job) {}

  void Run() const {
    std::vector<ClassRow> rows(job_->row_count());
    for (int64_t r = 0; r < std::ssize(rows); ++r) rows[r] = job_->RowAt(r);
    const Scratch<int> on_device(ctx_, std::ssize(rows));
    Launch(ctx_, CountCandidates<Element, T>, BlockForEach(rows), scores(), score_threshold_,
           ToDevice(ctx_, rows).data(), std::ssize(rows), on_device.data());
    const std::vector<int> counts = ToHost(ctx_, on_device);

    RowBatch batch;
    for (size_t r = 0; r < rows.size(); ++r) {
      if (job_->Admitted(counts[r]) == 0) continue;
      if (std::max<int64_t>(batch.width, counts[r]) * (std::ssize(batch.rows) + 1) >
          kBatchCandidates) {
        SuppressBatch(std::exchange(batch, {}));
      }
      batch.rows.push_back(rows[r]);
      batch.counts.push_back(counts[r]);
      batch.width = std::max<int64_t>(batch.width, counts[r]);
    }
    SuppressBatch(batch);
  }

 private:
  const Element* scores() const { return job_->scores().template data<Element>(); }

  Grid BlockForEach(const std::vector<ClassRow>& rows) const {
    const int64_t threads =
        std::min<int64_t>(RoundUp(job_->longest_row(), kWarpSize), kBlockThreads);
    return {BlocksFor(ctx_, std::ssize(rows)), static_cast<unsigned>(threads)};
  }

  // For each row, as many as the fullest admits, from the best to the worst.
  std::vector<funcs::Detection> Rank(const RowBatch& batch) const {
    const int64_t count = std::ssize(batch.rows);
    const Scratch<ClassRow> rows = ToDevice(ctx_, batch.rows);
    const DenseTensor keys(ctx_.allocator(), {DataTypeOf<T>(), {count, batch.width}});
    const Scratch<int> places(ctx_, keys.numel());
    Launch(ctx_, CollectCandidates<Element, T>, BlockForEach(batch.rows), scores(),
           score_threshold_, rows.data(), count, batch.width, keys.data<T>(), places.data());
    const DenseTensor ranking = RankByScore(ctx_, keys);
    const int64_t admitted = job_->Admitted(batch.width);
    const Scratch<funcs::Detection> best(ctx_, count * admitted);
    Launch(ctx_, ListBest<T>, GridFor(ctx_, count * admitted), keys.data<T>(), places.data(),
           ranking.data<int64_t>(), rows.data(), batch.width, admitted, count * admitted,
           best.data());
    return ToHost(ctx_, best);
  }

  void SuppressBatch(const RowBatch& batch) const {
    if (batch.rows.empty()) return;
    const std::vector<funcs::Detection> ranked = Rank(batch);
    const auto candidates_of = [&](size_t r) {
      return std::span(ranked).subspan(r * job_->Admitted(batch.width),
                                       job_->Admitted(batch.counts[r]));
    };
    BoxQueues queued;
    for (size_t r = 0; r < batch.rows.size(); ++r) {
      const int64_t begin = std::ssize(queued.boxes);
      for (const funcs::Detection& candidate : candidates_of(r))
        queued.boxes.push_back(candidate.box);
      queued.queues.push_back({begin, std::ssize(queued.boxes)});
    }
    const Verdicts verdicts = Suppress(ctx_, job_->Rule<T>(), bboxes_, queued);
    auto verdict = verdicts.begin();
    for (size_t r = 0; r < batch.rows.size(); ++r) {
      std::vector<funcs::Detection> survivors;
      for (const funcs::Detection& candidate : candidates_of(r)) {
        if (*verdict++ != 0) survivors.push_back(candidate);
      }
      job_->Add(batch.rows[r], survivors);
    }
  }

  const GPUContext& ctx_;
  const T* bboxes_;
  T score_threshold_;
  MulticlassNms* job_;
};

template <class Element, class Context>
void MulticlassNmsKernel(const Context& ctx, const DenseTensor& bboxes, const DenseTensor& scores,
                         const MulticlassNmsOptions& options,
                         const std::optional<DenseTensor>& rois_num, DenseTensor* out,
                         DenseTensor* index, DenseTensor* nms_rois_num) {
  using T = ComputeType<Element>;
  ctx.Alloc(nms_rois_num);
  MulticlassNms job(ctx, scores, options, rois_num);
  if (job.row_count() > 0) {
    RowSuppressor<Element>(ctx, bboxes.data<T>(), static_cast<T>(options.score_threshold), &job)
        .Run();
  }

  std::vector<int32_t> counts(nms_rois_num->numel());
  const std::vector<funcs::Detection> found = job.Finish(counts);
  ctx.Upload(nms_rois_num->data(), counts.data(), counts.size() * sizeof(int32_t));
  const int64_t total = std::ssize(found);
  ctx.Alloc(&out->Resize({total, 6}));
  ctx.Alloc(&index->Resize({total, 1}));
  if (total == 0) return;
  Launch(ctx, WriteDetections<T>, GridFor(ctx, total), ToDevice(ctx, found).data(), total,
         bboxes.data<T>(), out->data<T>(), index->data<int32_t>());
}

template <class T, class Context>
constexpr auto& NmsKernelFor = NmsKernel<Device, ComputeType<T>, Context>;

}  // namespace
}  // namespace pten::gpu

PT_REGISTER_KERNEL(nms, GPU, ALL_LAYOUT, pten::gpu::NmsKernelFor, pten::FloatTypes) {
  pten::DescribeNmsInputs(kernel_key.dtype(), kernel);
}
PT_REGISTER_KERNEL(multiclass_nms, GPU, ALL_LAYOUT, pten::gpu::MulticlassNmsKernel,
                   pten::FloatTypes) {
  pten::MulticlassNms::DescribeInputs(kernel_key.dtype(), kernel);
}

// Each round settles the next window of every queue, a block for each. Then the whole grid compares
// the rest of those queues with the boxes that the round kept. In place of a matrix of overlaps, a
// candidate remembers only the largest so far, which also serves a threshold that falls.
#include <algorithm>
#include <functional>
#include <limits>
#include <vector>

#include "pten/kernels/gpu/engine/records.h"
#include "pten/kernels/gpu/engine/suppress.h"
#include "pten/kernels/gpu/engine/warp.h"
#include "pten/kernels/scratch.h"

namespace pten::gpu {
namespace {

constexpr int kWindow = 512;

template <class T>
struct QueueState {
  int64_t begin, end;
  int64_t kept;
  int fresh;  // Of those, in the last round.
  T threshold;
};

template <class Overlap>
struct Round {
  using T = typename Overlap::T;

  __device__ funcs::Rect<T> RectAt(int64_t position) const {
    return rule.overlap.Prepare(LoadRecord<4>(boxes + 4 * indices[position]).data());
  }
  __device__ T LargestAt(int64_t position) const {
    return offset > 0 ? largest[position] : -std::numeric_limits<T>::infinity();
  }

  funcs::Suppression<Overlap> rule;
  const T* boxes;
  const int64_t* indices;
  QueueState<T>* queues;  // The longest first.
  T* largest;             // For each position.
  funcs::Rect<T>* fresh;  // A window for each queue that has more.
  uint8_t* verdicts;
  int64_t offset;  // Of the window, in each queue.
};

// A thread holds a candidate. The warps take turns to settle their own, and then all catch up with
// the boxes that were kept.
template <class Overlap, class T = typename Overlap::T>
__global__ void __launch_bounds__(kWindow) SettleWindows(Round<Overlap> round, int64_t queues) {
  PT_SHARED(fresh, funcs::Rect<T>[kWindow]);
  PT_SHARED(fresh_after_turn, int[kWindow / kWarpSize]);
  for (const int64_t q : BlockRange(queues)) {
    QueueState<T> queue = round.queues[q];
    const int64_t first = queue.begin + round.offset;
    const int64_t position = first + threadIdx.x;
    bool is_waiting = position < queue.end;
    bool is_kept = false;
    const funcs::Rect<T> box = is_waiting ? round.RectAt(position) : funcs::Rect<T>{};
    T largest = is_waiting ? round.LargestAt(position) : 0;
    int count = 0;
    const auto meet_next = [&] {
      if (is_waiting) largest = funcs::Larger(largest, round.rule.overlap(box, fresh[count]));
      queue.threshold = round.rule.After(queue.threshold);
      ++count;
    };

    for (int64_t turn = 0; turn < kWindow / kWarpSize && first + turn * kWarpSize < queue.end;
         ++turn) {
      if (WarpIndex() == turn) {
        while (queue.kept + count < round.rule.most_kept) {
          const unsigned standing =
              __ballot_sync(kAllLanes, is_waiting && !(largest > queue.threshold));
          if (standing == 0) break;
          const int winner = __ffs(static_cast<int>(standing)) - 1;
          if (LaneIndex() == winner) {
            fresh[count] = box;
            is_kept = true;
          }
          is_waiting = is_waiting && LaneIndex() > winner;
          __syncwarp();
          meet_next();
        }
        is_waiting = false;
        if (LaneIndex() == 0) fresh_after_turn[turn] = count;
      }
      __syncthreads();
      while (count < fresh_after_turn[turn]) meet_next();
    }

    if (position < queue.end) round.verdicts[position] = is_kept;
    if (first + kWindow < queue.end) {
      for (const int i : RangeInBlock(count)) round.fresh[q * kWindow + i] = fresh[i];
      if (threadIdx.x == 0)
        round.queues[q] = {queue.begin, queue.end, queue.kept + count, count, queue.threshold};
    }
    __syncthreads();
  }
}

// A thread for each candidate past the window. A warp reads each kept box with one broadcast.
template <class Overlap, class T = typename Overlap::T>
__global__ void MeetFreshBoxes(Round<Overlap> round, int64_t queues, int64_t tiles_each) {
  for (const int64_t tile : BlockRange(queues * tiles_each)) {
    const int64_t q = tile / tiles_each;
    const QueueState<T> queue = round.queues[q];
    const int64_t position =
        queue.begin + round.offset + kWindow + tile % tiles_each * blockDim.x + threadIdx.x;
    if (position >= queue.end) continue;
    T largest = round.LargestAt(position);
    if (largest > queue.threshold) continue;
    const funcs::Rect<T> box = round.RectAt(position);
    const funcs::Rect<T>* fresh = round.fresh + q * kWindow;
#pragma unroll 4
    for (int i = 0; i < queue.fresh; ++i) {
      largest = funcs::Larger(largest, round.rule.overlap(box, fresh[i]));
    }
    round.largest[position] = largest;
  }
}

}  // namespace

template <class Overlap>
Verdicts Suppress(const GPUContext& ctx, const funcs::Suppression<Overlap>& rule,
                  const typename Overlap::T* boxes, const BoxQueues& queued) {
  using T = typename Overlap::T;
  if (queued.queues.empty()) return {};
  std::vector<QueueState<T>> states;
  states.reserve(queued.queues.size());
  for (const auto [begin, end] : queued.queues)
    states.push_back({begin, end, 0, 0, rule.threshold});
  const auto size_of = [](const QueueState<T>& queue) { return queue.end - queue.begin; };
  std::ranges::sort(states, std::greater(), size_of);
  const auto longer_than = [&](int64_t size) {
    return std::ranges::lower_bound(states, size, std::greater(), size_of) - states.begin();
  };

  const int64_t total = std::ssize(queued.boxes);
  const Scratch<int64_t> indices(ctx, total);
  const Scratch<QueueState<T>> queues(ctx, std::ssize(states));
  const Scratch<T> largest(ctx, total);
  const Scratch<funcs::Rect<T>> fresh(ctx, longer_than(kWindow) * kWindow);
  const Scratch<uint8_t> on_device(ctx, total);
  ctx.Upload(indices.data(), queued.boxes.data(), indices.size_bytes());
  ctx.Upload(queues.data(), states.data(), queues.size_bytes());

  Round<Overlap> round = {rule,           boxes,        indices.data(),   queues.data(),
                          largest.data(), fresh.data(), on_device.data(), 0};
  for (int64_t left = size_of(states[0]); left > 0; left -= kWindow, round.offset += kWindow) {
    const int64_t active = longer_than(round.offset);
    const auto threads =
        static_cast<unsigned>(RoundUp(std::min<int64_t>(left, kWindow), kWarpSize));
    Launch(ctx, SettleWindows<Overlap>, {BlocksFor(ctx, active), threads}, round, active);
    if (left <= kWindow) break;
    // Small blocks spread a few thousand boxes over more multiprocessors.
    constexpr int kThreads = 2 * kWarpSize;
    const int64_t unfinished = longer_than(round.offset + kWindow);
    const int64_t tiles_each = CeilDiv(left - kWindow, kThreads);
    Launch(ctx, MeetFreshBoxes<Overlap>, {BlocksFor(ctx, unfinished * tiles_each), kThreads}, round,
           unfinished, tiles_each);
  }
  Verdicts verdicts(total);
  ctx.Download(verdicts.data(), on_device.data(), verdicts.size());
  return verdicts;
}

#define PT_INSTANTIATE(Overlap)                                                     \
  template Verdicts Suppress(const GPUContext&, const funcs::Suppression<Overlap>&, \
                             const Overlap::T*, const BoxQueues&)
PT_INSTANTIATE(funcs::PlainOverlap<float>);
PT_INSTANTIATE(funcs::PlainOverlap<double>);
PT_INSTANTIATE(funcs::PaddleOverlap<float>);
PT_INSTANTIATE(funcs::PaddleOverlap<double>);
#undef PT_INSTANTIATE

}  // namespace pten::gpu

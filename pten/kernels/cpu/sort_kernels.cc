// A line becomes integer keys, which are sorted in scratch space. Where not all are wanted, or not
// all fit, or threads share a line, the keys of one band at a time are collected from it. The count
// of those below the band then says where its results go.
#include "pten/kernels/sort_kernels.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <span>
#include <utility>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/footprint.h"
#include "pten/kernels/cpu/engine/scratch_budget.h"
#include "pten/kernels/cpu/engine/sort/sort_loops.h"
#include "pten/kernels/cpu/engine/tiles.h"
#include "pten/kernels/scratch.h"

namespace pten::cpu {
namespace {

using enum SortJob::Operand;

// A line is read this many elements at a time.
constexpr int64_t kBlock = 1024;

// The least that is worth sorting on another thread.
constexpr int64_t kGrainElements = 4096;

// A line this short is ranked sooner than one could look for a shortcut.
constexpr int64_t kTinyLine = 12;

// Two for the entries, two spare ones, and one for the results.
constexpr int64_t kArrays = 5;

template <class Key>
struct SortPlan {
  SortPlan(const CPUContext& ctx, const SortJob& sort_job)
      : job(sort_job),
        length(job.lines.along.size),
        order(job.x.dtype(), job.descending),
        keys(KeyLoopsFor<Key>(ctx.simd_target(), ElementSize(job.x.dtype()))),
        by_index(OrderLoopsFor<Key>(ctx.simd_target(), /*gives_indices=*/true)),
        by_key(OrderLoopsFor<Key>(ctx.simd_target(), /*gives_indices=*/false)) {
    constexpr int64_t kAnyInput = 14 << 20;
    constexpr int64_t kLeastCapacity = 8 * kGrainElements;
    const int64_t room = (kAnyInput + StoredBytes(job.x)) / (kArrays * int64_t{sizeof(Key)});
    const int64_t least_size = std::min(length, kLeastCapacity) + 2 * kBlock;
    threads = std::min(
        {int64_t{ctx.num_threads()}, room / least_size, CeilDiv(job.x.numel(), kGrainElements)});
    capacity = std::min(length, room / threads - 2 * kBlock);

    const auto enough_groups = static_cast<int64_t>(
        std::bit_ceil(static_cast<uint64_t>(std::max(job.k + job.k / 2, kMaxLanes))));
    if (2 * enough_groups < length && enough_groups <= capacity) {
      groups = enough_groups;
    } else if (const size_t size = SizeOf(job.x.dtype());
               size <= 2 && length >= 1 << (8 * size - 1)) {
      counted_bits = static_cast<int>(8 * size);
    } else {
      // Bands are cut by a sample, so they need some slack.
      if (length > capacity) bands = CeilDiv(length, capacity - capacity / 8);
      const int64_t sharers = std::min(threads / job.lines.count, length / kGrainElements);
      if (sharers > 1) bands = RoundUp(bands, sharers);
    }
  }

  const SortJob& job;
  int64_t length;
  funcs::SortKey<Key> order;
  KeyLoops<Key> keys;
  OrderLoops<Key> by_index;
  OrderLoops<Key> by_key;
  int64_t threads = 1;
  int64_t capacity = 0;  // The most entries that a thread sorts at once.
  int64_t groups = 0;    // See Threshold. It is 0 if most of a line is wanted.
  int counted_bits = 0;  // Of an element, if there are few enough to count each value.
  int64_t bands = 1;     // In a line.
};

// One thread's work.
template <class Key>
class LineSorter {
 public:
  LineSorter(const CPUContext& ctx, const SortPlan<Key>& plan)
      : plan_(plan),
        job_(plan.job),
        stride_(job_.lines.along.strides[kX]),
        size_(RoundUp(plan.capacity + kBlock + kMaxLanes, kMaxLanes)),
        memory_(ctx, kMaxLanes + kArrays * size_ + kBlock + kMaxLanes),
        entries_{memory_.data() + kMaxLanes, memory_.data() + kMaxLanes + size_},
        spare_(entries_ + 2 * size_),
        results_(entries_.keys + 4 * size_),
        block_(results_ + size_) {}

  // Band `band` of `count` lines from `first`.
  void SortRun(const Lines::Offsets& first, int64_t count, int64_t band) {
    line_ = first;
    step_ = job_.lines.around[0].strides;
    if (job_.k == 1 && count >= kMaxLanes && std::abs(step_[kX]) < std::abs(stride_)) {
      return PickAbreast(count);
    }
    if (plan_.groups == 0 && plan_.length <= plan_.by_index.few) return SortShortLines(count);
    for (; count > 0; --count, NextLine()) SortLine(band);
  }

 private:
  const std::byte* ElementAt(int64_t index) const { return x_ + line_[kX] + index * stride_; }
  const OrderLoops<Key>& loops() const { return has_indices_ ? plan_.by_index : plan_.by_key; }

  // The results, if the entries are in order as they are.
  const Key* Unsorted(Entries<Key> entries) const {
    return has_indices_ ? entries.indices : entries.keys;
  }

  // Whether the keys of the first `count` elements would not be enough to give the results.
  bool NeedsIndices(int64_t count) const {
    return job_.indices != nullptr ||
           !plan_.keys.are_recoverable(plan_.order, ElementAt(0), stride_, count);
  }

  void NextLine() {
    for (const auto operand : {kX, kValues, kIndices}) line_[operand] += step_[operand];
  }

  // Short lines that follow each other in memory become keys together.
  void SortShortLines(int64_t count) {
    const int64_t length = plan_.length;
    const int64_t batch = step_[kX] == length * stride_ ? kBlock / length : 1;
    std::iota(entries_.indices, entries_.indices + length, 0);
    for (; count > 0; count -= batch) {
      const int64_t elements = std::min(count, batch) * length;
      has_indices_ = length <= kTinyLine || NeedsIndices(elements);
      plan_.keys.load(plan_.order, ElementAt(0), stride_, elements, block_);
      for (int64_t i = 0; i < elements; i += length, NextLine()) {
        const Entries<Key> line = {block_ + i, entries_.indices};
        const bool is_done = length > kTinyLine && loops().are_in_order(line.keys, length);
        if (!is_done) loops().sort_few(line, length, results_);
        Deliver(is_done ? Unsorted(line) : results_, 0, job_.k);
      }
    }
  }

  // The first of each of `count` lines that lie side by side, and so are best read together.
  void PickAbreast(int64_t count) {
    has_indices_ = true;
    for (; count > 0; count -= kBlock) {
      const int64_t lines = std::min(count, kBlock);
      const auto [least, firsts] = entries_;
      const Key* const keys = block_;
      plan_.keys.load(plan_.order, ElementAt(0), step_[kX], lines, least);
      std::fill_n(firsts, lines, 0);
      for (Key index = 1; index < plan_.length; ++index) {
        plan_.keys.load(plan_.order, ElementAt(index), step_[kX], lines, block_);
        for (int64_t i = 0; i < lines; ++i) {
          firsts[i] = keys[i] < least[i] ? index : firsts[i];
          least[i] = std::min(least[i], keys[i]);
        }
      }
      for (int64_t i = 0; i < lines; ++i, NextLine()) Deliver(firsts + i, 0, 1);
    }
  }

  // A counting sort. The counts take the place of the entries and their spares.
  void CountLine() {
    const int shift = 8 * int{sizeof(Key)} - plan_.counted_bits;
    const int64_t values = int64_t{1} << plan_.counted_bits;
    Key* const starts = entries_.keys;
    const auto start_of = [=](Key key) -> Key& { return starts[(key >> shift) + values / 2]; };
    std::fill_n(starts, values, 0);
    for (int64_t first = 0; first < plan_.length; first += kBlock) {
      for (const Key key : std::span(block_, LoadBlock(first))) ++start_of(key);
    }
    std::exclusive_scan(starts, starts + values, starts, Key{0});

    const int64_t k = job_.k;
    const Lines::Offsets strides = job_.lines.along.strides;
    for (int64_t first = 0; first < plan_.length; first += kBlock) {
      const std::span positions(block_, LoadBlock(first));
      for (Key& key : positions) key = start_of(key)++;
      block_first_ = -1;
      const auto scatter = [&](std::byte* results, SortJob::Operand operand, const auto& write) {
        if (results == nullptr) return;
        std::byte* const line = results + line_[operand];
        for (int64_t index = first; const Key position : positions) {
          if (position < k) write(line + position * strides[operand], index);
          ++index;
        }
      };
      scatter(job_.indices, kIndices,
              [](std::byte* to, int64_t index) { std::memcpy(to, &index, sizeof(index)); });
      scatter(job_.values, kValues, [&](std::byte* to, int64_t index) {
        element_size_ == 2 ? std::memcpy(to, ElementAt(index), 2)
                           : std::memcpy(to, ElementAt(index), 1);
      });
    }
  }

  void SortLine(int64_t band) {
    const int64_t length = plan_.length;
    block_first_ = -1;
    if (plan_.counted_bits > 0) return CountLine();
    if (length > 4 * kBlock && IsLineInOrder()) return DeliverAsItIs(band);
    if (std::exchange(examined_line_, ElementAt(0)) != ElementAt(0))
      has_indices_ = NeedsIndices(length);
    if (plan_.groups > 0) return SortBand({.high = Threshold()}, PatienceFor(length));
    if (plan_.bands > 1) return SortShare(band);
    plan_.keys.load(plan_.order, ElementAt(0), stride_, length, entries_.keys);
    if (has_indices_) std::iota(entries_.indices, entries_.indices + length, 0);
    SortEntries(length, {}, 0);
  }

  // Makes `block_` the keys from index `first` on, and returns their number.
  int64_t LoadBlock(int64_t first) {
    const int64_t count = std::min(kBlock, plan_.length - first);
    if (std::exchange(block_first_, first) != first) {
      plan_.keys.load(plan_.order, ElementAt(first), stride_, count, block_);
    }
    return count;
  }

  bool IsLineInOrder() {
    Key last = Band<Key>().low;
    for (int64_t first = 0; first < plan_.length; first += kBlock) {
      const int64_t count = LoadBlock(first);
      if (block_[0] < last || !plan_.by_key.are_in_order(block_, count)) return false;
      last = block_[count - 1];
    }
    return true;
  }

  // Each band's task takes an equal share of the positions.
  void DeliverAsItIs(int64_t band) {
    has_indices_ = true;
    const int64_t share = CeilDiv(job_.k, plan_.bands);
    const int64_t end = std::min((band + 1) * share, job_.k);
    for (int64_t first = band * share; first < end; first += kBlock) {
      const int64_t count = std::min(kBlock, end - first);
      std::iota(results_, results_ + count, static_cast<Key>(first));
      Deliver(results_, first, count);
    }
  }

  // A key that at least k do not exceed, and not many more. The keys are dealt into groups, and it
  // is the k-th lowest of the groups' minima. Of a long line, some of the blocks will do.
  Key Threshold() {
    const int64_t groups = plan_.groups;
    const int64_t skip = std::clamp<int64_t>(plan_.length / (128 * groups), 1, 8);
    std::fill_n(entries_.keys, groups, Band<Key>().high);
    for (int64_t dealt = 0; dealt * skip < plan_.length; dealt += kBlock) {
      plan_.by_key.lower(block_, LoadBlock(dealt * skip), entries_.keys + (dealt & (groups - 1)),
                         std::min(groups, kBlock));
    }
    plan_.by_key.sort(entries_, spare_, groups, {}, job_.k - 1, job_.k, results_);
    return results_[job_.k - 1];
  }

  // Every thread draws the same sample, so the bands meet.
  void SortShare(int64_t share) {
    const int64_t count = std::min(256 * plan_.bands, plan_.capacity);
    plan_.keys.load(plan_.order, ElementAt(0), plan_.length / count * stride_, count,
                    entries_.keys);
    plan_.by_key.sort(entries_, spare_, count, {}, 0, count, results_);
    const auto top_of = [&](int64_t i) { return results_[(i + 1) * count / plan_.bands]; };
    Band<Key> band;
    if (share + 1 < plan_.bands) band.high = top_of(share);
    if (share > 0) {
      if (top_of(share - 1) == band.high) return;
      band.low = top_of(share - 1) + 1;
    }
    SortBand(band, PatienceFor(plan_.length));
  }

  int64_t CollectBlock(int64_t first, Band<Key> band, int64_t at, int64_t* below) {
    return loops().collect(block_, LoadBlock(first), static_cast<Key>(first), band, entries_ + at,
                           below);
  }

  void SortBand(Band<Key> band, int patience) {
    int64_t below = 0;
    int64_t count = 0;
    for (int64_t first = 0; first < plan_.length; first += kBlock) {
      count += CollectBlock(first, band, std::min(count, plan_.capacity), &below);
    }
    if (below >= job_.k) return;
    if (count <= plan_.capacity) return SortEntries(count, band, below);
    if (band.low == band.high) return DeliverTies(band, below);
    const Key pivot = PivotOf(entries_.keys, plan_.capacity, band, patience);
    SortBand({band.low, pivot}, patience - 1);
    SortBand({pivot + 1, band.high}, patience - 1);
  }

  // Equal keys are in order already, however many there are.
  void DeliverTies(Band<Key> band, int64_t position) {
    int64_t below = 0;
    for (int64_t first = 0; first < plan_.length && position < job_.k; first += kBlock) {
      const int64_t count = std::min(CollectBlock(first, band, 0, &below), job_.k - position);
      Deliver(Unsorted(entries_), position, count);
      position += count;
    }
  }

  void SortEntries(int64_t count, Band<Key> band, int64_t position) {
    const int64_t wanted = std::min(count, job_.k - position);
    if (loops().are_in_order(entries_.keys, count)) {
      return Deliver(Unsorted(entries_), position, wanted);
    }
    loops().sort(entries_, spare_, count, band, 0, wanted, results_);
    Deliver(results_, position, wanted);
  }

  // Writes `count` of the line's results, from `position` on.
  void Deliver(const Key* results, int64_t position, int64_t count) const {
    const auto& strides = job_.lines.along.strides;
    if (job_.indices != nullptr) {
      auto* to = reinterpret_cast<int64_t*>(job_.indices + line_[kIndices]);
      const int64_t step = strides[kIndices] / int64_t{sizeof(int64_t)};
      for (int64_t i = 0; i < count; ++i) to[(position + i) * step] = results[i];
    }
    if (job_.values == nullptr) return;
    const int64_t stride = strides[kValues];
    std::byte* to = job_.values + line_[kValues] + position * stride;
    if (!has_indices_) return plan_.keys.store(plan_.order, results, count, to, stride);
    const auto fetch = [&, from = ElementAt(0), from_stride = stride_](size_t size) {
      for (int64_t i = 0; i < count; ++i) {
        std::memcpy(to + i * stride, from + results[i] * from_stride, size);
      }
    };
    if (element_size_ == 4) return fetch(4);
    if (element_size_ == 8) return fetch(8);
    element_size_ == 2 ? fetch(2) : fetch(1);
  }

  const SortPlan<Key>& plan_;
  const SortJob& job_;
  const std::byte* x_ = job_.x.unchecked_data();
  int64_t element_size_ = ElementSize(job_.x.dtype());
  int64_t stride_;

  int64_t size_;  // Of each array. A block that is collected may begin at the capacity.
  Scratch<Key> memory_;
  Entries<Key> entries_;
  Entries<Key> spare_;
  Key* results_;
  Key* block_;
  int64_t block_first_ = -1;

  Lines::Offsets line_ = {};
  Lines::Offsets step_ = {};
  bool has_indices_ = true;  // Else the results are keys, from which the values can be made.
  const std::byte* examined_line_ = nullptr;  // For which that was decided. Its bands share it.
};

template <class Key>
void SortWith(const CPUContext& ctx, const SortJob& job) {
  const SortPlan<Key> plan(ctx, job);
  const int64_t lines = job.lines.count;
  const int64_t tasks = lines * plan.bands;
  const int64_t grain =
      std::max(CeilDiv(kGrainElements, plan.length), GrainForAtMost(ctx, plan.threads, tasks));
  ctx.ParallelFor(tasks, grain, [&](int64_t task, int64_t end) {
    LineSorter<Key> sorter(ctx, plan);
    for (int64_t band = task / lines; band * lines < end; task = ++band * lines) {
      job.lines.ForEachRun(
          task - band * lines, std::min(end - band * lines, lines), lines,
          [&](const Lines::Offsets& first, int64_t count) { sorter.SortRun(first, count, band); });
    }
  });
}

void Sort(const CPUContext& ctx, const SortJob& job) {
  const bool is_narrow = SizeOf(job.x.dtype()) <= 4 && job.lines.along.size <= INT32_MAX - kBlock;
  is_narrow ? SortWith<int32_t>(ctx, job) : SortWith<int64_t>(ctx, job);
}

}  // namespace
}  // namespace pten::cpu

PT_REGISTER_SORT_KERNELS(CPU, pten::cpu::Sort)

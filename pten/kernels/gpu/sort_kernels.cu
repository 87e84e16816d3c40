// A merge sort. A block sorts a tile in shared memory, which holds several short lines or a run of
// a long one, and further passes merge the runs in pairs. No run keeps more than k entries.
#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "pten/kernels/funcs/sort_key.h"
#include "pten/kernels/gpu/engine/divisor.h"
#include "pten/kernels/gpu/engine/reduce/axis_walk.h"
#include "pten/kernels/gpu/engine/shared_memory.h"
#include "pten/kernels/gpu/engine/sort/merge.h"
#include "pten/kernels/scratch.h"
#include "pten/kernels/sort_kernels.h"

namespace pten::gpu {
namespace {

// A line of `length` entries, cut into runs of `span`. They are stored without gaps, and each has
// only its lowest k.
struct Runs {
  Runs(int64_t line_length, int64_t run_span, int64_t k)
      : length(line_length),
        span(run_span),
        kept(std::min({k, span, length})),
        count(CeilDiv(length, span)),
        stored((count.value() - 1) * kept + SizeOf(count.value() - 1)) {}

  __host__ __device__ int64_t SizeOf(int64_t run) const {
    return std::min(std::max<int64_t>(length - run * span, 0), kept);
  }

  int64_t length;
  int64_t span;
  int64_t kept;
  Divisor<int64_t> count;
  int64_t stored;  // For a line.
};

// Where entries come from at first, and go to at last.
template <class Key>
struct Tensors {
  using Entry = SortEntry<Key>;

  explicit Tensors(const SortJob& job)
      : order(job.x.dtype(), job.descending),
        element_size(ElementSize(job.x.dtype())),
        x(job.x.unchecked_data()),
        values(job.values),
        indices(job.indices),
        strides(job.lines.along.strides) {
    for (const WalkAxis& axis : job.lines.around) lines.Append(axis.size, axis.strides);
  }

  template <class Visitor>
  __device__ auto VisitElement(const std::byte* element, const Visitor& visitor) const {
    if constexpr (sizeof(Key) == 8) {
      if (element_size == 8) return visitor(*reinterpret_cast<const uint64_t*>(element));
    }
    if (element_size == 4) return visitor(*reinterpret_cast<const uint32_t*>(element));
    if (element_size == 2) return visitor(*reinterpret_cast<const uint16_t*>(element));
    return visitor(*reinterpret_cast<const uint8_t*>(element));
  }

  __device__ Entry Read(int64_t line, int64_t index) const {
    const int64_t offset = lines[first_line + line][SortJob::kX] + index * strides[SortJob::kX];
    return {VisitElement(x + offset, [&](auto bits) { return order.Of(bits); }),
            static_cast<Key>(index)};
  }

  __device__ void Write(int64_t line, int64_t position, Entry entry) const {
    const Lines::Offsets offsets = lines[first_line + line];
    const auto offset = [&](size_t operand, int64_t i) {
      return offsets[operand] + i * strides[operand];
    };
    if (indices != nullptr) {
      *reinterpret_cast<int64_t*>(indices + offset(SortJob::kIndices, position)) = entry.index;
    }
    if (values == nullptr) return;
    VisitElement(x + offset(SortJob::kX, entry.index), [&](auto bits) {
      *reinterpret_cast<decltype(bits)*>(values + offset(SortJob::kValues, position)) = bits;
    });
  }

  funcs::SortKey<Key> order;
  int64_t element_size;
  const std::byte* x;
  std::byte* values;
  std::byte* indices;
  Lines::Offsets strides;
  AxisWalk<int64_t, kMaxOperands> lines;
  int64_t first_line = 0;
};

// One launch, which leaves `runs` in each of `lines`. A null array stands for the tensors.
template <class Key>
struct Pass {
  __device__ void Write(int64_t line, int64_t position, SortEntry<Key> entry) const {
    if (to == nullptr) return tensors.Write(line, position, entry);
    to[line * runs.stored + position] = entry;
  }

  Tensors<Key> tensors;
  int64_t lines;
  Runs runs;
  const SortEntry<Key>* from;
  SortEntry<Key>* to;
};

// A run spans 2^shift entries.
template <class Key>
__global__ void __launch_bounds__(kBlockThreads)
    SortTiles(const __grid_constant__ Pass<Key> pass, int shift, int64_t tiles) {
  using Entry = SortEntry<Key>;
  PT_SHARED(tile, SortTile<Entry>);
  const Runs& runs = pass.runs;
  const int span = 1 << shift;
  for (const int64_t number : BlockRange(tiles)) {
    const auto run_of = [&](int slot) {
      return runs.count.Divide((number * kTileEntries + slot) >> shift);
    };
    for (const int slot : RangeInBlock(+kTileEntries)) {
      const auto [line, run] = run_of(slot);
      const int64_t index = run * span + (slot & (span - 1));
      if (line >= pass.lines || index >= runs.length) {
        tile[slot] = Entry::Padding();
      } else {
        tile[slot] = pass.from != nullptr ? pass.from[line * runs.length + index]
                                          : pass.tensors.Read(line, index);
      }
    }
    __syncthreads();

    ThreadEntries<Entry> mine;
    mine.Load(tile);
    mine.Sort();
    for (int half = kThreadEntries;; half *= 2) {
      mine.Store(tile);
      __syncthreads();
      if (half == span) break;
      const int start = mine.First() & -(2 * half);
      mine.Merge(tile, {start, half, start + half, half}, mine.First() - start);
      __syncthreads();
    }

    for (const int slot : RangeInBlock(+kTileEntries)) {
      const auto [line, run] = run_of(slot);
      const int rank = slot & (span - 1);
      if (line < pass.lines && rank < runs.SizeOf(run)) {
        pass.Write(line, run * runs.kept + rank, tile[slot]);
      }
    }
    __syncthreads();
  }
}

// A block finds the parts of two `halves` that make a tile of their merged run.
template <class Key>
__global__ void __launch_bounds__(kBlockThreads)
    MergeRuns(const __grid_constant__ Pass<Key> pass, const Runs halves,
              const Divisor<int64_t> run_tiles, int64_t tiles) {
  using Entry = SortEntry<Key>;
  PT_SHARED(tile, SortTile<Entry>);
  PT_SHARED(splits, int64_t[2]);
  for (const int64_t number : BlockRange(tiles)) {
    const auto [run_number, part] = run_tiles.Divide(number);
    const auto [line, run] = pass.runs.count.Divide(run_number);
    const int64_t begin = part * kTileEntries;
    const int64_t end = std::min(begin + kTileEntries, pass.runs.SizeOf(run));
    if (begin >= end) continue;
    const Entry* from = pass.from + line * halves.stored + 2 * run * halves.kept;
    const RunPair<int64_t> pair = {0, halves.SizeOf(2 * run), halves.kept,
                                   halves.SizeOf(2 * run + 1)};
    if (threadIdx.x < 2) splits[threadIdx.x] = pair.Split(from, threadIdx.x == 0 ? begin : end);
    __syncthreads();

    const auto count = static_cast<int>(end - begin);
    const auto left = static_cast<int>(splits[1] - splits[0]);
    const int64_t right_start = pair.second + begin - splits[0];
    for (const int slot : RangeInBlock(count)) {
      tile[slot] = from[slot < left ? splits[0] + slot : right_start + (slot - left)];
    }
    __syncthreads();

    ThreadEntries<Entry> mine;
    mine.Merge(tile, {0, left, left, count - left}, mine.First());
    __syncthreads();
    mine.Store(tile);
    __syncthreads();
    for (const int slot : RangeInBlock(count)) {
      pass.Write(line, run * pass.runs.kept + begin + slot, tile[slot]);
    }
  }
}

Runs TileRuns(int64_t length, int64_t k) {
  const auto size = std::clamp<int64_t>(length, kThreadEntries, kTileEntries);
  return {length, static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(size))), k};
}

template <class Key>
void SortLines(const GPUContext& ctx, const Tensors<Key>& tensors, int64_t lines, int64_t length,
               int64_t k) {
  Scratch<SortEntry<Key>> from;
  const auto launch = [&](const Runs& runs, auto kernel, int64_t tiles, const auto&... more) {
    Scratch<SortEntry<Key>> to;
    if (runs.count.value() > 1) to = {ctx, lines * runs.stored};
    Launch(ctx, kernel, {BlocksFor(ctx, tiles)},
           Pass<Key>{tensors, lines, runs, from.data(), to.data()}, more..., tiles);
    from = std::move(to);
  };

  // Short runs are joined faster by sorting a tile of them again than in pairs.
  Runs runs = TileRuns(length, k);
  for (;; runs = TileRuns(runs.stored, k)) {
    launch(runs, SortTiles<Key>, CeilDiv(lines * runs.count.value() * runs.span, kTileEntries),
           std::countr_zero(static_cast<uint64_t>(runs.span)));
    if (runs.count.value() == 1 || k > kTileEntries / 4) break;
  }
  while (runs.count.value() > 1) {
    const Runs halves = std::exchange(runs, {runs.length, 2 * runs.span, k});
    const Divisor<int64_t> run_tiles(CeilDiv(runs.kept, kTileEntries));
    launch(runs, MergeRuns<Key>, lines * runs.count.value() * run_tiles.value(), halves, run_tiles);
  }
}

// Long lines go in batches, so that the runs of two passes fit in the scratch space.
template <class Key>
void SortWith(const GPUContext& ctx, const SortJob& job) {
  const int64_t length = job.lines.along.size;
  const Runs runs = TileRuns(length, job.k);
  const int64_t room = (16 << 20) + job.x.numel() * ElementSize(job.x.dtype());
  const int64_t line_bytes = 2 * runs.stored * int64_t{sizeof(SortEntry<Key>)};
  const int64_t batch =
      runs.count.value() == 1 ? job.lines.count : std::max<int64_t>(room / line_bytes, 1);
  for (Tensors<Key> tensors(job); tensors.first_line < job.lines.count;
       tensors.first_line += batch) {
    SortLines(ctx, tensors, std::min(batch, job.lines.count - tensors.first_line), length, job.k);
  }
}

void Sort(const GPUContext& ctx, const SortJob& job) {
  const bool is_narrow = SizeOf(job.x.dtype()) <= 4 && FitsNarrowIndex(ctx, job.lines.along.size);
  is_narrow ? SortWith<int32_t>(ctx, job) : SortWith<int64_t>(ctx, job);
}

}  // namespace
}  // namespace pten::gpu

PT_REGISTER_SORT_KERNELS(GPU, pten::gpu::Sort)

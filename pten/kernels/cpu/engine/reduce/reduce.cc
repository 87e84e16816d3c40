#include "pten/kernels/cpu/engine/reduce/reduce.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>

#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/reduce/accumulator.h"
#include "pten/kernels/cpu/engine/reduce/reduce_plan.h"
#include "pten/kernels/scratch.h"

namespace pten::cpu {
namespace {

using enum Accumulator::Order;
using OutputTile = ReducePlan::OutputTile;
using Slots = Scratch<std::byte>;  // Each holds the totals of one tile.

// So that a thread that is late or slow delays the others by little.
constexpr int64_t kTasksPerThread = 8;

// A glance at the start of a row may settle it. One that does not is wasted, so the row is at least
// kGlanceRatio times as long.
constexpr int64_t kGlanceBytes = 512;
constexpr int64_t kGlanceRatio = 16;

class Reducer {
 public:
  Reducer(const CPUContext& ctx, const FoldLoops& loops, const TotalsCodec& codec,
          const Reduction& reduction, int64_t terms)
      : ctx_(ctx),
        loops_(loops),
        codec_(codec),
        plan_(reduction, codec),
        terms_(terms),
        slot_bytes_(RoundUp(plan_.tile_elements() * codec_.total_size(), kCacheLine)) {}

  void Run() const {
    const int64_t leaves = plan_.leaves();
    const int64_t leaves_per_grain =
        CeilDiv(kGrainBytes, plan_.leaf_elements() * codec_.input_size());
    const auto fold_leaf = [&](const OutputTile& tile, int64_t leaf, std::byte* totals) {
      FoldLeaf(tile, plan_.LeafAt(leaf), totals);
    };
    const int64_t span = LeavesPerTask(leaves_per_grain);
    if (span >= leaves) return FinishTiles(leaves, CeilDiv(leaves_per_grain, leaves), fold_leaf);

    // Too few tiles to share out, so each is cut into subtrees.
    const int64_t subtrees = CeilDiv(leaves, span);
    const Slots roots = AllocateSlots(plan_.tiles() * subtrees);
    std::atomic<int64_t> settled_tile = -1;
    ctx_.ParallelFor(plan_.tiles() * subtrees, 1, [&](int64_t begin, int64_t end) {
      const Slots stack = StackFor(span);
      for (int64_t task = begin; task < end; ++task) {
        const OutputTile tile = plan_.TileAt(task / subtrees);
        const int64_t first = task % subtrees * span;
        std::byte* const root = Slot(roots, task);
        if (loops_.verdict && settled_tile == tile.index) {
          std::memset(root, *loops_.verdict ? 1 : 0, BytesOf(tile));
          continue;
        }
        FoldTree(tile, first, std::min(span, leaves - first), fold_leaf, stack, root);
        if (AreSettled(root, ElementsOf(tile))) settled_tile = tile.index;
      }
    });
    FinishTiles(subtrees, CeilDiv(kGrainBytes, subtrees * slot_bytes_),
                [&](const OutputTile& tile, int64_t subtree, std::byte* totals) {
                  std::memcpy(totals, Slot(roots, tile.index * subtrees + subtree), BytesOf(tile));
                });
  }

 private:
  // Writes the partial totals that one leaf gives a tile.
  using LeafFolder = FunctionRef<void(const OutputTile& tile, int64_t leaf, std::byte* totals)>;

  // A power of two unless it is all of them, so that each task is a subtree.
  int64_t LeavesPerTask(int64_t at_least) const {
    const int threads = ctx_.num_threads();
    const int64_t tasks_per_tile = CeilDiv(kTasksPerThread * threads, plan_.tiles());
    if (threads == 1 || tasks_per_tile == 1 || plan_.leaves() <= at_least) return plan_.leaves();
    const int64_t span = std::max(plan_.leaves() / tasks_per_tile, at_least);
    return static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(span)));
  }

  void FinishTiles(int64_t leaves, int64_t grain, LeafFolder fold_leaf) const {
    ctx_.ParallelFor(plan_.tiles(), grain, [&](int64_t begin, int64_t end) {
      const Slots stack = StackFor(leaves);
      TotalsBuffer buffer;
      for (int64_t index = begin; index < end; ++index) {
        const OutputTile tile = plan_.TileAt(index);
        std::byte* totals = codec_.Reserve(tile.output, tile.extent, buffer.data);
        FoldTree(tile, 0, leaves, fold_leaf, stack, totals);
        if (plan_.repeats() > 1) Repeat(tile, totals);
        if (loops_.finish != nullptr) loops_.finish(totals, ElementsOf(tile), terms_);
        codec_.Store(totals, tile.output, tile.extent);
      }
    });
  }

  // As a binary counter carries: two subtrees of one size are joined as soon as both are done.
  void FoldTree(const OutputTile& tile, int64_t first, int64_t count, LeafFolder fold_leaf,
                const Slots& stack, std::byte* totals) const {
    const auto level = [&](int i) { return i == 0 ? totals : Slot(stack, i - 1); };
    int height = 0;
    for (int64_t done = 1; done <= count; ++done) {
      fold_leaf(tile, first + done - 1, level(height));
      const int joins = done < count ? std::countr_zero(static_cast<uint64_t>(done)) : height;
      for (int i = 0; i < joins; ++i, --height) {
        Join(level(height - 1), level(height), ElementsOf(tile));
      }
      if (done < count && AreSettled(level(height), ElementsOf(tile))) {
        std::memmove(totals, level(height), BytesOf(tile));
        return;
      }
      ++height;
    }
  }

  bool AreSettled(const std::byte* totals, int64_t count) const {
    return loops_.verdict && std::all_of(totals, totals + count, [&](std::byte total) {
             return loops_.verdict == (total != std::byte{0});
           });
  }

  // By doubling, so a broadcast axis costs the logarithm of its length.
  void Repeat(const OutputTile& tile, std::byte* totals) const {
    TotalsBuffer once;
    std::memcpy(once.data, totals, BytesOf(tile));
    const auto repeats = static_cast<uint64_t>(plan_.repeats());
    for (uint64_t bit = std::bit_floor(repeats) / 2; bit != 0; bit /= 2) {
      Join(totals, totals, ElementsOf(tile));
      if ((repeats & bit) != 0) Join(totals, once.data, ElementsOf(tile));
    }
  }

  void FoldLeaf(const OutputTile& tile, ReducePlan::Leaf leaf, std::byte* totals) const {
    const auto [rows, cols] = tile.extent;
    const int64_t step = plan_.depth_stride();
    Patch input = tile.input;
    input.data += leaf.offset;
    if (plan_.direction() == ReducePlan::Direction::kByBlock) {
      return loops_.blocks({input.data, rows, input.row_stride, step, {leaf.depth, cols}, totals});
    }
    if (plan_.direction() == ReducePlan::Direction::kWholeTile) {
      Accumulator accumulator(loops_, codec_, tile.extent, kByGroup);
      for (int64_t i = 0; i < leaf.depth; ++i, input.data += step) accumulator.Add(input);
      return accumulator.Finish(totals);
    }
    for (int64_t row = 0; row < rows; ++row, totals += cols * codec_.total_size()) {
      if (plan_.direction() == ReducePlan::Direction::kAlongDepth) {
        FoldEachRow({input.at(row), input.col_stride, step}, {cols, leaf.depth}, totals);
      } else {
        FoldEachColumn({input.at(row), step, input.col_stride}, {leaf.depth, cols}, totals);
      }
    }
  }

  void FoldEachRow(Patch block, Extent extent, std::byte* totals) const {
    const int64_t size = codec_.total_size();
    if (codec_.ReadsInPlace(block.col_stride)) {
      const bool glances = loops_.verdict && extent.cols >= kGlanceRatio * kGlanceBytes;
      if (!glances && extent.cols * size <= kMaxFoldedRowBytes) {
        return loops_.rows(block.data, block.row_stride, extent, totals);
      }
      for (int64_t row = 0; row < extent.rows; ++row, totals += size) {
        if (glances && SettlesEarly(block.Sub(row, 0), extent.cols, totals)) continue;
        FoldLongRow(block.Sub(row, 0), extent.cols, totals);
      }
      return;
    }
    TotalsBuffer buffer;
    const int64_t batch = codec_.capacity() / extent.cols;
    for (int64_t row = 0; row < extent.rows; row += batch) {
      const Extent part = {std::min(batch, extent.rows - row), extent.cols};
      loops_.rows(codec_.Load(block.Sub(row, 0), part, buffer.data), part.cols * codec_.term_size(),
                  part, totals + row * size);
    }
  }

  // Whether the start of a row of bools settles its total. It looks at pieces that grow.
  bool SettlesEarly(Patch row, int64_t length, std::byte* total) const {
    for (int64_t done = 0, end = kGlanceBytes; end * kGlanceRatio <= length; done = end, end *= 4) {
      loops_.rows(row.at(0, done), 0, {1, end - done}, total);
      if (AreSettled(total, 1)) return true;
    }
    return false;
  }

  // As an even number of shorter rows, which the loop reads in pairs, and one for what is left.
  void FoldLongRow(Patch row, int64_t length, std::byte* total) const {
    const int64_t size = codec_.total_size();
    const int64_t pieces = 2 * CeilDiv(length * size, 2 * kMaxFoldedRowBytes);
    const int64_t piece = length / pieces / kCacheLine * kCacheLine;
    const int64_t rest = length - pieces * piece;
    TotalsBuffer totals;
    loops_.rows(row.data, piece * row.col_stride, {pieces, piece}, totals.data);
    if (rest > 0) loops_.rows(row.at(0, length - rest), 0, {1, rest}, totals.data + pieces * size);
    JoinRows(totals.data, {pieces + (rest > 0 ? 1 : 0), 1}, total);
  }

  // Short rows would not fill the vectors. So [960, 3] is folded as 8 bands of [120, 3], each of
  // them one array, and the 120 rows of totals are then halved until one is left.
  void FoldEachColumn(Patch block, Extent extent, std::byte* totals) const {
    int64_t band = std::clamp<int64_t>(extent.rows / kMaxArrays, 1, plan_.band());
    Accumulator accumulator(loops_, codec_, {band, extent.cols}, kByGroup);
    // In this order, each of the accumulator's streams goes on from where it stopped.
    const int64_t bands = extent.rows / band;
    const int64_t passes = CeilDiv(bands, kMaxArrays);
    for (int64_t pass = 0; pass < passes; ++pass) {
      for (int64_t i = pass; i < bands; i += passes) accumulator.Add(block.Sub(i * band, 0));
    }
    if (band == 1) return accumulator.Finish(totals);

    TotalsBuffer rows;
    accumulator.Finish(rows.data);
    const int64_t row = bands * band;
    if (const Extent rest = {extent.rows - row, extent.cols}; rest.rows > 0) {
      TotalsBuffer buffer;
      const std::byte* const terms[] = {codec_.Load(block.Sub(row, 0), rest, buffer.data)};
      loops_.arrays({.before = rows.data,
                     .terms = terms,
                     .length = rest.rows * rest.cols,
                     .totals = rows.data});
    }
    JoinRows(rows.data, {band, extent.cols}, totals);
  }

  // Halves packed rows of totals, where they lie, until one is left.
  void JoinRows(std::byte* rows, Extent extent, std::byte* totals) const {
    const int64_t row_bytes = extent.cols * codec_.total_size();
    for (int64_t half = extent.rows / 2; half > 0; half = extent.rows / 2) {
      extent.rows -= half;
      Join(rows, rows + extent.rows * row_bytes, half * extent.cols);
    }
    std::memcpy(totals, rows, static_cast<size_t>(row_bytes));
  }

  void Join(std::byte* totals, const std::byte* others, int64_t length) const {
    loops_.arrays({.before = totals, .after = others, .length = length, .totals = totals});
  }

  static int64_t ElementsOf(const OutputTile& tile) { return tile.extent.rows * tile.extent.cols; }
  size_t BytesOf(const OutputTile& tile) const {
    return static_cast<size_t>(ElementsOf(tile) * codec_.total_size());
  }

  Slots AllocateSlots(int64_t count) const { return {ctx_, count * slot_bytes_}; }
  std::byte* Slot(const Slots& slots, int64_t i) const { return slots.data() + i * slot_bytes_; }
  Slots StackFor(int64_t leaves) const {
    if (leaves == 1) return {};
    return AllocateSlots(static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(leaves))));
  }

  const CPUContext& ctx_;
  const FoldLoops& loops_;
  const TotalsCodec& codec_;
  const ReducePlan plan_;
  const int64_t terms_;  // Of each output.
  const int64_t slot_bytes_;
};

void FillWithIdentity(const CPUContext& ctx, const FoldLoops& loops, const DenseTensor& out) {
  const DenseTensor identity(ctx.allocator(), MetaTensor(out.dtype(), {}));
  const TotalsCodec codec(ctx.simd_target(), out.dtype(), out.dtype(), loops.widens);
  TotalsBuffer total;
  loops.arrays({.length = 1, .totals = total.data});
  if (loops.finish != nullptr) loops.finish(total.data, 1, 0);
  codec.Store(total.data, {identity.unchecked_data()}, {1, 1});
  Copy(ctx, identity, out);
}

}  // namespace

void Reduce(const CPUContext& ctx, const FoldLoops& loops, const DenseTensor& x, AxisSet axes,
            const DenseTensor& out) {
  if (x.numel() == 0) return FillWithIdentity(ctx, loops, out);
  const TotalsCodec codec(ctx.simd_target(), x.dtype(), out.dtype(), loops.widens);
  ReduceDistinct(
      ctx.allocator(), x, axes, out,
      [&](const Reduction& reduction) {
        Reducer(ctx, loops, codec, reduction, TermsOf(x, out)).Run();
      },
      [&](const DenseTensor& from, const DenseTensor& to) { Copy(ctx, from, to); });
}

}  // namespace pten::cpu

// x is [outer, axis, inner]. Where `inner` is one run of memory, that run is a unit, and each
// position of `outer` is a row from which the same units are picked: one by one, by shuffles if the
// rows are many and short, or from several interleaved rows at once if the units are small. Any
// other x is copied a slice at a time, or made contiguous first.
#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <utility>
#include <vector>

#include "pten/core/ceil_div.h"
#include "pten/core/kernel_registry.h"
#include "pten/infermeta/indexing.h"
#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/cpu/engine/footprint.h"
#include "pten/kernels/cpu/engine/gather_loops.h"
#include "pten/kernels/cpu/engine/indices.h"
#include "pten/kernels/cpu/engine/outer_grain.h"
#include "pten/kernels/cpu/engine/row_gather.h"
#include "pten/kernels/cpu/engine/streaming.h"
#include "pten/kernels/scratch.h"
#include "pten/kernels/views.h"

namespace pten::cpu {
namespace {

// How x lies in memory. Strides are in bytes.
struct Geometry {
  struct Axis {
    int64_t size;
    int64_t stride;
  };

  Geometry(const DenseTensor& x, int axis) : unit(ElementSize(x.dtype())) {
    const int64_t element_size = unit;
    for (int i = x.dims().size() - 1; i >= 0; --i) {
      const int64_t size = x.dims()[i];
      if (size == 1) continue;
      const int64_t stride = x.strides()[i] * element_size;
      if (i > axis) {
        has_units &= stride == unit;
        unit *= size;
      } else if (i == axis) {
        unit_stride = stride;
      } else {
        rows *= size;
        const bool merges = !outer.empty() && stride == outer.back().size * outer.back().stride;
        merges ? void(outer.back().size *= size) : outer.push_back({size, stride});
      }
    }
    if (outer.empty()) outer.push_back({1, 0});
  }

  int64_t unit;  // The bytes of `inner`.
  bool has_units = true;
  int64_t unit_stride = 0;
  int64_t rows = 1;
  absl::InlinedVector<Axis, kMaxRank> outer;  // Innermost first.
};

// Lists the rows of x in order, and divides only where the innermost outer axis begins anew.
class RowCursor {
 public:
  RowCursor(const Geometry& g, const std::byte* x, int64_t first_row)
      : g_(g), x_(x), stride_(g.outer[0].stride), row_(first_row), run_end_(first_row) {}

  const std::byte* Next() {
    if (row_ == run_end_) [[unlikely]] {
      offset_ = 0;
      for (int64_t rest = row_; const auto [size, stride] : g_.outer) {
        offset_ += rest % size * stride;
        rest /= size;
      }
      run_end_ = (row_ / g_.outer[0].size + 1) * g_.outer[0].size;
    }
    ++row_;
    return x_ + std::exchange(offset_, offset_ + stride_);
  }

 private:
  const Geometry& g_;
  const std::byte* x_;
  int64_t stride_;
  int64_t row_;
  int64_t run_end_;
  int64_t offset_ = 0;
};

// One row at a time, straight from the indices.
void GatherRows(const CPUContext& ctx, const DenseTensor& x, int axis, const Geometry& g,
                const Indices& indices, const DenseTensor& result) {
  std::byte* out = result.unchecked_data();
  const int64_t count = indices.count();
  const DenseTensor most_read = Narrow(x, axis, 0, count);
  const bool may_stream = count * g.unit >= kGrainBytes && BytesToCacheLine(out) == 0 &&
                          IsWorthStreaming(ctx, result, {{&most_read}});
  const GatherAlong gather = GatherAlongFor(ctx.simd_target(), g.unit, may_stream);
  // A small unit costs as much as a larger one, since it is fetched from anywhere.
  const int64_t grain = CeilDiv(kGrainBytes, std::max(g.unit, kEntryBytes));
  ctx.ParallelFor(g.rows * count, grain, [&](int64_t begin, int64_t end) {
    RowCursor cursor(g, x.unchecked_data(), begin / count);
    for (int64_t first = begin % count; begin < end; first = 0) {
      const int64_t units = std::min(count - first, end - begin);
      gather({cursor.Next(), g.unit_stride, g.unit}, indices, first, first + units,
             out + begin * g.unit);
      begin += units;
    }
  });
}

// Many short rows repay the planning of shuffles, as in a choice of channels from each pixel.
bool RepaysShuffles(const Geometry& g, const Indices& indices) {
  return g.outer[0].size >= 64 && g.unit < kEntryBytes && indices.count() <= 256;
}

void ShuffleRows(const CPUContext& ctx, const DenseTensor& x, const Geometry& g,
                 const Indices& indices, std::byte* out) {
  std::vector<int64_t> offsets(static_cast<size_t>(indices.count()));
  for (int64_t j = 0; int64_t & offset : offsets) offset = indices[j++] * g.unit_stride;
  const RowGather gather(ctx, offsets, g.unit, g.rows);
  const std::byte* x_end = std::to_address(BytesOf(x).end());
  const Geometry::Axis run = g.outer[0];
  std::array<int64_t, 256> batch;
  for (int64_t i = 0; int64_t & offset : batch) offset = std::min(i++, run.size - 1) * run.stride;
  const int64_t highest = std::max(batch.front(), batch.back());
  ctx.ParallelFor(g.rows, CeilDiv(kGrainBytes, gather.row_bytes()), [&](int64_t row, int64_t end) {
    while (row < end) {
      const int64_t count = std::min({std::ssize(batch), end - row, run.size - row % run.size});
      const std::byte* base = RowCursor(g, x.unchecked_data(), row).Next();
      gather({base, Offsets(batch).first(count), highest}, x_end, out + row * gather.row_bytes());
      row += count;
    }
  });
}

// Interleaving takes this many indices at a time, to bound its scratch space.
constexpr int64_t kMaxOffsets = 1 << 20;

// The scratch space that the tables of all threads may take: more if none has gone to a copy of x.
int64_t TableBudget(const DenseTensor& x, bool is_copy) {
  constexpr int64_t kAnyInput = 8 << 20;
  const int64_t x_bytes = x.numel() * ElementSize(x.dtype());
  return kAnyInput + (is_copy ? 0 : std::min<int64_t>(x_bytes, INT32_MAX));
}

// Interleaving reads all of a row for each list of offsets, so it needs enough of those, and enough
// rows to fill an entry.
bool RepaysInterleaving(const Geometry& g, const Indices& indices, int64_t budget) {
  constexpr int64_t kFewIndices = 64;
  return g.outer.size() == 1 && g.rows * g.unit > kEntryBytes / 2 &&
         std::min(indices.count(), kMaxOffsets) >= std::max(kFewIndices, indices.axis_size() / 2) &&
         indices.axis_size() <= budget / kEntryBytes;
}

// Several rows at a time, through a table of their `entries` positions.
void GatherBands(const CPUContext& ctx, const DenseTensor& x, const Geometry& g, int64_t entries,
                 std::span<const uint32_t> offsets, int64_t budget, Patch out) {
  const GatherAcross gather = GatherAcrossFor(ctx.simd_target(), g.unit);
  const PatchCopier copy = PatchCopierFor(ctx.simd_target(), static_cast<size_t>(g.unit));
  const Patch transposed_x = {x.unchecked_data(), g.unit_stride, g.outer[0].stride};
  const int64_t count = std::ssize(offsets);
  const int64_t band_rows = kEntryBytes / g.unit;
  const int64_t bands = CeilDiv(g.rows, band_rows);
  const int64_t table_bytes = entries * kEntryBytes;
  const int64_t grain = ctx.num_threads() * table_bytes > budget
                            ? bands
                            : OuterGrain(ctx, bands, count * kEntryBytes);
  ctx.ParallelFor(bands, grain, [&](int64_t band, int64_t end) {
    const Scratch<std::byte> memory(ctx, table_bytes);
    const Patch table = {memory.data(), kEntryBytes, g.unit};
    for (; band < end; ++band) {
      const int64_t row = band * band_rows;
      const int64_t rows = std::min(band_rows, g.rows - row);
      ctx.ParallelFor(entries, kGrainBytes / kEntryBytes, [&](int64_t first, int64_t last) {
        constexpr int64_t kTileEntries = kTileBytes / kEntryBytes;
        for (int64_t i = first; i < last; i += kTileEntries) {
          copy(transposed_x.Sub(i, row), table.Sub(i, 0), {std::min(kTileEntries, last - i), rows});
        }
      });
      ctx.ParallelFor(count, kGrainBytes / kEntryBytes, [&](int64_t first, int64_t last) {
        gather(table.data, offsets.subspan(first, last - first), out.Sub(row, first), rows);
      });
    }
  });
}

void GatherInterleaved(const CPUContext& ctx, const DenseTensor& x, const Geometry& g,
                       const Indices& indices, int64_t budget, std::byte* out) {
  const Patch output = {out, indices.count() * g.unit, g.unit};
  for (int64_t first = 0; first < indices.count(); first += kMaxOffsets) {
    const Scratch<uint32_t> offsets(ctx, std::min(kMaxOffsets, indices.count() - first));
    constexpr int64_t kGrain = kGrainBytes / sizeof(uint32_t);
    ctx.ParallelFor(std::ssize(offsets), kGrain, [&](int64_t begin, int64_t end) {
      indices.Specialized([&](const auto& list) {
        for (int64_t j = begin; j < end; ++j) {
          offsets[j] = static_cast<uint32_t>(list[first + j] * kEntryBytes);
        }
      });
    });
    GatherBands(ctx, x, g, indices.axis_size(), offsets, budget, output.Sub(0, first));
  }
}

// A strided copy for each index. All have the same tiles, which only move along the axis.
void CopySlices(const CPUContext& ctx, const DenseTensor& x, int axis, const Geometry& g,
                const Indices& indices, DenseTensor out) {
  const int64_t count = indices.count();
  DDim dims = x.dims();
  dims[axis] = count;
  out.Resize(dims);  // A 0-D index has dropped the axis.
  const DenseTensor slices[] = {Narrow(out, axis, 0, 1), Narrow(x, axis, 0, 1)};
  const size_t element_size = SizeOf(x.dtype());
  const TileGrid grid({{&slices[0], &slices[1]}}, kTileBytes / static_cast<int64_t>(element_size));
  const PatchCopier copy = PatchCopierFor(ctx.simd_target(), element_size);
  ctx.ParallelFor(grid.size() * count, grid.grain(), [&](int64_t job, int64_t end) {
    grid.ForEach(job / count, CeilDiv(end, count), [&](const Tile& tile) {
      for (int64_t j = job % count; j < count && job < end; ++j, ++job) {
        Patch from = tile.operands[1];
        Patch to = tile.operands[0];
        from.data += indices[j] * g.unit_stride;
        to.data += j * g.unit;
        copy(from, to, tile.extent);
      }
    });
  });
}

// Whether the indices would fetch x in crumbs, so that each cache line is visited many times.
bool IsScattered(const Geometry& g) {
  if (!g.has_units) return g.unit < 4 * kCacheLine || std::abs(g.unit_stride) < kCacheLine;
  return g.unit < kEntryBytes && std::abs(g.unit_stride) > g.unit;
}

void Gather(const CPUContext& ctx, const DenseTensor& x, int axis, const Indices& indices,
            const DenseTensor& out, bool x_is_copy = false) {
  const Geometry g(x, axis);
  const int64_t budget = TableBudget(x, x_is_copy);
  const bool can_interleave = g.has_units && GatherAcrossFor(ctx.simd_target(), g.unit) != nullptr;
  if (can_interleave && RepaysInterleaving(g, indices, budget)) {
    GatherInterleaved(ctx, x, g, indices, budget, out.unchecked_data());
  } else if (IsScattered(g) && x.numel() / 4 <= out.numel()) {
    Gather(ctx, Packed(ctx, x), axis, indices, out, /*x_is_copy=*/true);
  } else if (!g.has_units || g.unit > kGrainBytes) {
    CopySlices(ctx, x, axis, g, indices, out);
  } else if (RepaysShuffles(g, indices)) {
    ShuffleRows(ctx, x, g, indices, out.unchecked_data());
  } else {
    GatherRows(ctx, x, axis, g, indices, out);
  }
}

}  // namespace

template <class Context>
void GatherKernel(const Context& ctx, const DenseTensor& x, const DenseTensor& index,
                  const IntArray& axis, DenseTensor* out) {
  const int along = NormalizeAxis(axis[0], x.dims().size());
  const Indices indices(ctx, index, x.dims(), along);
  ctx.Alloc(out);
  if (out->numel() != 0) Gather(ctx, x, along, indices, *out);
}

template <class Context>
void IndexSelectKernel(const Context& ctx, const DenseTensor& x, const DenseTensor& index, int axis,
                       DenseTensor* out) {
  GatherKernel(ctx, x, index, axis, out);
}

}  // namespace pten::cpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(gather, CPU, ALL_LAYOUT, pten::cpu::GatherKernel) {
  kernel->InputAt(0).AcceptStrides();
}
PT_REGISTER_KERNEL_FOR_ALL_DTYPES(index_select, CPU, ALL_LAYOUT, pten::cpu::IndexSelectKernel) {
  kernel->InputAt(0).AcceptStrides();
}

// x is [outer, axis, inner]. Where `inner` is one run of memory, that run is a unit, and each
// position of `outer` is a row from which the same units are picked. Any other x is copied a slice
// at a time, or made contiguous first.
#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <vector>

#include "pten/core/ceil_div.h"
#include "pten/core/kernel_registry.h"
#include "pten/infermeta/indexing.h"
#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/cpu/engine/gather_across.h"
#include "pten/kernels/cpu/engine/indices.h"
#include "pten/kernels/cpu/engine/outer_grain.h"
#include "pten/kernels/cpu/engine/row_gather.h"
#include "pten/kernels/cpu/engine/scratch.h"
#include "pten/kernels/cpu/engine/views.h"

namespace pten::cpu {
namespace {

// How x lies in memory. Strides are in bytes.
struct Geometry {
  struct Axis {
    int64_t size;
    int64_t stride;
  };

  Geometry(const DenseTensor& x, int axis) : unit(static_cast<int64_t>(SizeOf(x.dtype()))) {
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

  // Writes the addresses of the rows from `first` on.
  void ListRows(const std::byte* x, int64_t first, std::span<const std::byte*> addresses) const {
    while (!addresses.empty()) {
      const std::byte* row = x;
      for (int64_t rest = first; const Axis& axis : outer) {
        row += rest % axis.size * axis.stride;
        rest /= axis.size;
      }
      const auto [size, stride] = outer[0];
      const int64_t count = std::min(std::ssize(addresses), size - first % size);
      for (int64_t i = 0; i < count; ++i) addresses[static_cast<size_t>(i)] = row + i * stride;
      addresses = addresses.subspan(static_cast<size_t>(count));
      first += count;
    }
  }

  int64_t unit;  // The bytes of `inner`.
  bool has_units = true;
  int64_t unit_stride = 0;
  int64_t rows = 1;
  absl::InlinedVector<Axis, kMaxRank> outer;  // Innermost first.
};

// One row at a time. A long list of indices is done in strips, which bounds its table.
void GatherUnits(const CPUContext& ctx, const DenseTensor& x, const Geometry& g,
                 const Indices& indices, std::byte* out) {
  constexpr int64_t kMaxStripUnits = 2048;
  constexpr int64_t kBatchRows = 256;
  const int64_t row_bytes = indices.count() * g.unit;
  const int64_t strip_units = std::min(CeilDiv(kGrainBytes, g.unit), kMaxStripUnits);
  const int64_t strips = CeilDiv(indices.count(), strip_units);
  const int64_t strip_bytes = std::min(row_bytes, strip_units * g.unit);
  const bool may_stream = g.rows * row_bytes >= kStreamingBytes &&
                          (std::bit_cast<int64_t>(out) | row_bytes | strip_bytes) % kCacheLine == 0;
  const std::span<const std::byte> readable = BytesOf(x);

  const auto gather_strip = [&](int64_t first) {
    const int64_t count = std::min(strip_units, indices.count() - first);
    std::vector<int64_t> offsets(static_cast<size_t>(count));
    indices.ToOffsets(first, first + count, g.unit_stride, offsets.data());
    const RowGather gather(ctx.simd_target(), std::move(offsets), g.unit, may_stream, g.rows);
    ctx.ParallelFor(g.rows, CeilDiv(kGrainBytes, strip_bytes), [&](int64_t row, int64_t end) {
      // One call writes adjacent rows, and those of a strip are not.
      const int64_t most_rows = strips == 1 ? kBatchRows : 1;
      std::array<const std::byte*, kBatchRows> addresses;
      for (; row < end; row += most_rows) {
        const std::span batch(addresses.data(),
                              static_cast<size_t>(std::min(most_rows, end - row)));
        g.ListRows(x.unchecked_data(), row, batch);
        gather(batch, readable, out + row * row_bytes + first * g.unit);
      }
      gather.Finish();
    });
  };
  ctx.ParallelFor(strips, OuterGrain(ctx, strips, g.rows * strip_bytes),
                  [&](int64_t begin, int64_t end) {
                    for (int64_t strip = begin; strip < end; ++strip) {
                      gather_strip(strip * strip_units);
                    }
                  });
}

// Interleaving reads all of a row, so it needs enough indices, and enough rows to fill an entry.
bool RepaysInterleaving(const Geometry& g, const Indices& indices) {
  constexpr int64_t kFewIndices = 64;
  return g.outer.size() == 1 && g.rows * g.unit > kEntryBytes / 2 &&
         indices.count() >= std::max(kFewIndices, indices.axis_size() / 2) &&
         indices.axis_size() <= UINT32_MAX / kEntryBytes;
}

// Several rows at a time.
void GatherInterleaved(const CPUContext& ctx, const DenseTensor& x, const Geometry& g,
                       const Indices& indices, GatherAcross gather, std::byte* out) {
  const int64_t count = indices.count();
  const Scratch<uint32_t> offsets(ctx, count);
  ctx.ParallelFor(count, kGrainBytes / int64_t{sizeof(uint32_t)}, [&](int64_t begin, int64_t end) {
    indices.ToOffsets(begin, end, kEntryBytes, &offsets[begin]);
  });

  const PatchCopier copy = PatchCopierFor(ctx.simd_target(), static_cast<size_t>(g.unit));
  const Patch transposed_x = {x.unchecked_data(), g.unit_stride, g.outer[0].stride};
  const Patch output = {out, count * g.unit, g.unit};
  const int64_t entries = indices.axis_size();
  const int64_t band_rows = kEntryBytes / g.unit;
  const int64_t bands = CeilDiv(g.rows, band_rows);
  ctx.ParallelFor(
      bands, OuterGrain(ctx, bands, count * kEntryBytes), [&](int64_t band, int64_t end) {
        const Scratch<std::byte> memory(ctx, entries * kEntryBytes);
        const Patch table = {memory.data(), kEntryBytes, g.unit};
        for (; band < end; ++band) {
          const int64_t row = band * band_rows;
          const int64_t rows = std::min(band_rows, g.rows - row);
          constexpr int64_t kTileEntries = kTileBytes / kEntryBytes;
          for (int64_t i = 0; i < entries; i += kTileEntries) {
            copy(transposed_x.Sub(i, row), table.Sub(i, 0),
                 {std::min(kTileEntries, entries - i), rows});
          }
          ctx.ParallelFor(count, kGrainBytes / kEntryBytes, [&](int64_t first, int64_t last) {
            gather(table.data, offsets.subspan(first, last - first), output.Sub(row, first), rows);
          });
        }
      });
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
            const DenseTensor& out) {
  const Geometry g(x, axis);
  const GatherAcross across = g.has_units ? GatherAcrossFor(ctx.simd_target(), g.unit) : nullptr;
  if (across != nullptr && RepaysInterleaving(g, indices)) {
    GatherInterleaved(ctx, x, g, indices, across, out.unchecked_data());
  } else if (IsScattered(g) && x.numel() / 4 <= out.numel()) {
    Gather(ctx, Packed(ctx, x), axis, indices, out);
  } else if (g.has_units && g.unit <= kGrainBytes) {
    GatherUnits(ctx, x, g, indices, out.unchecked_data());
  } else {
    CopySlices(ctx, x, axis, g, indices, out);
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

}  // namespace pten::cpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(gather, CPU, ALL_LAYOUT, pten::cpu::GatherKernel) {
  kernel->InputAt(0).AcceptStrides();
}

// A block takes a tile of the output, and tables where its rows and columns come from. Each thread
// then keeps the columns of one 16-byte pack in registers, and walks down the rows.
//
// Rows that are not whole packs are folded into lines that are: four rows of 113 floats make a line
// of 113 packs, of which three run from the end of one row into the next.
#include <algorithm>
#include <bit>
#include <cstdlib>
#include <numeric>

#include "pten/core/ceil_div.h"
#include "pten/kernels/gpu/engine/copy.h"
#include "pten/kernels/gpu/engine/divisor.h"
#include "pten/kernels/gpu/engine/launch.h"
#include "pten/kernels/gpu/engine/pack.h"
#include "pten/kernels/gpu/engine/resize/resize_nearest.h"
#include "pten/kernels/gpu/engine/shared_memory.h"
#include "pten/kernels/nearest_geometry.h"

namespace pten::gpu {
namespace {

constexpr int kMaxTileRows = 1024;
constexpr int kMaxPacksPerThread = 16;
constexpr int64_t kEnoughTiles = 1024;

// A warp's worth of packs, or as many as leave each thread one column to table.
constexpr int MaxTilePacks(int lanes) { return std::max(kBlockThreads / lanes, kWarpSize); }

// Where a row begins in the input and in the output, in bytes.
struct alignas(16) Row {
  int64_t source;
  int64_t target;
};

// Inlined, the coordinates of three axes would take more registers than the copying does.
[[gnu::noinline]] __device__ int64_t OffsetAlong(const NearestGeometry::Axis& axis, int64_t index) {
  return axis.stride == 0 ? 0 : axis.OffsetOf(index);
}

// The geometry in words, the widest pieces in which every unit can be moved.
struct Gather {
  Gather(const DenseTensor& x, const NearestGeometry& geometry, const DenseTensor& out)
      : g(geometry),
        input(x.unchecked_data()),
        output(out.unchecked_data()),
        word(CommonAlignment({std::bit_cast<int64_t>(input), std::bit_cast<int64_t>(output),
                              g.batch.stride, g.plane.stride, g.depth.stride, g.height.stride,
                              g.width.stride, g.channel.stride, g.unit, g.out_batch_stride})),
        row_bytes(g.row_units() * g.unit),
        unit_words(g.unit / word),
        row_words(row_bytes / word),
        channels(g.channel.size),
        height(g.height.size),
        depth(g.depth.size),
        image_rows(g.rows_per_batch()) {
    for (const int64_t reach :
         {(g.input_width - 1) * g.width.stride, (g.channel.size - 1) * g.channel.stride}) {
      lowest_column += std::min<int64_t>(reach, 0);
      input_row_span += std::abs(reach);
    }
  }

  static int CommonAlignment(std::initializer_list<int64_t> bytes) {
    const int64_t any = std::reduce(bytes.begin(), bytes.end(), int64_t{kPackBytes}, std::bit_or());
    return static_cast<int>(any & -any);
  }

  __device__ Row RowAt(int64_t row) const {
    const auto [n, in_image] = image_rows.Divide(row);
    const auto [slice, h] = height.Divide(in_image);
    const auto [c, d] = depth.Divide(slice);
    return {lowest_column + n * g.batch.stride + c * g.plane.stride + OffsetAlong(g.depth, d) +
                OffsetAlong(g.height, h),
            n * g.out_batch_stride + in_image * row_bytes};
  }

  // In bytes from the lowest address of the input row, so never negative.
  __device__ int64_t SourceOfColumn(int64_t column) const {
    const auto [unit, in_unit] = unit_words.Divide(column);
    const auto [w, c] = channels.Divide(unit);
    return OffsetAlong(g.width, w) + c * g.channel.stride + in_unit * word - lowest_column;
  }

  NearestGeometry g;
  const std::byte* input;
  std::byte* output;
  int word;
  int64_t row_bytes;
  Divisor<int64_t> unit_words, row_words, channels, height, depth, image_rows;
  int64_t lowest_column = 0;
  int64_t input_row_span = g.unit;
};

// The output rows from `first_row` up to `end_row`, as tiles of `rows` rows by `packs` packs.
struct Tiling {
  int64_t first_row, end_row;
  int64_t line_packs;
  int64_t tiles;
  Divisor<int64_t> strips;  // Tiles across a line.
  int lanes;                // Words to a pack: 16 bytes of them, or one.
  int fold;                 // Rows to a line.
  int lines_at_once;
  int packs, rows;
};

// One thread's way down a tile.
struct Descent {
  const Row* rows;
  const int64_t* columns;  // Of each lane, Tiling::packs apart.
  std::byte* output;       // Where the pack would be in a row with a target of 0.
  int first_row, end_row;
  int before_wrap;  // The later lanes lie in the next row.
};

template <class Word, int kLanes>
__device__ void CopyPacks(const std::byte* input, const Tiling& tiling, const Descent& descent) {
  constexpr int kInFlight = std::min(16 / kLanes, 4);
  using Column = std::conditional_t<(kLanes > 1), uint32_t, int64_t>;
  Column columns[kLanes];
  for (int k = 0; k < kLanes; ++k) {
    columns[k] = static_cast<Column>(descent.columns[int64_t{k} * tiling.packs]);
  }

  const auto load = [&](int row, int next_row) {
    const std::byte* before = input + descent.rows[row].source;
    const std::byte* after = input + descent.rows[next_row].source;
    Pack<Word, kLanes> pack;
    for (int k = 0; k < kLanes; ++k) {
      pack[k] =
          *reinterpret_cast<const Word*>((k < descent.before_wrap ? before : after) + columns[k]);
    }
    return pack;
  };
  const int step = tiling.lines_at_once * tiling.fold;
  for (int row = descent.first_row; row < descent.end_row; row += kInFlight * step) {
    // Past the end, a pack is loaded again, so that no branch comes between the loads.
    int rows[kInFlight];
    for (int i = 0; i < kInFlight; ++i) {
      rows[i] = row + i * step < descent.end_row ? row + i * step : row;
    }
    Pack<Word, kLanes> packs[kInFlight];
    if (kLanes == 1 || tiling.fold == 1) {
      for (int i = 0; i < kInFlight; ++i) packs[i] = load(rows[i], rows[i]);
    } else {
      const int wraps = descent.before_wrap < kLanes ? 1 : 0;
      for (int i = 0; i < kInFlight; ++i) packs[i] = load(rows[i], rows[i] + wraps);
    }
    for (int i = 0; i < kInFlight; ++i) {
      std::byte* target = descent.output + descent.rows[rows[i]].target;
      if (i == 0 || rows[i] != row) Store(packs[i], reinterpret_cast<Word*>(target));
    }
  }
}

template <class Word>
__device__ void CopyWords(const std::byte* input, const Tiling& tiling, const Descent& descent) {
  if constexpr (sizeof(Word) < kPackBytes) {
    if (tiling.lanes > 1) return CopyPacks<Word, kPackLanes<Word>>(input, tiling, descent);
  }
  CopyPacks<Word, 1>(input, tiling, descent);
}

// The tables are most of the code, so one kernel serves every size of word.
__global__ void __launch_bounds__(kBlockThreads, 4)
    GatherTiles(const __grid_constant__ Gather gather, const Tiling tiling) {
  PT_SHARED(rows, Row[kMaxTileRows]);
  PT_SHARED(columns, int64_t[kPackBytes * MaxTilePacks(kPackBytes)]);
  const int x = static_cast<int>(threadIdx.x) % tiling.packs;
  const int y = static_cast<int>(threadIdx.x) / tiling.packs;
  for (const int64_t tile : BlockRange(tiling.tiles)) {
    const auto [band, strip] = tiling.strips.Divide(tile);
    const int64_t first_row = tiling.first_row + band * tiling.rows;
    const auto row_count =
        static_cast<int>(std::min<int64_t>(tiling.rows, tiling.end_row - first_row));
    for (const int i : RangeInBlock(row_count)) rows[i] = gather.RowAt(first_row + i);

    const int64_t pack = strip * tiling.packs + x;
    const bool is_in_line = pack < tiling.line_packs;
    const auto [row_in_line, column] = gather.row_words.Divide(pack * tiling.lanes);
    const auto before_wrap =
        static_cast<int>(std::min<int64_t>(tiling.lanes, gather.row_words.value() - column));
    for (int k = y; is_in_line && k < tiling.lanes; k += tiling.lines_at_once) {
      columns[k * tiling.packs + x] =
          gather.SourceOfColumn(k < before_wrap ? column + k : k - before_wrap);
    }
    __syncthreads();

    const Descent descent = {.rows = rows,
                             .columns = columns + x,
                             .output = gather.output + column * gather.word,
                             .first_row = y * tiling.fold + static_cast<int>(row_in_line),
                             .end_row = is_in_line ? row_count : 0,
                             .before_wrap = before_wrap};
    if (gather.word == 1) CopyWords<uint8_t>(gather.input, tiling, descent);
    if (gather.word == 2) CopyWords<uint16_t>(gather.input, tiling, descent);
    if (gather.word == 4) CopyWords<uint32_t>(gather.input, tiling, descent);
    if (gather.word == 8) CopyWords<uint64_t>(gather.input, tiling, descent);
    if (gather.word == 16) CopyWords<Pack<uint32_t>>(gather.input, tiling, descent);
    __syncthreads();
  }
}

// The fewest rows that make whole packs.
int FoldFor(const Gather& gather, int pack_bytes) {
  return pack_bytes / static_cast<int>(std::gcd(gather.row_bytes, pack_bytes));
}

void GatherRows(const GPUContext& ctx, const Gather& gather, int lanes, int64_t first_row,
                int64_t end_row) {
  if (first_row == end_row) return;
  const int fold = FoldFor(gather, lanes * gather.word);
  const int64_t lines = (end_row - first_row) / fold;
  const int64_t line_packs = gather.row_words.value() * fold / lanes;
  const int64_t strips = CeilDiv(line_packs, MaxTilePacks(lanes));
  // Eight packs fill a cache line.
  const int64_t packs = strips == 1 ? line_packs : RoundUp(CeilDiv(line_packs, strips), 8);
  const int64_t lines_at_once = std::min(kBlockThreads / packs, lines);
  // More packs to a thread spread the cost of the tables, but leave fewer tiles.
  const int64_t packs_per_thread = std::clamp<int64_t>(
      lines * strips / lines_at_once / kEnoughTiles / 4 * 4, 4, kMaxPacksPerThread);
  const int64_t rows_at_once = lines_at_once * fold;
  const int64_t rows = std::min(packs_per_thread, kMaxTileRows / rows_at_once) * rows_at_once;
  const Tiling tiling = {.first_row = first_row,
                         .end_row = end_row,
                         .line_packs = line_packs,
                         .tiles = CeilDiv(end_row - first_row, rows) * strips,
                         .strips = Divisor<int64_t>(strips),
                         .lanes = lanes,
                         .fold = fold,
                         .lines_at_once = static_cast<int>(lines_at_once),
                         .packs = static_cast<int>(packs),
                         .rows = static_cast<int>(rows)};
  const auto threads = static_cast<unsigned>(packs * lines_at_once);
  Launch(ctx, GatherTiles, {BlocksFor(ctx, tiling.tiles), threads}, gather, tiling);
}

// Packs must be aligned, span at most two rows, and stay out of any gap between images.
bool FitsPacks(const GPUContext& ctx, const Gather& gather) {
  const int64_t image_bytes = gather.image_rows.value() * gather.row_bytes;
  const int64_t stride = gather.g.out_batch_stride;
  const bool is_one_run = gather.g.batch.size == 1 || stride == image_bytes;
  return FitsNarrowIndex(ctx, gather.input_row_span) && gather.row_bytes >= kPackBytes &&
         IsAligned(gather.output) && (is_one_run || (image_bytes | stride) % kPackBytes == 0);
}

void Run(const GPUContext& ctx, const Gather& gather) {
  const int64_t rows = gather.g.batch.size * gather.g.rows_per_batch();
  const int64_t packed_rows =
      FitsPacks(ctx, gather) ? rows - rows % FoldFor(gather, kPackBytes) : 0;
  GatherRows(ctx, gather, kPackBytes / gather.word, 0, packed_rows);
  GatherRows(ctx, gather, 1, packed_rows, rows);
}

}  // namespace

void ResizeNearest(const GPUContext& ctx, const DenseTensor& x, const funcs::NearestAxes& axes,
                   const DenseTensor& out) {
  if (out.numel() == 0) return;
  const auto resize = [&](const DenseTensor& from, const DenseTensor& to) {
    Run(ctx, Gather(from, NearestGeometry(from, axes, to), to));
  };
  const auto copy = [&](const DenseTensor& from, const DenseTensor& to) { Copy(ctx, from, to); };
  // The planes of a permuted RGB image are close enough to be read where they lie.
  const NearestGeometry g(x, axes, out);
  const int64_t step = g.channel.size > 1 ? g.channel.stride : g.width.stride;
  const bool scattered = g.unit < kPackBytes && std::abs(step) > 4 * g.unit;
  scattered ? ResizeScattered(ctx.allocator(), x, g, out, resize, copy) : resize(x, out);
}

}  // namespace pten::gpu

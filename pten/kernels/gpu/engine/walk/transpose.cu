// A block reads a tile in the input's order, and writes it from shared memory in the output's, with
// packs on both sides. A tile spans `lines` of the output's rows, and `cols` elements of each.
// Where one side is narrow, as with 3 channels, the other is that much longer, and runs pass from
// row to row.
#include <algorithm>
#include <array>
#include <type_traits>

#include "pten/kernels/gpu/engine/launch.h"
#include "pten/kernels/gpu/engine/shared_memory.h"
#include "pten/kernels/gpu/engine/walk/offsets.h"
#include "pten/kernels/gpu/engine/walk/run.h"
#include "pten/kernels/gpu/engine/walk/transpose.h"

namespace pten::gpu {
namespace {

constexpr int kRunsPerThread = 4;
constexpr int kTileRuns = kRunsPerThread * kBlockThreads;
constexpr int64_t kTileBytes = int64_t{kTileRuns} * kPackBytes;

// One axis of the plane that is transposed.
struct Side {
  // A tile takes all of it if there is `room`, and else whole sectors.
  Side(int64_t axis_size, int64_t room, int64_t element_size)
      : size(static_cast<int32_t>(axis_size)),
        step(static_cast<int32_t>(axis_size <= room ? axis_size
                                                    : room - room % (kSectorBytes / element_size))),
        tiles(CeilDiv(size, step)) {}

  __host__ __device__ bool is_whole() const { return step == size; }
  __device__ int32_t SizeOfTile(int32_t tile) const { return std::min(step, size - tile * step); }

  int32_t size;
  int32_t step;
  Divisor<int32_t> tiles;
};

// How many of the output's rows a tile may span: about as many as make it square, unless they are
// short.
int64_t RoomForLines(int64_t cols, int64_t element_size) {
  const int64_t square = element_size == 1 ? 128 : element_size <= 4 ? 64 : 32;
  return std::max(square, kTileBytes / element_size / cols);
}

struct Transposition {
  Transposition(const Walk& walk, size_t line_axis, int64_t element_size)
      : to(walk.origins[0]),
        from(walk.origins[1]),
        lines(walk.axes[line_axis].size, RoomForLines(walk.axes[0].size, element_size),
              element_size),
        cols(walk.axes[0].size, kTileBytes / element_size / lines.step, element_size),
        from_rows(lines.step) {
    const WalkAxis line = walk.axes[line_axis];
    const WalkAxis col = walk.axes[0];
    const Rows to_rows(cols.step);
    to_strides = PlaneStrides(to_rows, line.strides[0], col.strides[0]);
    from_strides = PlaneStrides(from_rows, col.strides[1], line.strides[1]);
    cut = Cut(to_rows, element_size,
              col.strides[0] == element_size && !walk.IsAligned(0, 1, kPackBytes));
    const int64_t stretch = cols.is_whole() ? lines.step * cols.step : cols.step;
    runs_per_stretch =
        Divisor<int32_t>(cut.CountRuns(stretch, static_cast<int>(kPackBytes / element_size)));
    for (size_t axis = 1; axis < walk.axes.size(); ++axis) {
      if (axis != line_axis) planes.Add(walk.axes[axis]);
    }
    tiles = cols.tiles.value() * lines.tiles.value() * planes.count();
  }

  std::byte* to;
  const std::byte* from;
  Side lines, cols;
  Rows from_rows;  // One for each of the output's columns.
  PlaneStrides to_strides, from_strides;

  // A stretch is what is cut into runs: the whole tile if it holds whole lines, and else one line.
  Cut cut;
  Divisor<int32_t> runs_per_stretch;

  Offsets planes;
  int32_t tiles;
};

// A tile in the input's order, with a gap after every kLanes columns. Threads that gather
// neighbouring runs of a line are then an odd number of gaps apart, and so in different banks.
template <class T>
class Tile {
 public:
  static constexpr int kLanes = kPackLanes<T>;
  using Gap = std::conditional_t<(sizeof(T) < 4), uint32_t, T>;
  static constexpr int kGapsInRun = kPackLanes<Gap>;

  // There are at least two lines, so at most half as many gaps as runs. Gather may read one
  // run too far.
  using Memory = Gap[(kTileRuns + 1) * kGapsInRun + kTileRuns / 2];

  __device__ Tile(Gap* memory, int32_t lines) : memory_(memory), lines_(lines) {}

  // The `index`th run of the input, which starts in column `col`.
  __device__ void Put(int32_t index, int32_t col, const Words<T, kLanes>& words) const {
    const auto parts = detail::BitCast<Pack<Gap>>(words);
    const uint32_t first = index * kGapsInRun + GapsBefore(col);
    for (int i = 0; i < kGapsInRun; ++i) memory_[first + i] = parts[i];
  }

  // A run of the output. Lanes past its end hold anything, which spares each a branch.
  __device__ Words<T, kLanes> Gather(const Run& run) const {
    Pack<T> pack;
    int32_t line = run.row;
    int32_t col = run.col;
    if (run.breaks == 0 && col % kLanes == 0) {  // It meets neither a gap nor the end of a line.
      const T* first = At(line, col);
#pragma unroll
      for (int lane = 0, at = 0; lane < kLanes; ++lane, at += lines_) pack[lane] = first[at];
    } else {
#pragma unroll
      for (int lane = 0; lane < kLanes; ++lane) {
        pack[lane] = *At(line, col);
        const bool breaks = (run.breaks >> lane & 1) != 0;
        line += breaks ? 1 : 0;
        col = breaks ? 0 : col + 1;
      }
    }
    return detail::BitCast<Words<T, kLanes>>(pack);
  }

 private:
  __device__ static uint32_t GapsBefore(int32_t col) { return static_cast<uint32_t>(col) / kLanes; }

  __device__ const T* At(int32_t line, int32_t col) const {
    return reinterpret_cast<const T*>(memory_ + GapsBefore(col)) + (col * lines_ + line);
  }

  Gap* memory_;
  int32_t lines_;
};

// Every load is issued before the first is stored.
template <class T>
__device__ void ReadTile(const Transposition& plan, const std::byte* from, int32_t lines,
                         int32_t cols, const Tile<T>& tile) {
  constexpr int kLanes = kPackLanes<T>;
  const auto index_of = [](int turn) {
    return turn * kBlockThreads + static_cast<int>(threadIdx.x);
  };
  std::array<Words<T, kLanes>, kRunsPerThread> words = {};
  std::array<Run, kRunsPerThread> runs;
#pragma unroll
  for (int turn = 0; turn < kRunsPerThread; ++turn) {
    Run& run = runs[turn];
    run = plan.from_rows.RunOf<kLanes>(index_of(turn) * kLanes, cols * plan.lines.step);
    if (lines < plan.lines.step) {  // At the far edge, the rows of the input end early.
      run.count = std::min(run.count, lines - run.col);
      run.interior = false;
    }
    if (run.count <= 0) continue;
    words[turn] = Read<T, kLanes>(from + plan.from_strides.OffsetOf(run.row, run.col),
                                  plan.from_strides, run);
  }
#pragma unroll
  for (int turn = 0; turn < kRunsPerThread; ++turn) {
    if (runs[turn].count > 0) tile.Put(index_of(turn), runs[turn].row, words[turn]);
  }
}

template <class T>
__device__ void WriteTile(const Transposition& plan, std::byte* to, int32_t lines, int32_t cols,
                          const Tile<T>& tile) {
  constexpr int kLanes = kPackLanes<T>;
  const int32_t stretches = plan.cols.is_whole() ? 1 : lines;
  const int32_t stretch_size = plan.cols.is_whole() ? lines * cols : cols;
#pragma unroll 1
  for (const int32_t index : RangeInBlock(stretches * plan.runs_per_stretch.value())) {
    const auto [line, nth] = plan.runs_per_stretch.Divide(index);
    Run run = plan.cut.Nth<kLanes>(nth, stretch_size, to + plan.to_strides.OffsetOf(line, 0));
    if (run.count <= 0) continue;
    run.row += line;
    Write<T, kLanes>(tile.Gather(run), to + plan.to_strides.OffsetOf(run.row, run.col),
                     plan.to_strides, run);
  }
}

template <class T>
__global__ void __launch_bounds__(kBlockThreads)
    TransposeTiles(const __grid_constant__ Transposition plan) {
  PT_SHARED(memory, typename Tile<T>::Memory);
  const Tile<T> tile(memory, plan.lines.step);
  for (const int32_t index : BlockRange(plan.tiles)) {
    const auto [band, across] = plan.cols.tiles.Divide(index);
    const auto [plane, down] = plan.lines.tiles.Divide(band);
    const std::array<int32_t, kMaxOperands> offsets = plan.planes.At(plane);
    const int32_t line = down * plan.lines.step;
    const int32_t col = across * plan.cols.step;
    const int32_t lines = plan.lines.SizeOfTile(down);
    const int32_t cols = plan.cols.SizeOfTile(across);

    ReadTile(plan, plan.from + offsets[1] + plan.from_strides.OffsetOf(col, line), lines, cols,
             tile);
    __syncthreads();
    WriteTile(plan, plan.to + offsets[0] + plan.to_strides.OffsetOf(line, col), lines, cols, tile);
    __syncthreads();
  }
}

}  // namespace

bool NeedsTiles(const Walk& walk, size_t operand, int64_t element_size) {
  // A smaller plane would leave threads of a block without a run, and the L1 cache holds it.
  const size_t axis = walk.axes.Tightest(operand);
  return axis != 0 &&
         walk.axes[0].size * walk.axes[axis].size * element_size >= kTileBytes / kRunsPerThread;
}

void CopyInTiles(const GPUContext& ctx, const Walk& walk, int64_t element_size) {
  const Transposition plan(walk, walk.axes.Tightest(1), element_size);
  VisitBits(element_size, [&]<class T>(TypeTag<T>) {
    Launch(ctx, TransposeTiles<T>, Grid{BlocksFor(ctx, plan.tiles)}, plan);
  });
}

}  // namespace pten::gpu

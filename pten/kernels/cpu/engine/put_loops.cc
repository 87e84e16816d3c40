#include "pten/kernels/cpu/engine/put_loops.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <type_traits>

#include "pten/kernels/cpu/engine/indices.h"
#include "pten/kernels/cpu/engine/prefetch.h"
#include "pten/kernels/funcs/operand_type.h"
#include "pten/kernels/funcs/put.h"

namespace pten::cpu {
namespace {

template <int64_t kSize>
struct Assigning {
  static constexpr int64_t kTotalSize = kSize;
  static constexpr int64_t kValueSize = kSize;

  static void One(std::byte* to, const std::byte* from) { std::memcpy(to, from, kSize); }

  static void Run(std::byte* __restrict to, const std::byte* __restrict from, int64_t from_stride,
                  int64_t count) {
    const int64_t bytes = count * kSize;
    if (from_stride == 0) {
      for (int64_t i = 0; i < count; ++i) One(to + i * kSize, from);
    } else if (bytes >= 8 && bytes <= 16) {
      std::memcpy(to, from, 8);
      std::memcpy(to + bytes - 8, from + bytes - 8, 8);
    } else {
      std::memcpy(to, from, bytes);
    }
  }
};

template <class T, class Fold>
struct Folding {
  using Total = funcs::PutTotal<T>;
  static constexpr int64_t kTotalSize = sizeof(Total);
  static constexpr int64_t kValueSize = sizeof(T);

  static void One(std::byte* to, const std::byte* from) {
    Total& total = *reinterpret_cast<Total*>(to);
    total = Fold()(total, static_cast<Total>(*reinterpret_cast<const T*>(from)));
  }

  static void Run(std::byte* __restrict to, const std::byte* __restrict from, int64_t from_stride,
                  int64_t count) {
    if (from_stride != 0) {
      for (int64_t i = 0; i < count; ++i) One(to + i * kTotalSize, from + i * kValueSize);
    } else {
#pragma omp simd if (simd : false)
      for (int64_t i = 0; i < count; ++i) One(to + i * kTotalSize, from);
    }
  }
};

// Gives the place of an index from the start of the window. It is too large on either side of that.
[[gnu::always_inline]] inline bool FindPlace(const PutTile& tile, const std::byte* at,
                                             uint64_t* place) {
  int64_t index = tile.has_wide_indices ? *reinterpret_cast<const int64_t*>(at)
                                        : *reinterpret_cast<const int32_t*>(at);
  if (!WrapIfFits(&index, tile.axis_size)) return false;
  *place = static_cast<uint64_t>(index - tile.window_first);
  return true;
}

struct Run {
  std::byte* to;
  const std::byte* from;
};

template <class Update>
void UpdateRuns(std::span<const Run> runs, int64_t from_stride, int64_t count) {
  for (const Run& run : runs) Update::Run(run.to, run.from, from_stride, count);
}

// Each row has one index, and goes to a run of memory. Those in the window are listed without a
// branch, and prefetched, a batch at a time.
bool PutRuns(const PutTile& given, void (*update)(std::span<const Run>, int64_t, int64_t)) {
  constexpr int64_t kBatch = 32;
  const PutTile tile = given;
  const auto [rows, cols] = tile.extent;
  const int64_t prefetched = std::min(cols * tile.lines.col_stride, 2 * kCacheLine);
  for (int64_t first = 0; first < rows; first += kBatch) {
    std::array<Run, kBatch> runs;
    size_t count = 0;
    for (int64_t row = first; row < std::min(first + kBatch, rows); ++row) {
      uint64_t place = 0;
      if (!FindPlace(tile, tile.indices.at(row), &place)) return false;
      const auto last = static_cast<uint64_t>(tile.window_size - 1);
      const int64_t offset = static_cast<int64_t>(std::min(place, last)) * tile.axis_stride;
      runs[count] = {tile.lines.at(row) + offset, tile.values.at(row)};
      count += place <= last ? 1 : 0;
    }
    const std::span<const Run> listed(runs.data(), count);
    for (const Run& run : listed) Prefetch(run.to, 0, prefetched);
    update(listed, tile.values.col_stride, cols);
  }
  return true;
}

// Each row goes to one whole, contiguous line, by adjacent indices.
template <class Update, class Index>
bool PutLines(const PutTile& given) {
  const PutTile tile = given;
  for (int64_t row = 0; row < tile.extent.rows; ++row) {
    std::byte* const line = tile.lines.at(row);
    const std::byte* const values = tile.values.at(row);
    const auto* const indices = reinterpret_cast<const Index*>(tile.indices.at(row));
#pragma GCC unroll 2
    for (int64_t col = 0; col < tile.extent.cols; ++col) {
      int64_t index = indices[col];
      if (!WrapIfFits(&index, tile.axis_size)) return false;
      Update::One(line + index * Update::kTotalSize, values + col * tile.values.col_stride);
    }
  }
  return true;
}

template <class Update>
bool Put(const PutTile& given) {
  const PutTile tile = given;  // No store can then change it.
  if (tile.indices.col_stride == 0 && tile.lines.col_stride == Update::kTotalSize &&
      (tile.values.col_stride == Update::kValueSize || tile.values.col_stride == 0)) {
    return PutRuns(given, UpdateRuns<Update>);
  }
  if (tile.lines.col_stride == 0 && tile.axis_stride == Update::kTotalSize &&
      tile.window_size == tile.axis_size &&
      tile.indices.col_stride == (tile.has_wide_indices ? 8 : 4)) {
    return tile.has_wide_indices ? PutLines<Update, int64_t>(given)
                                 : PutLines<Update, int32_t>(given);
  }
  for (int64_t row = 0; row < tile.extent.rows; ++row) {
    for (int64_t col = 0; col < tile.extent.cols; ++col) {
      uint64_t place = 0;
      if (!FindPlace(tile, tile.indices.at(row, col), &place)) return false;
      if (place >= static_cast<uint64_t>(tile.window_size)) continue;
      Update::One(tile.lines.at(row, col) + static_cast<int64_t>(place) * tile.axis_stride,
                  tile.values.at(row, col));
    }
  }
  return true;
}

}  // namespace

PutLoop PutLoopFor(DataType dtype, PutReduce reduce) {
  return VisitDataType(dtype, [&]<class T>(TypeTag<T>) -> PutLoop {
    if constexpr (!std::is_same_v<T, bool>) {
      if (reduce != PutReduce::kAssign) {
        return funcs::VisitPutFold<T>(reduce, []<class Fold>(Fold) -> PutLoop {
          return Put<Folding<funcs::OperandType<Fold, T>, Fold>>;
        });
      }
    }
    return Put<Assigning<sizeof(T)>>;
  });
}

}  // namespace pten::cpu

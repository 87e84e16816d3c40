#include "pten/kernels/cpu/engine/put_loops.h"

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "pten/kernels/cpu/engine/prefetch.h"
#include "pten/kernels/funcs/indices.h"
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
    if (from_stride != 0) {
      std::memcpy(to, from, count * kSize);
    } else {
      for (int64_t i = 0; i < count; ++i) One(to + i * kSize, from);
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

// From the start of the window. It is too large for an index on either side of that.
[[gnu::always_inline]] inline uint64_t PlaceOf(const PutTile& tile, const std::byte* at) {
  const int64_t index = tile.has_wide_indices ? *reinterpret_cast<const int64_t*>(at)
                                              : *reinterpret_cast<const int32_t*>(at);
  return static_cast<uint64_t>(funcs::WrapIndex(index, tile.axis_size) - tile.window_first);
}

// Each row has one index, and goes to a run of memory.
void PutRuns(const PutTile& tile, void (*run)(std::byte*, const std::byte*, int64_t, int64_t)) {
  constexpr int64_t kRowsAhead = 8;
  const auto [rows, cols] = tile.extent;
  const int64_t prefetched = std::min(cols * tile.lines.col_stride, 4 * kCacheLine);
  const auto target = [&](int64_t row) -> std::byte* {
    const uint64_t place = PlaceOf(tile, tile.indices.at(row));
    if (place >= static_cast<uint64_t>(tile.window_size)) return nullptr;
    return tile.lines.at(row) + static_cast<int64_t>(place) * tile.axis_stride;
  };
  for (int64_t row = 0; row < rows; ++row) {
    if (const std::byte* later = target(std::min(row + kRowsAhead, rows - 1))) {
      Prefetch(later, 0, prefetched);
    }
    if (std::byte* to = target(row)) run(to, tile.values.at(row), tile.values.col_stride, cols);
  }
}

template <class Update>
void Put(const PutTile& given) {
  const PutTile tile = given;  // No store can then change it.
  if (tile.indices.col_stride == 0 && tile.lines.col_stride == Update::kTotalSize &&
      (tile.values.col_stride == Update::kValueSize || tile.values.col_stride == 0)) {
    return PutRuns(given, Update::Run);
  }
  for (int64_t row = 0; row < tile.extent.rows; ++row) {
    for (int64_t col = 0; col < tile.extent.cols; ++col) {
      const uint64_t place = PlaceOf(tile, tile.indices.at(row, col));
      if (place >= static_cast<uint64_t>(tile.window_size)) continue;
      Update::One(tile.lines.at(row, col) + static_cast<int64_t>(place) * tile.axis_stride,
                  tile.values.at(row, col));
    }
  }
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

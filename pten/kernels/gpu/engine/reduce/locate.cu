// Elements are ranked as signed integers, so one kernel serves all dtypes of a size. The winners of
// a long line's segments meet in a second pass.
#include <cstdlib>
#include <limits>
#include <utility>

#include "pten/kernels/gpu/engine/reduce/axis_walk.h"
#include "pten/kernels/gpu/engine/reduce/line_pass.h"
#include "pten/kernels/gpu/engine/reduce/locate.h"
#include "pten/kernels/scratch.h"

namespace pten::gpu {
namespace {

constexpr int64_t kRun = int64_t{4} * kLineRun;

// The least rank wins.
class Ranking {
 public:
  Ranking(Extreme extreme, DataType dtype)
      : flip_(FlipFor(extreme, IsFloating(dtype) ? DataType::INT64 : dtype)),
        is_bool_(dtype == DataType::BOOL) {
    VisitDataType(dtype, [&]<class T>(TypeTag<T>) {
      if constexpr (std::numeric_limits<T>::has_infinity) {
        infinity_ = detail::BitCast<funcs::BitsOf<T>>(std::numeric_limits<T>::infinity());
      }
    });
  }

  template <class Word>
  __device__ Word operator()(Word bits) const {
    using Limits = std::numeric_limits<Word>;
    if (is_bool_) bits = bits != 0 ? 1 : 0;
    if (infinity_ != 0) {
      const auto magnitude = static_cast<Word>(bits & Limits::max());
      if (magnitude > static_cast<Word>(infinity_)) return Limits::min();
      bits = static_cast<Word>(bits < 0 ? -magnitude : magnitude);
    }
    return funcs::Flipped<funcs::Least>(bits, flip_);
  }

 private:
  uint64_t flip_;
  uint64_t infinity_ = 0;  // Its bits, for a float.
  bool is_bool_;
};

template <class Word>
struct alignas(16) Candidate {
  int64_t position;
  Word rank;
};

struct Winner {
  template <class Word>
  __device__ Candidate<Word> operator()(Candidate<Word> a, Candidate<Word> b) const {
    return b.rank < a.rank || (b.rank == a.rank && b.position < a.position) ? b : a;
  }
};

struct Search {
  Ranking ranking;
  const std::byte* input;
  int64_t stride;
  AxisWalk<int64_t, 2> lines = {};  // In bytes of the input, and in elements of the outputs.

  const int64_t* finalists = nullptr;  // The positions to search, if not all.
  int64_t* winners = nullptr;          // The position for each piece, if this is not the last pass.

  std::byte* values = nullptr;
  std::byte* indices = nullptr;
  bool has_narrow_indices = false;
};

template <class Word>
__global__ void __launch_bounds__(kMaxReduceThreads, kResidentBlocks)
    LocateInPieces(const __grid_constant__ LinePass pass, const __grid_constant__ Search search) {
  const Seat seat(pass.threads());
  const int64_t lanes = pass.lanes();
  for (const int64_t tile : pass.Tiles()) {
    const LinePass::Piece piece = pass.PieceAt(tile, seat);
    const auto offsets = search.lines[piece.count > 0 ? piece.line : 0];
    const auto element_at = [&](int64_t position) {
      return *reinterpret_cast<const Word*>(search.input + offsets[0] + position * search.stride);
    };
    const auto position_of = [&](int64_t step) {
      return search.finalists != nullptr ? search.finalists[piece.start + step * pass.inner()]
                                         : step;
    };

    // A lane's steps ascend, so a tie never displaces its first.
    const int64_t end = piece.first + piece.count;
    int64_t best_step = piece.first + seat.lane;
    Word best_rank = std::numeric_limits<Word>::max();
#pragma unroll 1
    for (int64_t next = best_step; next < end; next += kLineRun * lanes) {
      Word elements[kLineRun] = {};
      for (int i = 0; i < kLineRun; ++i) {
        if (next + i * lanes < end) elements[i] = element_at(position_of(next + i * lanes));
      }
      for (int i = 0; i < kLineRun; ++i) {
        const Word rank = search.ranking(elements[i]);
        if (next + i * lanes < end && rank < best_rank) {
          best_rank = rank;
          best_step = next + i * lanes;
        }
      }
    }

    // A lane that had no step loses, since it has the worst rank and is past the end.
    best_step = JoinPiece<Winner>(Candidate<Word>{best_step, best_rank}, pass, seat).position;
    if (seat.lane != 0 || piece.count == 0) continue;
    const int64_t position = position_of(best_step);
    if (search.winners != nullptr) {
      search.winners[piece.index] = position;
      continue;
    }
    if (search.values != nullptr)
      reinterpret_cast<Word*>(search.values)[offsets[1]] = element_at(position);
    if (search.has_narrow_indices) {
      reinterpret_cast<int32_t*>(search.indices)[offsets[1]] = static_cast<int32_t>(position);
    } else {
      reinterpret_cast<int64_t*>(search.indices)[offsets[1]] = position;
    }
  }
}

auto KernelForSize(int64_t size) {
  if (size == 1) return LocateInPieces<int8_t>;
  if (size == 2) return LocateInPieces<int16_t>;
  return size == 4 ? LocateInPieces<int32_t> : LocateInPieces<int64_t>;
}

}  // namespace

void LocateExtremes(const GPUContext& ctx, Extreme extreme, const LineSearch& search,
                    const DenseTensor* values, const DenseTensor& indices) {
  const DataType dtype = search.input.dtype();
  const int64_t size = ElementSize(dtype);
  Search job = {.ranking = Ranking(extreme, dtype),
                .input = search.input.unchecked_data(),
                .stride = search.stride,
                .values = values != nullptr ? values->unchecked_data() : nullptr,
                .indices = indices.unchecked_data(),
                .has_narrow_indices = indices.dtype() == DataType::INT32};
  int64_t inner = 1;  // The lines that lie between the elements of one.
  for (const WalkAxis& axis : search.lines) {
    job.lines.Append(axis.size, {axis.strides[0], axis.strides[1]});
    if (std::abs(axis.strides[0]) < std::abs(search.stride)) inner *= axis.size;
  }

  LinePass pass({job.lines.size() / inner, search.length, inner}, size, kRun);
  Scratch<int64_t> winners;
  if (pass.segments() > 1) {
    winners = Scratch<int64_t>(ctx, pass.pieces());
    job.winners = winners.data();
    Launch(ctx, KernelForSize(size), pass.GridOn(ctx), pass, job);
    job.finalists = std::exchange(job.winners, nullptr);
    pass = LinePass::Whole(pass.ShapeOfPieces(), sizeof(int64_t));
  }
  Launch(ctx, KernelForSize(size), pass.GridOn(ctx), pass, job);
}

}  // namespace pten::gpu

// How a block's threads share lines. It depends on the shape alone, never on the card.
//
// A long line is cut into segments, and a piece is one segment of one line. The pieces are numbered
// as a tensor of shape [outer, segments, inner], so what each leaves makes lines for another pass.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "pten/core/ceil_div.h"
#include "pten/kernels/gpu/engine/reduce/block_totals.h"
#include "pten/kernels/line_operands.h"

namespace pten::gpu {

// The elements that a thread loads at once.
inline constexpr int kLineRun = 8;

class LinePass {
 public:
  struct Piece {
    int64_t index;
    int64_t line;   // Among all outer * inner.
    int64_t start;  // The offset of the line in a contiguous tensor.
    int64_t first;  // Its first step along the line.
    int64_t count;  // 0 past the last piece.
  };

  // A thread takes at most `run` elements of a piece.
  LinePass(const LineShape& shape, int64_t element_size, int64_t run)
      : outer_(shape.outer), length_(shape.length), inner_(shape.inner) {
    const int64_t wanted = std::min<int64_t>(CeilDiv(length_, kLineRun), kMaxReduceThreads);
    auto lanes = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(wanted)));
    // Adjacent threads read adjacent lines, at least a sector of them.
    const int64_t least_width = std::max<int64_t>(kSectorBytes / element_size, 8);
    const int64_t width = std::min(
        shape.inner, std::clamp<int64_t>(kMaxReduceThreads / lanes, least_width, kWarpSize));
    lanes = std::min(lanes, kMaxReduceThreads / width);
    threads_ = {Divisor<int32_t>(width), Divisor<int32_t>(lanes),
                static_cast<int>(kMaxReduceThreads / (width * lanes))};
    depth_ = std::min(lanes * run, length_);
    segments_ = Divisor<int64_t>(CeilDiv(length_, depth_));
    tiles_ = CeilDiv(pieces(), threads_.outputs());
  }

  // With one piece for each line.
  static LinePass Whole(const LineShape& shape, int64_t element_size) {
    return {shape, element_size, shape.length};
  }

  __host__ __device__ const ThreadLayout& threads() const { return threads_; }
  __host__ __device__ int lanes() const { return threads_.lanes.value(); }
  __host__ __device__ int64_t length() const { return length_; }
  __host__ __device__ int64_t inner() const { return inner_.value(); }
  __host__ __device__ int64_t segments() const { return segments_.value(); }
  __host__ __device__ int64_t pieces() const { return outer_ * segments() * inner(); }
  LineShape ShapeOfPieces() const { return {outer_, segments(), inner()}; }

  // No thread is idle, and only a width of 1, which fills whole warps, leads to shuffles.
  Grid GridOn(const GPUContext& ctx) const {
    return {BlocksFor(ctx, tiles_), static_cast<unsigned>(threads_.outputs() * lanes())};
  }

  __device__ Steps<int64_t> Tiles() const { return BlockRange(tiles_); }

  __device__ Piece PieceAt(int64_t tile, const Seat& seat) const {
    const int64_t index = tile * threads_.outputs() + seat.output;
    const auto [row, column] = inner_.Divide(index);
    const auto [outer, segment] = segments_.Divide(row);
    const int64_t first = segment * depth_;
    return {index, outer * inner() + column, outer * length_ * inner() + column, first,
            outer < outer_ ? std::min(depth_, length_ - first) : 0};
  }

 private:
  int64_t outer_;
  int64_t length_;
  Divisor<int64_t> inner_;
  Divisor<int64_t> segments_;
  int64_t depth_ = 0;
  int64_t tiles_ = 0;
  ThreadLayout threads_;
};

// Gives lane 0 the total of a piece's lanes.
template <class Functor, class T>
__device__ T JoinPiece(T value, const LinePass& pass, const Seat& seat) {
  return JoinLanes<Functor>(Pack<T, 1>{value}, pass.threads(), seat.lane)[0];
}

// Gives it to every lane.
template <class Functor, class T>
__device__ T JoinPieceForAll(T value, const LinePass& pass, const Seat& seat) {
  PT_SHARED(totals, T[kMaxReduceThreads]);
  value = JoinPiece<Functor>(value, pass, seat);
  if (seat.lane == 0) totals[seat.output] = value;
  __syncthreads();
  value = totals[seat.output];
  __syncthreads();
  return value;
}

}  // namespace pten::gpu

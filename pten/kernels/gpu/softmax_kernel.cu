// A line that a block can hold in registers is read once. A longer one is measured by segment, and
// read again when its segments have been joined.
#include <cmath>
#include <limits>
#include <optional>

#include "pten/core/kernel_registry.h"
#include "pten/infermeta/reduce.h"
#include "pten/kernels/funcs/exp.h"
#include "pten/kernels/gpu/engine/reduce/line_pass.h"
#include "pten/kernels/scratch.h"

namespace pten::gpu {
namespace {

// The sum of e^(x - pivot). The pivot is the maximum but never -inf, so that a segment of only -inf
// has a sum of 0 and not NaN.
template <class T>
struct Measure {
  T pivot;
  T sum;
};

// It loses a NaN, which makes the sum NaN in any case.
struct Greater {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return std::fmax(a, b);
  }
};

// It fills in the measure of each of the `pieces`, if that is not null. Otherwise it writes `y`,
// with the measures of the `lines` if they are given.
template <class T, class Compute = ComputeType<T>>
__global__ void __launch_bounds__(kMaxReduceThreads, kResidentBlocks)
    SoftmaxOfPieces(const __grid_constant__ LinePass pass, const T* x, T* y,
                    Measure<Compute>* pieces, const Measure<Compute>* lines) {
  using Limits = std::numeric_limits<Compute>;
  const Seat seat(pass.threads());
  const int64_t stride = pass.lanes() * pass.inner();
  for (const int64_t tile : pass.Tiles()) {
    const LinePass::Piece piece = pass.PieceAt(tile, seat);
    const int64_t first = piece.start + (piece.first + seat.lane) * pass.inner();
    const auto exists = [&](int i) { return seat.lane + i * pass.lanes() < piece.count; };

    Compute terms[kLineRun];
    for (int i = 0; i < kLineRun; ++i) {
      terms[i] = exists(i) ? Compute{x[first + i * stride]} : -Limits::infinity();
    }
    Measure<Compute> measure = {Limits::lowest(), 0};
    if (lines == nullptr) {
      for (const Compute term : terms) measure.pivot = Greater()(measure.pivot, term);
      measure.pivot = JoinPieceForAll<Greater>(measure.pivot, pass, seat);
    } else if (piece.count > 0) {
      measure = lines[piece.line];
    }
    for (Compute& term : terms) term = funcs::Exp()(term - measure.pivot);
    if (lines == nullptr) {
      for (const Compute term : terms) measure.sum += term;
      measure.sum = JoinPieceForAll<funcs::Sum>(measure.sum, pass, seat);
    }

    if (pieces == nullptr) {
      const Compute factor = 1 / measure.sum;
      for (int i = 0; i < kLineRun; ++i) {
        if (exists(i)) y[first + i * stride] = T(terms[i] * factor);
      }
    } else if (seat.lane == 0 && piece.count > 0) {
      pieces[piece.index] = measure;
    }
  }
}

// A lane may have many segments, so it adds in float64.
template <class T>
__global__ void __launch_bounds__(kMaxReduceThreads)
    JoinSegments(const __grid_constant__ LinePass pass, const Measure<T>* pieces,
                 Measure<T>* lines) {
  const Seat seat(pass.threads());
  for (const int64_t tile : pass.Tiles()) {
    const LinePass::Piece line = pass.PieceAt(tile, seat);
    const Steps<int64_t> segments(seat.lane, line.count, pass.lanes());
    T pivot = std::numeric_limits<T>::lowest();
    for (const int64_t s : segments)
      pivot = Greater()(pivot, pieces[line.start + s * pass.inner()].pivot);
    pivot = JoinPieceForAll<Greater>(pivot, pass, seat);
    double sum = 0;
    for (const int64_t s : segments) {
      const Measure<T> piece = pieces[line.start + s * pass.inner()];
      sum += piece.sum * funcs::Exp()(piece.pivot - pivot);
    }
    sum = JoinPiece<funcs::Sum>(sum, pass, seat);
    if (seat.lane == 0 && line.count > 0) lines[line.line] = {pivot, static_cast<T>(sum)};
  }
}

template <class T>
void Softmax(const GPUContext& ctx, const LineMap& map) {
  using Compute = ComputeType<T>;
  using Measures = Scratch<Measure<Compute>>;
  const auto* const x = reinterpret_cast<const T*>(map.input);
  auto* const y = reinterpret_cast<T*>(map.output);
  const LinePass pass(map.shape, sizeof(T), kLineRun);
  Measures lines;
  if (pass.segments() > 1) {
    const Measures pieces(ctx, pass.pieces());
    lines = Measures(ctx, map.shape.outer * map.shape.inner);
    const LinePass join = LinePass::Whole(pass.ShapeOfPieces(), sizeof(Measure<Compute>));
    Launch(ctx, SoftmaxOfPieces<T>, pass.GridOn(ctx), pass, x, y, pieces.data(), nullptr);
    Launch(ctx, JoinSegments<Compute>, join.GridOn(ctx), join, pieces.data(), lines.data());
  }
  Launch(ctx, SoftmaxOfPieces<T>, pass.GridOn(ctx), pass, x, y, nullptr, lines.data());
}

}  // namespace

template <class Context>
void SoftmaxKernel(const Context& ctx, const DenseTensor& x, int axis,
                   std::optional<DataType> /*dtype*/, DenseTensor* out) {
  ctx.Alloc(out);
  if (out->numel() == 0) return;
  const LineMap map(ctx, x, axis, *out);
  VisitDataType(map.dtype, [&]<class T>(TypeTag<T>) {
    if constexpr (std::is_floating_point_v<ComputeType<T>>) Softmax<T>(ctx, map);
  });
}

}  // namespace pten::gpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(softmax, GPU, ALL_LAYOUT, pten::gpu::SoftmaxKernel) {
  kernel->InputAt(0).AcceptStrides();
}

// box_iou, box_convert and box_coder.
#include <algorithm>
#include <optional>
#include <utility>

#include "pten/core/ceil_div.h"
#include "pten/core/kernel_registry.h"
#include "pten/infermeta/boxes.h"
#include "pten/infermeta/math.h"
#include "pten/kernels/batches.h"
#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/cpu/engine/float_blocks.h"
#include "pten/kernels/cpu/engine/overlaps.h"
#include "pten/kernels/funcs/box_coder.h"
#include "pten/kernels/lookup.h"

namespace pten::cpu {
namespace {

constexpr int64_t kBlockBoxes = 512;
constexpr int64_t kGrainBoxes = 16 * kBlockBoxes;

// Calls `body(first, count)` for the blocks of [begin, end).
void ForEachBlock(int64_t begin, int64_t end, const auto& body) {
  for (; begin < end; begin += kBlockBoxes) body(begin, std::min(kBlockBoxes, end - begin));
}

// One list of boxes, and the step in the result from each to the next.
template <class T>
struct IouSide {
  const T* boxes;
  int64_t count;
  int64_t out_step;
};

// Each box of `passing` meets all of `held`, which fit in a strip.
template <class T>
void IouTile(const BoxLoops<T>& loops, BoxFormat fmt, IouSide<T> passing, IouSide<T> held, T* out) {
  IouStrip<T> strip;
  for (int64_t i = 0; i < held.count; ++i) strip.Set(i, funcs::RectOf(fmt, held.boxes + 4 * i));
  T column[IouStrip<T>::kSize];
  for (int64_t k = 0; k < passing.count; ++k, out += passing.out_step) {
    const bool is_row = held.out_step == 1;
    loops.iou_row(funcs::RectOf(fmt, passing.boxes + 4 * k), strip, held.count,
                  is_row ? out : column);
    if (is_row) continue;
    for (int64_t i = 0; i < held.count; ++i) out[i * held.out_step] = column[i];
  }
}

// For results of a few elements each, such as those of matched pairs, which would not repay a
// strip.
template <class T>
void IouOfFew(const CPUContext& ctx, const T* boxes1, const T* boxes2, BoxFormat fmt,
              const Batches& batches, int64_t rows, int64_t cols, T* out) {
  ctx.ParallelFor(batches.count(), kGrainBoxes / (rows * cols), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const Batches::Offsets batch = batches[i];
      for (int64_t row = 0; row < rows; ++row) {
        const funcs::Rect<T> box = funcs::RectOf(fmt, boxes1 + batch.x + 4 * row);
        for (int64_t col = 0; col < cols; ++col) {
          out[batch.out + row * cols + col] =
              funcs::Iou(box, funcs::RectOf(fmt, boxes2 + batch.y + 4 * col));
        }
      }
    }
  });
}

template <class T, class Context>
void BoxIouKernel(const Context& ctx, const DenseTensor& boxes1, const DenseTensor& boxes2,
                  BoxFormat fmt, DenseTensor* out) {
  T* const results = ctx.template Alloc<T>(out);
  if (out->numel() == 0) return;
  const int64_t rows = out->dims().at(-2);
  const int64_t cols = out->dims().at(-1);
  const T* const first = boxes1.data<T>();
  const T* const second = boxes2.data<T>();
  const Batches batches(boxes1, boxes2, rows * cols);
  if (rows * cols <= 8) return IouOfFew(ctx, first, second, fmt, batches, rows, cols, results);
  const BoxLoops<T> loops = BoxLoops<T>::For(ctx.simd_target());

  // Short rows, such as those of many anchors with a few objects, would not fill the vectors.
  const bool by_columns = cols < 2 * kMaxLanes && rows > cols;
  const int64_t tile_rows = std::min(rows, by_columns ? IouStrip<T>::kSize : 64);
  const int64_t tile_cols = std::min(cols, IouStrip<T>::kSize);
  const int64_t across = CeilDiv(cols, tile_cols);
  const int64_t tiles = CeilDiv(rows, tile_rows) * across;
  const int64_t grain = CeilDiv(kGrainBytes / int64_t{sizeof(T)}, tile_rows * tile_cols);
  ctx.ParallelFor(batches.count() * tiles, grain, [&](int64_t begin, int64_t end) {
    for (int64_t tile = begin; tile < end; ++tile) {
      const Batches::Offsets batch = batches[tile / tiles];
      const int64_t row = tile % tiles / across * tile_rows;
      const int64_t col = tile % across * tile_cols;
      const IouSide<T> down = {first + batch.x + 4 * row, std::min(tile_rows, rows - row), cols};
      const IouSide<T> along = {second + batch.y + 4 * col, std::min(tile_cols, cols - col), 1};
      IouTile(loops, fmt, by_columns ? along : down, by_columns ? down : along,
              results + batch.out + row * cols + col);
    }
  });
}

template <BoxFormat kFrom, BoxFormat kTo, class T>
void ConvertUprightBoxes(const T* __restrict boxes, int64_t count, T* __restrict out) {
  for (int64_t i = 0; i < count; ++i) funcs::ConvertUpright(kFrom, kTo, boxes + 4 * i, out + 4 * i);
}

template <class T>
[[gnu::flatten]] void ConvertBoxes(BoxFormat from, BoxFormat to, const T* boxes, int64_t count,
                                   T* out) {
  using enum BoxFormat;
  constexpr decltype(&ConvertUprightBoxes<kXyxy, kXywh, T>) kLoops[3][3] = {
      {nullptr, ConvertUprightBoxes<kXyxy, kXywh, T>, ConvertUprightBoxes<kXyxy, kCxcywh, T>},
      {ConvertUprightBoxes<kXywh, kXyxy, T>, nullptr, ConvertUprightBoxes<kXywh, kCxcywh, T>},
      {ConvertUprightBoxes<kCxcywh, kXyxy, T>, ConvertUprightBoxes<kCxcywh, kXywh, T>, nullptr}};
  if (!IsRotated(from)) {
    return kLoops[static_cast<int>(from)][static_cast<int>(to)](boxes, count, out);
  }
  const auto convert = [&](BoxFormat given, BoxFormat wanted) {
    for (int64_t i = 0; i < count; ++i) {
      funcs::ConvertRotated(given, wanted, boxes + i * BoxSize(given), out + i * BoxSize(wanted));
    }
  };
  // Of the work for the other pairs, this one needs half, and constants let the compiler see that.
  if (from == kXyxyxyxy && to == kXywhr) return convert(kXyxyxyxy, kXywhr);
  convert(from, to);
}

template <class T, class Context>
void BoxConvertKernel(const Context& ctx, const DenseTensor& boxes, BoxFormat in_fmt,
                      BoxFormat out_fmt, DenseTensor* out) {
  ctx.Alloc(out);
  if (in_fmt == out_fmt) return Copy(ctx, boxes, *out);
  const int64_t in_size = BoxSize(in_fmt);
  const int64_t out_size = BoxSize(out_fmt);
  const int64_t grain = IsRotated(in_fmt) ? 2 * kBlockBoxes : kGrainBoxes;
  ctx.ParallelFor(boxes.numel() / in_size, grain, [&](int64_t begin, int64_t end) {
    using Blocks = FloatBlocks<T, kBlockBoxes * BoxSize(BoxFormat::kXyxyxyxy)>;
    Blocks from(ctx, boxes);
    Blocks to(ctx, *out);
    ForEachBlock(begin, end, [&](int64_t first, int64_t count) {
      to.Write(first * out_size, count * out_size, [&](T* results) {
        ConvertBoxes(in_fmt, out_fmt, from.Read(first * in_size, count * in_size), count, results);
      });
    });
  });
}

// Calls `body(i, inputs)` for `count` boxes of the result from `first`, whose target is `targets`.
template <class T>
void ForEachCoded(const funcs::BoxCoding<T>& coding, int64_t first, int64_t count, const T* targets,
                  const auto& body) {
  const int64_t prior_step = 4 * coding.PriorAt(0, 1);
  const int64_t variance_step = coding.variances != nullptr ? prior_step : 0;
  const int64_t target_step = 4 * coding.TargetAt(0, 1);
  int64_t row = first / coding.cols;
  int64_t col = first % coding.cols;
  const int64_t first_target = coding.TargetAt(row, col);
  for (int64_t i = 0; i < count; ++row, col = 0) {
    const int64_t prior = 4 * coding.PriorAt(row, col);
    funcs::CoderInputs<T> in = {
        coding.priors + prior,
        coding.variances != nullptr ? coding.variances + prior : coding.common_variance.data(),
        targets + 4 * (coding.TargetAt(row, col) - first_target)};
    for (const int64_t end = std::min(count, i + coding.cols - col); i < end; ++i) {
      body(i, in);
      in = {in.prior + prior_step, in.variance + variance_step, in.target + target_step};
    }
  }
}

// `Function` is the operator that stands for `Coder::Apply`.
template <class Coder, class Function, class T>
void CodeBoxes(const CPUContext& ctx, const funcs::BoxCoding<T>& shared,
               const DenseTensor& target_box, const DenseTensor& out) {
  ctx.ParallelFor(out.numel() / 4, kGrainBoxes / 2, [&](int64_t begin, int64_t end) {
    const funcs::BoxCoding<T> coding = shared;  // A copy, which no store can be taken to change.
    FloatBlocks<T, 4 * kBlockBoxes> from(ctx, target_box);
    FloatBlocks<T, 4 * kBlockBoxes> to(ctx, out);
    DenseTensor sizes(ctx.allocator(), {DataTypeOf<T>(), {2 * kBlockBoxes}});
    T* const values = sizes.data<T>();
    const auto target_of = [&](int64_t box) {
      return coding.TargetAt(box / coding.cols, box % coding.cols);
    };
    ForEachBlock(begin, end, [&](int64_t first, int64_t count) {
      const T* targets = from.Read(4 * target_of(first),
                                   4 * (target_of(first + count - 1) - target_of(first) + 1));
      ForEachCoded(coding, first, count, targets, [&](int64_t i, const auto& in) {
        const T pair[] = {Coder::Before(coding, in, 0), Coder::Before(coding, in, 1)};
        std::ranges::copy(pair, values + 2 * i);
      });
      sizes.Resize({2 * count});
      KernelFor<Function>(ctx, sizes.dtype())(ctx, sizes, &sizes);
      to.Write(4 * first, 4 * count, [&](T* results) {
        ForEachCoded(coding, first, count, targets, [&](int64_t i, const auto& in) {
          T box[4];
          Coder::After(coding, in, 0, values[2 * i], box);
          Coder::After(coding, in, 1, values[2 * i + 1], box);
          std::ranges::copy(box, results + 4 * i);
        });
      });
    });
  });
}

template <class T, class Context>
void BoxCoderKernel(const Context& ctx, const DenseTensor& prior_box,
                    const std::optional<DenseTensor>& prior_box_var, const DenseTensor& target_box,
                    const BoxCoderOptions& options, DenseTensor* out) {
  ctx.Alloc(out);
  const funcs::BoxCoding<T> coding(prior_box, prior_box_var, options, *out);
  if (coding.decodes) return CodeBoxes<funcs::BoxDecoder, ops::exp>(ctx, coding, target_box, *out);
  CodeBoxes<funcs::BoxEncoder, ops::log>(ctx, coding, target_box, *out);
}

template <class T, class Context>
constexpr auto& BoxConvertKernelFor = BoxConvertKernel<ComputeType<T>, Context>;
template <class T, class Context>
constexpr auto& BoxCoderKernelFor = BoxCoderKernel<ComputeType<T>, Context>;

}  // namespace
}  // namespace pten::cpu

PT_REGISTER_KERNEL(box_iou, CPU, ALL_LAYOUT, pten::cpu::BoxIouKernel, float, double) {}
PT_REGISTER_KERNEL(box_convert, CPU, ALL_LAYOUT, pten::cpu::BoxConvertKernelFor, pten::FloatTypes) {
}
PT_REGISTER_KERNEL(box_coder, CPU, ALL_LAYOUT, pten::cpu::BoxCoderKernelFor, pten::FloatTypes) {
  if (!IsHalf(kernel_key.dtype())) return;
  for (const size_t prior : {0, 1}) kernel->InputAt(prior).SetDataType(pten::DataType::FLOAT32);
}

// box_iou, box_convert and box_coder, with a thread for each IoU or box of the result.
#include <optional>

#include "pten/core/kernel_registry.h"
#include "pten/infermeta/boxes.h"
#include "pten/kernels/batches.h"
#include "pten/kernels/funcs/box_coder.h"
#include "pten/kernels/gpu/engine/copy.h"
#include "pten/kernels/gpu/engine/divisor.h"
#include "pten/kernels/gpu/engine/launch.h"
#include "pten/kernels/gpu/engine/records.h"

namespace pten::gpu {
namespace {

// `count` pairs, through one batch axis with the steps `step`.
template <class T, class Index>
__global__ void IouOfPairs(const T* boxes1, const T* boxes2, BoxFormat fmt, Batches::Offsets step,
                           Divisor<Index> rows, Divisor<Index> cols, Index count, T* out) {
  for (const Index pair : ThreadRange(count)) {
    const auto [outer, col] = cols.Divide(pair);
    const auto [batch, row] = rows.Divide(outer);
    const auto rect = [&](const T* boxes, int64_t i) {
      return funcs::RectOf(fmt, LoadRecord<4>(boxes + 4 * i).data());
    };
    out[batch * step.out + (row * cols.value() + col)] =
        funcs::Iou(rect(boxes1 + batch * step.x, row), rect(boxes2 + batch * step.y, col));
  }
}

template <class T, class Context>
void BoxIouKernel(const Context& ctx, const DenseTensor& boxes1, const DenseTensor& boxes2,
                  BoxFormat fmt, DenseTensor* out) {
  T* const results = ctx.template Alloc<T>(out);
  if (out->numel() == 0) return;
  const int64_t rows = out->dims().at(-2);
  const int64_t cols = out->dims().at(-1);
  Batches batches(boxes1, boxes2, rows * cols);
  const Batches::Axis longest = batches.TakeLongest();
  const int64_t count = longest.size * rows * cols;
  WithIndex(ctx, count, [&]<class Index>(TypeTag<Index>) {
    for (int64_t i = 0; i < batches.count(); ++i) {
      const Batches::Offsets first = batches[i];
      Launch(ctx, IouOfPairs<T, Index>, GridFor(ctx, count), boxes1.data<T>() + first.x,
             boxes2.data<T>() + first.y, fmt, longest.step, Divisor<Index>(rows),
             Divisor<Index>(cols), count, results + first.out);
    }
  });
}

template <class Element, class T = ComputeType<Element>>
__global__ void ConvertUprightBoxes(const Element* boxes, BoxFormat from, BoxFormat to,
                                    int64_t count, Element* out) {
  for (const int64_t i : ThreadRange(count)) {
    T box[4];
    funcs::ConvertUpright(from, to, LoadRecord<4>(boxes + 4 * i).data(), box);
    StoreRecord(box, out + 4 * i);
  }
}

template <class Element, class T = ComputeType<Element>>
__global__ void ConvertRotatedBoxes(const Element* boxes, BoxFormat from, BoxFormat to,
                                    int64_t count, Element* out) {
  constexpr int kMost = BoxSize(BoxFormat::kXyxyxyxy);
  for (const int64_t i : ThreadRange(count)) {
    T given[kMost] = {};
    T result[kMost] = {};
    for (int k = 0; k < kMost; ++k) {
      if (k < BoxSize(from)) given[k] = boxes[i * BoxSize(from) + k];
    }
    funcs::ConvertRotated(from, to, given, result);
    for (int k = 0; k < kMost; ++k) {
      if (k < BoxSize(to)) out[i * BoxSize(to) + k] = Element(result[k]);
    }
  }
}

template <class Element, class Context>
void BoxConvertKernel(const Context& ctx, const DenseTensor& boxes, BoxFormat in_fmt,
                      BoxFormat out_fmt, DenseTensor* out) {
  Element* const results = ctx.template Alloc<Element>(out);
  if (out->numel() == 0) return;
  if (in_fmt == out_fmt) return Copy(ctx, boxes, *out);
  const int64_t count = boxes.numel() / BoxSize(in_fmt);
  Launch(ctx, IsRotated(in_fmt) ? ConvertRotatedBoxes<Element> : ConvertUprightBoxes<Element>,
         GridFor(ctx, count), boxes.data<Element>(), in_fmt, out_fmt, count, results);
}

// The loads and stores of a box take longer than a division in 64 bits.
template <class Coder, class Element, class T = ComputeType<Element>>
__global__ void CodeBoxes(funcs::BoxCoding<T> coding, const Element* targets, Divisor<int64_t> cols,
                          int64_t count, Element* out) {
  for (const int64_t i : ThreadRange(count)) {
    const auto [row, col] = cols.Divide(i);
    const int64_t prior_offset = 4 * coding.PriorAt(row, col);
    const auto prior = LoadRecord<4>(coding.priors + prior_offset);
    const auto variance = coding.variances != nullptr
                              ? LoadRecord<4>(coding.variances + prior_offset)
                              : coding.common_variance;
    const auto target = LoadRecord<4>(targets + 4 * coding.TargetAt(row, col));
    const funcs::CoderInputs<T> in = {prior.data(), variance.data(), target.data()};
    T box[4];
    for (int axis = 0; axis < 2; ++axis) {
      Coder::After(coding, in, axis, Coder::Apply(Coder::Before(coding, in, axis)), box);
    }
    StoreRecord(box, out + 4 * i);
  }
}

template <class Element, class Context>
void BoxCoderKernel(const Context& ctx, const DenseTensor& prior_box,
                    const std::optional<DenseTensor>& prior_box_var, const DenseTensor& target_box,
                    const BoxCoderOptions& options, DenseTensor* out) {
  Element* const results = ctx.template Alloc<Element>(out);
  const int64_t count = out->numel() / 4;
  if (count == 0) return;
  const funcs::BoxCoding<ComputeType<Element>> coding(prior_box, prior_box_var, options, *out);
  Launch(ctx,
         coding.decodes ? CodeBoxes<funcs::BoxDecoder, Element>
                        : CodeBoxes<funcs::BoxEncoder, Element>,
         GridFor(ctx, count), coding, target_box.data<Element>(), Divisor<int64_t>(coding.cols),
         count, results);
}

}  // namespace
}  // namespace pten::gpu

PT_REGISTER_KERNEL(box_iou, GPU, ALL_LAYOUT, pten::gpu::BoxIouKernel, float, double) {}
PT_REGISTER_KERNEL(box_convert, GPU, ALL_LAYOUT, pten::gpu::BoxConvertKernel, pten::FloatTypes) {}
PT_REGISTER_KERNEL(box_coder, GPU, ALL_LAYOUT, pten::gpu::BoxCoderKernel, pten::FloatTypes) {
  if (!IsHalf(kernel_key.dtype())) return;
  for (const size_t prior : {0, 1}) kernel->InputAt(prior).SetDataType(pten::DataType::FLOAT32);
}

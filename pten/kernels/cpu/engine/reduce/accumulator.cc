#include "pten/kernels/cpu/engine/reduce/accumulator.h"

#include <utility>

#include "pten/core/ceil_div.h"

namespace pten::cpu {
namespace {

Patch Packed(std::byte* data, Extent extent, int64_t size) {
  return {data, extent.cols * size, size};
}

void Widen(const HalfCodec& codec, const std::byte* from, std::byte* to, int64_t count) {
  codec.widen(reinterpret_cast<const uint16_t*>(from), reinterpret_cast<float*>(to), count);
}

void Narrow(const HalfCodec& codec, const std::byte* from, std::byte* to, int64_t count) {
  codec.narrow(reinterpret_cast<const float*>(from), reinterpret_cast<uint16_t*>(to), count);
}

}  // namespace

TotalsCodec::TotalsCodec(SimdTarget target, DataType input, DataType output, bool loops_widen)
    : input_size_(ElementSize(input)),
      output_size_(ElementSize(output)),
      copy_input_(PatchCopierFor(target, SizeOf(input))),
      copy_output_(PatchCopierFor(target, SizeOf(output))),
      input_codec_(HalfCodecFor(target, input)),
      output_codec_(HalfCodecFor(target, output)),
      cast_(CastLoopFor(target, input, output)),
      total_size_(output_codec_.narrow != nullptr ? int64_t{sizeof(float)} : output_size_),
      converts_(!loops_widen && (input != output || input_codec_.widen != nullptr)) {
  if (input_codec_.widen != nullptr && output == DataType::FLOAT32) cast_ = {};
}

const std::byte* TotalsCodec::Load(Patch from, Extent extent, std::byte* buffer) const {
  if (ReadsInPlace(from, extent)) return from.data;
  const int64_t count = extent.rows * extent.cols;
  TotalsBuffer packed;
  std::byte* data = from.data;
  if (!IsPacked(from, extent, input_size_)) {
    data = converts_ ? packed.data : buffer;
    copy_input_(from, Packed(data, extent, input_size_), extent);
  }
  if (!converts_) return buffer;

  TotalsBuffer widened;
  if (input_codec_.widen != nullptr) {
    std::byte* floats = cast_.loop != nullptr ? widened.data : buffer;
    Widen(input_codec_, std::exchange(data, floats), floats, count);
  }
  if (cast_.loop == nullptr) return buffer;

  std::byte* const arrays[] = {buffer, data};
  cast_.loop(cast_.functor, arrays, count, LoopMode());
  if (output_codec_.narrow != nullptr) {  // A cast to a half rounds each term.
    Narrow(output_codec_, buffer, packed.data, count);
    Widen(output_codec_, packed.data, buffer, count);
  }
  return buffer;
}

void TotalsCodec::Store(std::byte* totals, Patch to, Extent extent) const {
  TotalsBuffer buffer;
  if (output_codec_.narrow != nullptr) {
    std::byte* halves = IsPacked(to, extent, output_size_) ? to.data : buffer.data;
    Narrow(output_codec_, std::exchange(totals, halves), halves, extent.rows * extent.cols);
  }
  if (totals == to.data) return;
  const Patch from = Packed(totals, extent, output_size_);
  if (to.col_stride == output_size_ || to.row_stride != output_size_) {
    copy_output_(from, to, extent);
  } else {  // The copy is fast when it writes along its rows.
    copy_output_(Transposed(from), Transposed(to), {extent.cols, extent.rows});
  }
}

const std::byte* Accumulator::Stage(Patch patch) {
  const int64_t bytes = extent_.rows * extent_.cols * codec_.term_size();
  if (staged_bytes_ + bytes > std::ssize(staged_)) Flush();
  std::byte* buffer = staged_ + staged_bytes_;
  staged_bytes_ += RoundUp(bytes, kCacheLine);
  return codec_.Load(patch, extent_, buffer);
}

void Accumulator::Finish(std::byte* totals, bool may_stream) {
  const std::byte* carried = has_totals_ ? totals_.data : nullptr;
  loops_.arrays({.before = order_ == Order::kLeftToRight ? carried : nullptr,
                 .terms = std::span(group_).first(count_),
                 .after = order_ == Order::kByGroup ? carried : nullptr,
                 .length = extent_.rows * extent_.cols,
                 .totals = totals,
                 .may_stream = may_stream});
}

void Accumulator::FinishInto(Patch output, bool may_stream) {
  std::byte* totals = codec_.Reserve(output, extent_, totals_.data);
  Finish(totals, may_stream && totals == output.data);
  if (totals != output.data) codec_.Store(totals, output, extent_);
}

void Accumulator::Flush() {
  Finish(totals_.data);
  has_totals_ = true;
  count_ = 0;
  staged_bytes_ = 0;
}

}  // namespace pten::cpu

#include "pten/kernels/gpu/engine/resize_bytes/tile_taps.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/ceil_div.h"
#include "pten/kernels/byte_tap_table.h"

namespace pten::gpu {
namespace {

WeightFormat FormatOf(funcs::ByteArithmetic arithmetic, const ByteTapTable& rows,
                      const ByteTapTable& columns) {
  using enum WeightFormat;
  if (arithmetic == funcs::ByteArithmetic::kOpenCVArea) return kFloats;
  if (arithmetic == funcs::ByteArithmetic::kOpenCVCubic) return kSignedPairs;
  if (rows.has_wide_weights() || columns.has_wide_weights()) return kSplitPairs;
  if (rows.has_negative_weights() || columns.has_negative_weights()) return kSignedPairs;
  return std::max(rows.taps(), columns.taps()) <= 2 ? kOnePair : kUnsignedPairs;
}

AxisTaps AppendRecords(const ByteTapTable& table, std::vector<int> firsts, WeightFormat format,
                       std::vector<int32_t>& words) {
  const bool is_split = format == WeightFormat::kSplitPairs;
  const int parts = is_split || format == WeightFormat::kFloats ? 2 : 1;
  const auto pairs = static_cast<int>(CeilDiv(table.taps(), 2));
  const int64_t offset = std::ssize(words);
  for (int64_t i = 0; const int first : firsts) {
    const float* weights = table.weights(i++);
    words.push_back(first);
    words.push_back(static_cast<int32_t>(128 * std::reduce(weights, weights + table.taps(), 0.0)));
    for (int pair = 0; pair < pairs; ++pair, weights += 2) {
      for (int part = 0; part < parts; ++part) {
        words.push_back(format == WeightFormat::kFloats
                            ? std::bit_cast<int32_t>(weights[part])
                            : std::bit_cast<int32_t>(WeightPair::Of(weights, is_split, part)));
      }
    }
  }
  return {std::move(firsts), offset, TapRecord::kHeaderWords + pairs * parts, pairs};
}

TileTaps Compute(const funcs::ByteResize& resize, const Window& window, int64_t row_stride) {
  const CPUContext& host = CPUContext::Current();
  const ByteTapTable rows(host, resize.height, window.rows.begin, window.rows.end);
  const ByteTapTable columns(host, resize.width, window.columns.begin, window.columns.end);
  TileTaps taps;
  taps.format = FormatOf(resize.arithmetic, rows, columns);
  taps.first_pixel = columns[0].first;

  const SourceRows sources(host, rows, resize.height.in);
  std::vector<int64_t> offsets(sources.size() + rows.taps() + kOctet);
  for (int64_t i = 0; i < std::ssize(offsets); ++i) offsets[i] = sources[i] * row_stride;
  taps.words.resize(2 * offsets.size());
  std::memcpy(taps.words.data(), offsets.data(), offsets.size() * sizeof(int64_t));

  const auto append = [&](const ByteTapTable& table, const auto& first_of) {
    std::vector<int> firsts(table.size());
    for (int64_t i = 0; i < table.size(); ++i) firsts[i] = static_cast<int>(first_of(i));
    return AppendRecords(table, std::move(firsts), taps.format, taps.words);
  };
  taps.rows = append(rows, [&](int64_t y) { return sources.first_of(y); });
  taps.columns = append(columns, [&](int64_t x) { return columns[x].first - taps.first_pixel; });
  return taps;
}

}  // namespace

int AxisTaps::Reach(int size) const {
  int farthest = 0;
  for (int i = 0; i < outputs(); i += size) {
    farthest = std::max(farthest, firsts[std::min(i + size, outputs()) - 1] - firsts[i]);
  }
  return farthest + 2 * pairs;
}

const TileTaps& TileTaps::Of(const funcs::ByteResize& resize, const Window& window,
                             int64_t row_stride) {
  const std::tuple key(resize, window, row_stride);
  thread_local std::optional<std::pair<decltype(key), TileTaps>> last;
  if (!last || last->first != key) last.emplace(key, Compute(resize, window, row_stride));
  return last->second;
}

}  // namespace pten::gpu

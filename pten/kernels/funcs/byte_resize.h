// How OpenCV, Pillow and PyTorch combine their taps into a byte. Each filters across the rows,
// rounds, and then blends those rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "pten/core/macros.h"
#include "pten/core/meta_tensor.h"
#include "pten/infermeta/resize_options.h"
#include "pten/kernels/funcs/byte_taps.h"

namespace pten::funcs {

enum class ByteArithmetic : uint8_t {
  kBytePasses,    // Pillow and PyTorch round to a byte after each pass.
  kOpenCVLinear,  // Keeps 7 fractional bits, and then cuts each product of the blend to 2.
  kOpenCVCubic,   // Keeps 6 fractional bits. OpenCV's own builds differ by 1 here.
  kOpenCVArea,    // Float32, summed in order.
};

// From a sum of products to what a pass stores.
struct Descale {
  int32_t bias = 0;
  int shift = 0;
  int16_t lowest = 0;
  int16_t highest = 255;

  PT_HOST_DEVICE static Descale ToByte(int bits) { return {(1 << bits) >> 1, bits}; }

  template <class Sum>
  PT_HOST_DEVICE int16_t operator()(Sum sum) const {
    return static_cast<int16_t>(
        std::min<Sum>(std::max<Sum>((sum + bias) >> shift, lowest), highest));
  }
};

struct ByteResize {
  ByteAxis height;
  ByteAxis width;
  ByteArithmetic arithmetic = ByteArithmetic::kBytePasses;

  // Pillow takes the passes in the other order when it shrinks a very tall image.
  bool blends_first = false;

  bool operator==(const ByteResize&) const = default;

  PT_HOST_DEVICE bool has_whole_areas() const {
    return width.sampling == ByteSampling::kOpenCVWholeArea;
  }

  // What the sum of an area is multiplied by.
  PT_HOST_DEVICE float area_scale() const {
    if (!has_whole_areas()) return 1;
    return 1 / static_cast<float>(std::rint(height.ratio) * std::rint(width.ratio));
  }

  PT_HOST_DEVICE Descale filter_descale() const {
    if (arithmetic == ByteArithmetic::kBytePasses) return Descale::ToByte(width.precision);
    if (arithmetic == ByteArithmetic::kOpenCVArea) return {};
    const bool is_linear = arithmetic == ByteArithmetic::kOpenCVLinear;
    const int shift = width.precision - (is_linear ? 7 : 6);
    return {is_linear ? 0 : 1 << (shift - 1), shift, INT16_MIN, INT16_MAX};
  }

  PT_HOST_DEVICE Descale blend_descale() const {
    return Descale::ToByte(height.precision + width.precision - filter_descale().shift);
  }
};

// Nothing if the library that `options.convention` names has no such resize. `x` is not empty, and
// infermeta has accepted the options.
std::optional<ByteResize> PlanByteResize(const MetaTensor& x, const InterpolateOptions& options);

ByteAxis UnchangedByteAxis(int64_t size);

// A size that was rounded up leaves the last whole area short of pixels.
inline bool EndsInACutArea(const ByteAxis& axis) {
  return axis.sampling == ByteSampling::kOpenCVWholeArea &&
         ByteTaps(axis, axis.out - 1).count() < std::llround(axis.ratio);
}

PT_HOST_DEVICE inline uint8_t BlendOpenCVLinear(int a, int a_weight, int b, int b_weight) {
  return static_cast<uint8_t>(((a * a_weight >> 16) + (b * b_weight >> 16) + 2) >> 2);
}

PT_HOST_DEVICE inline uint8_t RoundToByte(float value) {
  return value < 255 ? static_cast<uint8_t>(std::rint(value)) : uint8_t{255};
}

// OpenCV divides where the image's edge has cut a whole area short, and multiplies elsewhere.
PT_HOST_DEVICE inline uint8_t MeanOfArea(const ByteResize& resize, int64_t sum, int64_t pixels) {
  const auto count = static_cast<float>(pixels);
  const bool is_cut = 1 / count != resize.area_scale();
  const auto total = static_cast<float>(sum);
  return RoundToByte(is_cut ? total / count : total * resize.area_scale());
}

// One output, with no tables, of a resize whose taps have no bound: one with whole areas, or with
// kOpenCVArea or kBytePasses. `at(y, x)` reads the input.
template <class Read>
PT_HOST_DEVICE uint8_t ResizedByte(const ByteResize& resize, const ByteTaps& rows,
                                   const ByteTaps& columns, const Read& at) {
  const auto weigh = [](auto sum, const ByteTaps& taps, const auto& value) {
    using Sum = decltype(sum);
    for (int64_t k = 0; k < taps.count(); ++k) {
      sum += static_cast<Sum>(taps[k]) * static_cast<Sum>(value(taps.first() + k));
    }
    return sum;
  };
  const auto filter = [&](auto zero, int64_t y) {
    return weigh(zero, columns, [&](int64_t x) { return at(y, x); });
  };

  if (resize.has_whole_areas()) {
    int64_t sum = 0;
    for (int64_t y = 0; y < rows.count(); ++y) {
      for (int64_t x = 0; x < columns.count(); ++x)
        sum += at(rows.first() + y, columns.first() + x);
    }
    return MeanOfArea(resize, sum, rows.count() * columns.count());
  }
  if (resize.arithmetic == ByteArithmetic::kOpenCVArea) {
    return RoundToByte(weigh(0.0F, rows, [&](int64_t y) { return filter(0.0F, y); }));
  }
  const Descale descale = resize.filter_descale();
  return static_cast<uint8_t>(resize.blend_descale()(
      weigh(int64_t{0}, rows, [&](int64_t y) { return descale(filter(int64_t{0}, y)); })));
}

}  // namespace pten::funcs

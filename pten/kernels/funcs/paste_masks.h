// Where a mask lands in an image, and how it is sampled there, step for step as in torchvision.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "pten/core/macros.h"
#include "pten/core/meta_tensor.h"

namespace pten::funcs {

// Along one axis.
struct PasteSizes {
  PasteSizes(int64_t mask_size, int border, int64_t image_size)
      : mask(static_cast<int32_t>(mask_size)),
        padding(border),
        image(image_size),
        growth(static_cast<double>(mask + 2 * padding) / mask) {}

  int32_t mask;
  int32_t padding;  // The zeros on each side of the mask.
  int64_t image;
  double growth;  // Of a box, which makes room for those.
};

struct PasteGeometry {
  // The last two axes of both tensors are the rows and the columns.
  PasteGeometry(const MetaTensor& masks, int padding, const MetaTensor& out)
      : rows(masks.dims().at(-2), padding, out.dims().at(-2)),
        cols(masks.dims().at(-1), padding, out.dims().at(-1)),
        mask_stride(masks.strides()[0]),
        row_stride(masks.strides().at(-2)),
        col_stride(masks.strides().at(-1)) {}

  PasteSizes rows;
  PasteSizes cols;
  int64_t mask_stride;
  int64_t row_stride;
  int64_t col_stride;
};

template <class T>
PT_HOST_DEVICE T Mix(T first, T second, T fraction) {
  return (1 - fraction) * first + fraction * second;
}

// The two rows or columns of a mask that one of the image blends.
template <class T>
struct MaskTaps {
  static constexpr int32_t kPadding = -1;

  template <class Read>
  PT_HOST_DEVICE T Blend(const Read& read) const {
    return Mix<T>(first == kPadding ? 0 : read(first), second == kPadding ? 0 : read(second),
                  fraction);
  }

  int32_t first;
  int32_t second;
  T fraction;
};

// One side of a box. It is grown, its ends are cut to whole pixels, and both of those belong to it.
template <class T>
class PastedSide {
 public:
  PastedSide() = default;
  PT_HOST_DEVICE PastedSide(T low, T high, const PasteSizes& sizes)
      : mask_(sizes.mask), padding_(sizes.padding) {
    const T reach = (high - low) * T{0.5} * static_cast<T>(sizes.growth);
    const T centre = (high + low) * T{0.5};
    if (!(std::abs(centre) + std::abs(reach) < T{0x1p61})) return;
    origin_ = static_cast<int64_t>(centre - reach);
    const int64_t stop = static_cast<int64_t>(centre + reach) + 1;
    if (stop <= origin_) return;
    ratio_ = static_cast<T>(mask_ + 2 * padding_) / static_cast<T>(stop - origin_);
    begin_ = std::max<int64_t>(origin_, 0);
    end_ = std::max(std::min(stop, sizes.image), begin_);
  }

  // The pixels of the image that it covers.
  PT_HOST_DEVICE int64_t begin() const { return begin_; }
  PT_HOST_DEVICE int64_t end() const { return end_; }
  PT_HOST_DEVICE int64_t size() const { return end_ - begin_; }

  PT_HOST_DEVICE MaskTaps<T> TapsAt(int64_t pixel) const {
    const T centre = static_cast<T>(pixel - origin_) + T{0.5};
    const T position = std::max(std::fma(ratio_, centre, T{-0.5}), T{0});
    const int32_t last = mask_ + 2 * padding_ - 1;
    const int32_t first = std::min(static_cast<int32_t>(position), last);
    return {InMask(first), InMask(std::min(first + 1, last)),
            std::min(position - static_cast<T>(first), T{1})};
  }

 private:
  PT_HOST_DEVICE int32_t InMask(int32_t padded) const {
    const int32_t index = padded - padding_;
    return index >= 0 && index < mask_ ? index : MaskTaps<T>::kPadding;
  }

  int32_t mask_ = 0;
  int32_t padding_ = 0;
  int64_t origin_ = 0;
  int64_t begin_ = 0;
  int64_t end_ = 0;
  T ratio_ = 0;
};

template <class T>
struct PastedBox {
  PastedBox() = default;

  // `corners` is (x1, y1, x2, y2).
  PT_HOST_DEVICE PastedBox(const PasteGeometry& geometry, const T* corners)
      : y(corners[1], corners[3], geometry.rows), x(corners[0], corners[2], geometry.cols) {}

  PastedSide<T> y, x;
};

}  // namespace pten::funcs

#pragma once

#include "pten/core/macros.h"

namespace pten::funcs {

// What `normalize` does to the pixels of one channel. The steps are torchvision's, which divides by
// 255: multiplying by 1 / 255 would change the last bit of half of all bytes.
template <class T>
struct ChannelMap {
  PT_HOST_DEVICE T operator()(T pixel) const { return (pixel / divisor - mean) / deviation; }

  template <class U>
  ChannelMap<U> As() const {
    return {static_cast<U>(divisor), static_cast<U>(mean), static_cast<U>(deviation)};
  }

  T divisor;
  T mean;
  T deviation;
};

}  // namespace pten::funcs

// The taps of a window's outputs, in the form that tiles multiply. The host computes them, since a
// card's sine may differ in the last bit, and that can change a byte.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <vector>

#include "pten/kernels/funcs/byte_resize.h"
#include "pten/kernels/gpu/engine/resize_bytes/byte_view.h"

namespace pten::gpu {

// The rows that a thread filters at once, and the columns that it blends at once.
inline constexpr int kOctet = 8;

// One instruction multiplies two bytes by two 16-bit weights and adds the products.
enum class WeightFormat : uint8_t {
  kOnePair,  // Unsigned, and the only one.
  kUnsignedPairs,
  kSignedPairs,  // The bytes must then be signed too, so 128 is taken from each.
  kSplitPairs,   // Two words of signed pairs: the low kLowWeightBits of each weight, and the rest.
  kFloats,
};

// One output's record in a table. Its weights are padded with zeros to the table's `pairs`.
struct TapRecord {
  static constexpr int kHeaderWords = 2;

  // The first tap. For a column it counts pixels from the window's first, and for a row it is an
  // index into the row offsets.
  __device__ int first() const { return words[0]; }

  // What taking 128 from each byte takes from the sum.
  __device__ int32_t excess() const { return words[1]; }

  __device__ const int32_t* weights() const { return words + kHeaderWords; }

  const int32_t* words;
};

struct TapTable {
  __device__ TapRecord operator[](int output) const {
    return {words + int64_t{output} * record_words};
  }

  const int32_t* words;
  int record_words;
  int pairs;
};

// One axis's part of TileTaps.
struct AxisTaps {
  int outputs() const { return static_cast<int>(firsts.size()); }

  // The most inputs that a tile of `size` outputs reads.
  int Reach(int size) const;

  // Given where the words of TileTaps are on the device.
  TapTable In(const int32_t* words) const { return {words + offset, record_words, pairs}; }

  std::vector<int> firsts;
  int64_t offset = 0;
  int record_words = 0;
  int pairs = 0;
};

struct TileTaps {
  // Valid until this thread's next call. A video asks for the same taps for frame after frame, and
  // computing them takes longer than the kernel, so the last are kept.
  static const TileTaps& Of(const funcs::ByteResize& resize, const Window& window,
                            int64_t row_stride);

  WeightFormat format = WeightFormat::kFloats;
  AxisTaps rows;
  AxisTaps columns;
  int64_t first_pixel = 0;

  // All that the device needs. It begins with the int64 offset of each input row that some output
  // needs, in order, and padded so that any tile can read whole octets.
  std::vector<int32_t> words;
};

}  // namespace pten::gpu

// How a reduction is cut up. It depends on the shape and the strides alone, never on the threads.
//
// The kept axes are cut into tiles of outputs, which fit in the L1 cache. The reduced ones are cut
// into leaves: stretches of one axis, the depth, each of which gives a partial total for every
// output of a tile.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstddef>
#include <cstdint>

#include "pten/kernels/cpu/engine/reduce/accumulator.h"
#include "pten/kernels/reduction.h"

namespace pten::cpu {

class ReducePlan {
 public:
  // Which way the vectors lie in a leaf.
  enum class Direction : uint8_t {
    kAlongDepth,  // The depth is innermost: [N, 512] over axis 1.
    kAlongCols,   // The outputs are innermost: [N, 512] over axis 0.
    kByBlock,     // So they are, and both are small: [N, 10, 17] over axis 1.
    kWholeTile,   // Both are tiny, so each step of the depth is gathered: [N, 3, 3] over axis 1.
  };

  struct OutputTile {
    int64_t index;
    Extent extent;
    Patch input;  // The first term of each output.
    Patch output;
  };

  struct Leaf {
    int64_t offset;  // In bytes from the first term.
    int64_t depth;
  };

  ReducePlan(const Reduction& reduction, const TotalsCodec& codec);

  int64_t tiles() const { return tiles_; }
  int64_t leaves() const { return leaves_; }
  OutputTile TileAt(int64_t index) const;
  Leaf LeafAt(int64_t index) const;

  Direction direction() const { return direction_; }
  int64_t depth_stride() const { return reduced_[depth_].stride; }

  // Of the largest.
  int64_t tile_elements() const { return kept_[0].step * kept_[rows_].step; }
  int64_t leaf_elements() const { return tile_elements() * reduced_[depth_].step; }

  // With kAlongCols, the most steps of the depth that are read as one array.
  int64_t band() const { return band_; }

  int64_t repeats() const { return repeats_; }

 private:
  struct Axis : Reduction::Axis {
    int64_t step = 1;  // How much of it one tile or leaf covers.
  };
  using Axes = absl::InlinedVector<Axis, kMaxRank>;

  static size_t PickAxis(const Axes& axes, size_t first, int64_t breadth);
  void ChooseSteps(const TotalsCodec& codec);

  Axes kept_;  // Innermost first. The first gives a tile's columns.
  Axes reduced_;
  size_t rows_ = 1;   // Among `kept_`.
  size_t depth_ = 0;  // Among `reduced_`.
  std::byte* input_;
  std::byte* output_;
  int64_t repeats_;
  Direction direction_ = Direction::kAlongCols;
  int64_t tiles_ = 1;
  int64_t leaves_ = 1;
  int64_t band_ = 1;
};

}  // namespace pten::cpu

// Signed integers that compare as elements should be sorted, so that one sort serves all dtypes and
// both directions.
#pragma once

#include <cstdint>
#include <type_traits>

#include "pten/core/data_type.h"
#include "pten/core/macros.h"

namespace pten::funcs {

// An element is moved to the top of a word and read as a sign and a magnitude. The two zeros then
// have one key, and all that lies past infinity has the largest. An integer is all magnitude and
// has no infinity, and a bool is all magnitude and has it at 0.
template <class Key>
class SortKey {
 public:
  SortKey(DataType dtype, bool descending) : flip_(descending ? kOnes : 0) {
    const auto top = [](uint64_t bits) { return static_cast<Word>(bits >> (64 - kBits)); };
    if (IsFloating(dtype)) {
      const int exponent_bits = dtype == DataType::FLOAT16 ? 5 : SizeOf(dtype) == 8 ? 11 : 8;
      magnitude_ = kLargest;
      infinity_ = top(~uint64_t{0} << (64 - exponent_bits) >> 1);
    } else if (dtype == DataType::BOOL) {
      infinity_ = 0;
    } else if (VisitDataType(dtype, []<class T>(TypeTag<T>) { return std::is_unsigned_v<T>; })) {
      flip_ ^= ~kLargest;
    }
  }

  // `Bits` is the unsigned integer of the element's size.
  template <class Bits>
  PT_HOST_DEVICE Key Of(Bits element) const {
    const Word word = WordOf(element);
    const Word magnitude = word & magnitude_;
    const Word number = word == magnitude ? magnitude : 0 - magnitude;
    return static_cast<Key>((magnitude > infinity_ ? kLargest : number) ^ flip_);
  }

  // Not 0 if `Element` may not give these bits back: true, NaN and -0. GCC would not vectorise
  // comparisons here, so a float's borrow into its sign stands in for them.
  template <class Bits>
  Key Loss(Bits element) const {
    const Word word = WordOf(element);
    if constexpr (sizeof(Bits) == 1) return static_cast<Key>(word & ~infinity_);
    const Word magnitude = word & magnitude_;
    return static_cast<Key>(((infinity_ - magnitude) | ((magnitude - 1) & word)) & ~magnitude_);
  }

  // One of the elements that have this key.
  template <class Bits>
  Bits Element(Key key) const {
    const Word number = static_cast<Word>(key) ^ flip_;
    const Word sign = number & ~magnitude_;
    return static_cast<Bits>((sign == 0 ? number : (0 - number) | sign) >>
                             (kBits - 8 * sizeof(Bits)));
  }

 private:
  using Word = std::make_unsigned_t<Key>;
  static constexpr int kBits = 8 * sizeof(Word);
  static constexpr Word kOnes = ~Word{0};
  static constexpr Word kLargest = kOnes >> 1;

  template <class Bits>
  PT_HOST_DEVICE static Word WordOf(Bits element) {
    return Word{element} << (kBits - 8 * sizeof(Bits));
  }

  Word magnitude_ = kOnes;
  Word infinity_ = kOnes;
  Word flip_;
};

}  // namespace pten::funcs

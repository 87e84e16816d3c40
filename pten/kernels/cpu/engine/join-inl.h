// The inner loop that joins a few columns, such as those of boxes or the planes of an image.
#include "pten/kernels/cpu/engine/bytes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

template <class Word, int64_t kCount>
void ZipWords(const std::byte* const* columns, std::byte* to, int64_t rows) {
  constexpr int64_t kWord = sizeof(Word);
  const std::byte* from[kCount];
  std::copy_n(columns, kCount, from);
  int64_t row = 0;
  if constexpr (kHasVectors) {
    const hn::ScalableTag<Word> d;
    for (const auto lanes = static_cast<int64_t>(hn::Lanes(d)); row + lanes <= rows; row += lanes) {
      const auto load = [&](int k) HWY_ATTR { return hn::LoadU(d, As<Word>(from[k]) + row); };
      Word* const target = As<Word>(to) + row * kCount;
      if constexpr (kCount == 2) hn::StoreInterleaved2(load(0), load(1), d, target);
      if constexpr (kCount == 3) hn::StoreInterleaved3(load(0), load(1), load(2), d, target);
      if constexpr (kCount == 4) {
        hn::StoreInterleaved4(load(0), load(1), load(2), load(3), d, target);
      }
    }
  }
  for (; row < rows; ++row) {
    for (int64_t k = 0; k < kCount; ++k) {
      Move<kWord>(from[k] + row * kWord, to + (row * kCount + k) * kWord);
    }
  }
}

// `count` is from 2 to 4, and each of the columns is packed.
template <class Word>
void Zip(const std::byte* const* columns, int64_t count, std::byte* to, int64_t rows) {
  if (count == 2) return ZipWords<Word, 2>(columns, to, rows);
  if (count == 3) return ZipWords<Word, 3>(columns, to, rows);
  ZipWords<Word, 4>(columns, to, rows);
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

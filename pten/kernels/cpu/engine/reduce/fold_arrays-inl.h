// FoldLoops::arrays. A strip of totals stays in registers while each array adds to it.
#include <bit>

#include "pten/kernels/cpu/engine/reduce/fold_loops.h"
#include "pten/kernels/cpu/engine/reduce/totals-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

template <class Functor, class T, class Term>
class ArrayFolder {
 public:
  static void Run(const ArrayFold& request, uint64_t flip) {
    ArrayFold fold = request;  // A copy, which the stores cannot alias.
    fold.may_stream &= std::bit_cast<int64_t>(fold.totals) % kCacheLine == 0;
    int64_t at = Strips<kVectorBytes, kStripVectors>(fold, flip, 0);
    fold.may_stream = false;
    at = Strips<kVectorBytes, 1>(fold, flip, at);
    if (kVectorBytes > 16) at = Strips<16, 1>(fold, flip, at);
    if (kSize < 16) Strips<kSize, 1>(fold, flip, at);
  }

 private:
  static constexpr int64_t kSize = sizeof(T);

  // Memory is fastest when the arrays take short turns, of about two cache lines.
  static constexpr int64_t kStripVectors =
      std::min<int64_t>(2 * kCacheLine / int64_t{sizeof(Term)} * kSize / kVectorBytes, 8);

  // Does as many strips of kCount vectors as fit from `at` on, and returns where it stopped.
  template <int64_t kBytes, int64_t kCount>
  static HWY_INLINE int64_t Strips(const ArrayFold& fold, uint64_t flip, int64_t at) {
    using V = Totals<Functor, T, kBytes>;
    const size_t count = fold.terms.size();
    for (; at + kCount * V::kLanes <= fold.length; at += kCount * V::kLanes) {
      V strip[kCount];
#pragma GCC unroll 8
      for (V& vector : strip) vector = V::Identity();
      if (fold.before != nullptr) Join(strip, As<T>(fold.before) + at, flip);
      if constexpr (kCount > 1) {
        // With loads of its own, each array is a steady stride to the prefetcher.
#pragma GCC unroll 8
        for (size_t k = 0; k < kMaxArrays; ++k) {
          if (k < count) Join(strip, As<Term>(fold.terms[k]) + at, flip);
        }
      } else {
        for (const std::byte* terms : fold.terms) Join(strip, As<Term>(terms) + at, flip);
      }
      if (fold.after != nullptr) Join(strip, As<T>(fold.after) + at, flip);
      std::byte* to = fold.totals + at * kSize;
#pragma GCC unroll 8
      for (int64_t i = 0; i < kCount; ++i) {
        const V totals = strip[i].Flipped(flip);
        fold.may_stream ? totals.Stream(to + i * kBytes) : totals.Store(to + i * kBytes);
      }
    }
    return at;
  }

  template <class V, size_t kCount, class Element>
  static HWY_INLINE void Join(V (&strip)[kCount], const Element* elements, uint64_t flip) {
#pragma GCC unroll 8
    for (size_t i = 0; i < kCount; ++i) {
      strip[i].Join(V::Widen(elements + i * V::kLanes).Flipped(flip));
    }
  }
};

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

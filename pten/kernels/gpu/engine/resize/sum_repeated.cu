// A thread sums one pack of the output in registers, so no input is ever grown in memory.
#include <algorithm>
#include <cstdlib>
#include <type_traits>

#include "pten/kernels/funcs/elementwise.h"
#include "pten/kernels/gpu/engine/copy.h"
#include "pten/kernels/gpu/engine/divisor.h"
#include "pten/kernels/gpu/engine/launch.h"
#include "pten/kernels/gpu/engine/resize/row_packs.h"
#include "pten/kernels/gpu/engine/resize/sum_repeated.h"
#include "pten/kernels/scratch.h"

namespace pten::gpu {
namespace {

constexpr int kNearTerms = 8;

template <class Index>
struct Term {
  const void* data;
  Index strides[4];
  Divisor<Index> height_factor, width_factor;
  int run;  // How many elements one load fetches for a pack, or 0 if each lane loads its own.
};

template <class Index>
struct Summation {
  // The first terms travel with the launch, which spares the usual call an upload.
  Term<Index> near_terms[kNearTerms];
  const Term<Index>* far_terms;
  int64_t term_count;
  Divisor<Index> row_packs, height, channels;
  Index width, packs;
};

// Calls `add(lane, value)` for each lane, with `kRun` or fewer elements spread over the lanes.
template <int N, int kRun = N, class T, class Add>
__device__ void AddRun(const T* from, int run, const Add& add) {
  if constexpr (kRun > 1) {
    if (run < kRun) return AddRun<N, kRun / 2>(from, run, add);
  }
  const Pack<T, kRun> values = Load<kRun>(from);
  for (int lane = 0; lane < N; ++lane) add(lane, values[lane * kRun / N]);
}

template <class T, class Total, int N, class Index>
__global__ void __launch_bounds__(kBlockThreads)
    SumTerms(const __grid_constant__ Summation<Index> s, T* __restrict__ out) {
  for (const Index i : ThreadRange(s.packs)) {
    const auto [row, pack] = s.row_packs.Divide(i);
    const auto [plane, h] = s.height.Divide(row);
    const auto [n, c] = s.channels.Divide(plane);
    T* const target = out + row * s.width;
    const Index first = pack * N - LeadOf<N>(target);

    // Negative zero changes no sum, not even its sign.
    Total totals[N];
    for (Total& total : totals) total = static_cast<Total>(-Total(0));
    const auto add = [&](int lane, T value) {
      totals[lane] = funcs::Add()(totals[lane], static_cast<Total>(value));
    };
    for (int64_t k = 0; k < s.term_count; ++k) {
      Term<Index> term = s.near_terms[k % kNearTerms];
      if (k >= kNearTerms) term = s.far_terms[k - kNearTerms];
      const Index offset = n * term.strides[0] + c * term.strides[1] +
                           term.height_factor.Quotient(h) * term.strides[2];
      const auto source = [&](Index column) {
        return static_cast<const T*>(term.data) +
               (offset + term.width_factor.Quotient(column) * term.strides[3]);
      };
      if (N > 1 && term.run > 0) {
        AddRun<N>(source(first), term.run, add);
        continue;
      }
      for (int lane = 0; lane < N; ++lane) {
        add(lane, *source(std::min(std::max<Index>(first + lane, 0), s.width - 1)));
      }
    }
    Pack<T, N> result;
    for (int lane = 0; lane < N; ++lane) result[lane] = static_cast<T>(totals[lane]);
    StoreInRow(result, target, first, s.width);
  }
}

// Zero on an axis of one element, whose own stride may be anything.
int64_t StrideOf(const DenseTensor& x, int axis) {
  return x.dims()[axis] > 1 ? x.strides()[axis] : 0;
}

int64_t SpanOf(const DenseTensor& x) {
  int64_t span = 0;
  for (int axis = 0; axis < 4; ++axis) span += std::abs(StrideOf(x, axis)) * (x.dims()[axis] - 1);
  return span;
}

// Term::run, for packs of `lanes`.
int RunOf(const DenseTensor& x, const DenseTensor& out, int lanes) {
  const int64_t size = ElementSize(x.dtype());
  const int64_t factor = out.dims()[3] / x.dims()[3];
  if (out.dims()[3] % lanes != 0 || !IsAligned(out.unchecked_data())) return 0;
  if (factor % lanes == 0) return 1;
  if (lanes % factor != 0 || StrideOf(x, 3) != 1) return 0;
  const int64_t run = lanes / factor;
  const bool is_aligned = IsAligned(x.unchecked_data(), static_cast<size_t>(run * size)) &&
                          (StrideOf(x, 0) | StrideOf(x, 1) | StrideOf(x, 2)) % run == 0;
  return is_aligned ? static_cast<int>(run) : 0;
}

// Fills in all but `far_terms`, whose contents it returns.
template <class Index>
std::vector<Term<Index>> Plan(const std::vector<DenseTensor>& inputs, const DenseTensor& out,
                              int lanes, int64_t row_packs, Summation<Index>* s) {
  const DDim& dims = out.dims();
  *s = {.near_terms = {},
        .far_terms = nullptr,
        .term_count = std::ssize(inputs),
        .row_packs = Divisor<Index>(row_packs),
        .height = Divisor<Index>(dims[2]),
        .channels = Divisor<Index>(dims[1]),
        .width = static_cast<Index>(dims[3]),
        .packs = static_cast<Index>(out.numel() / dims[3] * row_packs)};
  std::vector<Term<Index>> far_terms;
  for (int64_t k = 0; const DenseTensor& x : inputs) {
    Term<Index>& term = k < kNearTerms ? s->near_terms[k++] : far_terms.emplace_back();
    term.data = x.unchecked_data();
    for (int axis = 0; axis < 4; ++axis) term.strides[axis] = static_cast<Index>(StrideOf(x, axis));
    term.height_factor = Divisor<Index>(dims[2] / x.dims()[2]);
    term.width_factor = Divisor<Index>(dims[3] / x.dims()[3]);
    term.run = RunOf(x, out, lanes);
  }
  return far_terms;
}

template <class T, class Total, int N, class Index>
void Sum(const GPUContext& ctx, const std::vector<DenseTensor>& inputs, const DenseTensor& out) {
  auto* target = reinterpret_cast<T*>(out.unchecked_data());
  Summation<Index> s;
  const auto far_terms = Plan(inputs, out, N, PacksPerRow<N>(target, out.dims()[3]), &s);
  Scratch<Term<Index>> uploaded;
  if (!far_terms.empty()) {
    uploaded = {ctx, std::ssize(far_terms)};
    ctx.Upload(uploaded.data(), far_terms.data(), uploaded.size_bytes());
    s.far_terms = uploaded.data();
  }
  Launch(ctx, SumTerms<T, Total, N, Index>, GridFor(ctx, s.packs), s, target);
}

}  // namespace

void SumRepeated(const GPUContext& ctx, const std::vector<const DenseTensor*>& inputs,
                 const DenseTensor& out) {
  std::vector<DenseTensor> terms;
  terms.reserve(inputs.size());
  int64_t largest = out.numel();
  for (const DenseTensor* x : inputs) {
    // Channels-last memory would cost a sector for each element.
    terms.push_back(std::abs(StrideOf(*x, 3)) > 4 ? Packed(ctx, *x) : *x);
    largest = std::max(largest, SpanOf(terms.back()));
  }
  VisitDataType(out.dtype(), [&]<class T>(TypeTag<T>) {
    if constexpr (std::is_same_v<T, bool>) {
      Sum<uint8_t, bool, 1, int64_t>(ctx, terms, out);
    } else if constexpr (std::is_integral_v<T>) {
      Sum<std::make_unsigned_t<T>, std::make_unsigned_t<T>, 1, int64_t>(ctx, terms, out);
    } else {
      if constexpr (std::is_same_v<ComputeType<T>, float>) {
        if (FitsNarrowIndex(ctx, largest)) {
          return Sum<T, float, kPackLanes<T>, int32_t>(ctx, terms, out);
        }
      }
      Sum<T, ComputeType<T>, 1, int64_t>(ctx, terms, out);
    }
  });
}

}  // namespace pten::gpu

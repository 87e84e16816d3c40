// Results that are too large for the cache, and so are written with streaming stores. The harness's
// sweep would be slow at this size.
#include <cstring>
#include <numeric>
#include <span>

#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

constexpr int64_t kElements = 8 << 20;
constexpr int32_t kUnwritten = -1;

// A matrix of about kElements, in a buffer. All three are in elements.
struct Matrix {
  int64_t cols = 0;
  int64_t gap = 0;
  int64_t lead = 0;

  int64_t rows() const { return kElements / cols; }
};

// Rows of whole cache lines, ragged ones, ones longer than a tile, and ones too short to stream.
constexpr Matrix kMatrices[] = {{64, 16}, {1001, 0, 1}, {70'001, 2, 3}, {21, 1}};

// Each element is its own offset in memory.
Tensor Offsets(const DDim& shape, const DDim& strides) {
  static std::vector<int32_t> offsets = [] {
    std::vector<int32_t> values(kElements);
    std::iota(values.begin(), values.end(), 0);
    return values;
  }();
  return from_blob(offsets.data(), shape, INT32, {.strides = strides});
}

template <class Expected>
int64_t CountMistakes(const int32_t* buffer, const Matrix& m, const Expected& expected) {
  int64_t mistakes = 0;
  for (int64_t i = 0; i < m.lead; ++i) mistakes += *buffer++ != kUnwritten;
  for (int64_t row = 0; row < m.rows(); ++row) {
    for (int64_t col = 0; col < m.cols; ++col) mistakes += *buffer++ != expected(row, col);
    for (int64_t i = 0; i < m.gap; ++i) mistakes += *buffer++ != kUnwritten;
  }
  return mistakes + (*buffer != kUnwritten);
}

template <class Call, class Expected>
void Check(const Matrix& m, const Call& call, const Expected& expected) {
  const int64_t pitch = m.cols + m.gap;
  const Tensor buffer = Empty({m.lead + m.rows() * pitch + 1}, INT32);
  auto* const data = buffer.data<int32_t>();
  Tensor out = from_blob(data + m.lead, {m.rows(), m.cols}, INT32, {.strides = DDim{pitch, 1}});
  for (const SimdTarget target : simd_targets()) {
    const CPUScope scope({.simd = target});
    std::fill_n(data, buffer.numel(), kUnwritten);
    call(&out);
    EXPECT_EQ(CountMistakes(data, m, expected), 0) << m.cols << " columns on " << ToString(target);
  }
}

TEST(Streaming, Copies) {
  SKIP_UNLESS_CPU();
  for (const Matrix& m : kMatrices) {
    for (const DDim& strides : {DDim{m.cols, 1}, DDim{0, 1}, DDim{1, 0}, DDim{1, m.rows()}}) {
      const Tensor x = Offsets({m.rows(), m.cols}, strides);
      Check(
          m, [&](Tensor* out) { assign(x, out); },
          [down = strides[0], across = strides[1]](int64_t row, int64_t col) {
            return row * down + col * across;
          });
    }
  }
}

TEST(Streaming, Adds) {
  SKIP_UNLESS_CPU();
  for (const Matrix& m : kMatrices) {
    const Tensor x = Offsets({m.rows(), m.cols}, {m.cols, 1});
    const Tensor bias = Offsets({m.cols}, {1});
    Check(
        m, [&](Tensor* out) { add(x, x, out); },
        [&](int64_t row, int64_t col) { return 2 * (row * m.cols + col); });
    Check(
        m, [&](Tensor* out) { add(x, bias, out); },
        [&](int64_t row, int64_t col) { return row * m.cols + 2 * col; });
  }
}

// A large matrix whose rows are those of `pattern`, over and over.
Tensor Repeated(const Array& pattern, int64_t bytes) {
  return tile(TensorOf(pattern), {bytes / std::ssize(pattern.bytes) + 1, 1});
}

// Whether `call(out)` writes the rows of `pattern` in turn and nothing else, on every target, at
// the start of a cache line and past it.
template <class Call>
testing::AssertionResult Repeats(const Array& pattern, const Call& call) {
  constexpr std::byte kMark{0xff};
  const DDim shape = call(nullptr).dims();
  const int64_t row_bytes = shape[1] * pattern.element_size();
  const Tensor buffer = Empty({shape[0] * row_bytes + 128}, UINT8);
  const std::span memory(static_cast<std::byte*>(buffer.data()), size_t(buffer.numel()));
  for (const SimdTarget target : simd_targets()) {
    const CPUScope scope({.simd = target});
    for (const int64_t lead : {int64_t{0}, 3 * pattern.element_size()}) {
      std::memset(memory.data(), int(kMark), memory.size());
      std::byte* next = memory.data() + lead;
      Tensor out = from_blob(next, shape, pattern.dtype);
      call(&out);
      int64_t mistakes = lead - std::count(memory.data(), next, kMark);
      for (int64_t row = 0; row < shape[0]; ++row, next += row_bytes) {
        const std::byte* expected = pattern.at(row % pattern.shape[0] * shape[1]);
        mistakes += std::memcmp(next, expected, size_t(row_bytes)) != 0;
      }
      mistakes += 64 - std::count(next, next + 64, kMark);
      if (mistakes != 0) {
        return testing::AssertionFailure() << lead << " bytes on, on " << ToString(target);
      }
    }
  }
  return testing::AssertionSuccess();
}

constexpr int64_t kBytes = 4 * kElements;

// Small whole numbers, which every dtype holds: `row` plus a part that varies along the row.
Array Ramps(DataType dtype, const std::vector<int>& rows, int64_t cols) {
  Array x(dtype, {std::ssize(rows), cols});
  for (int64_t i = 0; i < x.size(); ++i) x.set(i, Real(rows[size_t(i / cols)] + i % cols % 61));
  return x;
}

TEST(Streaming, ElementsOfEverySize) {
  SKIP_UNLESS_CPU();
  constexpr int64_t kCols = 3001;
  for (const DataType dtype : {UINT8, FLOAT16, BFLOAT16, FLOAT64, COMPLEX128}) {
    const Array pattern = Ramps(dtype, {0, 2}, kCols);
    const Tensor x = Repeated(pattern, kBytes);
    const Tensor first = TensorOf(Ramps(dtype, {0}, kCols));
    EXPECT_TRUE(Repeats(Sum(pattern, pattern), [&](Tensor* out) { return add(x, x, out); }))
        << dtype;

    Array in_first_row(BOOL, pattern.shape);
    for (int64_t i = 0; i < kCols; ++i) in_first_row.set(i, 1);
    EXPECT_TRUE(Repeats(in_first_row, [&](Tensor* out) { return equal(x, first, out); })) << dtype;

    const Tensor mask = equal(x, first);
    const Tensor other = TensorOf(Ramps(dtype, {7}, kCols));
    EXPECT_TRUE(Repeats(Ramps(dtype, {7, 2}, kCols), [&](Tensor* out) {
      return where(mask, other, x, out);
    })) << dtype;
    EXPECT_TRUE(Repeats(AsType(pattern, INT16), [&](Tensor* out) { return cast(x, INT16, out); }))
        << dtype;
  }
}

// Rows that are shorter than a cache line, that share their lines, and that are cut into strips.
TEST(Streaming, BlendsRaggedRows) {
  SKIP_UNLESS_CPU();
  for (const DataType dtype : {FLOAT16, BFLOAT16, FLOAT32}) {
    for (const int64_t cols : {31, 333, 9001}) {
      const Tensor x = Repeated(Ramps(dtype, {0, 2}, cols), kBytes / 3);
      for (const InterpolateMode mode : {InterpolateMode::kLinear, InterpolateMode::kCubic}) {
        const InterpolateOptions options = {.size = {2 * x.dims()[0] - 1},
                                            .mode = mode,
                                            .align_corners = true,
                                            .axes = {0},
                                            .cubic_coeff_a = 0};
        EXPECT_TRUE(Repeats(Ramps(dtype, {0, 1, 2, 1}, cols),
                            [&](Tensor* out) { return interpolate(x, options, out); }))
            << dtype << ", " << cols << " columns, " << mode;
      }
    }
  }
}

// Many rows to a buffer, one row to a buffer, and rows that no buffer holds.
TEST(Streaming, RepeatsRaggedRows) {
  SKIP_UNLESS_CPU();
  for (const DataType dtype : {UINT8, FLOAT64}) {
    for (const int64_t cols : {21, 333, 1365, 2001}) {
      const Array pattern = Ramps(dtype, {0, 2}, cols);
      const Tensor x = Repeated(pattern, kBytes / 6);
      std::vector<int64_t> sources(size_t(3 * cols));
      for (int64_t j = 0; int64_t & source : sources) source = j++ / 3;
      const InterpolateOptions options = {
          .scale_factor = {2, 3}, .convention = Convention::kExact, .axes = {0, 1}};
      EXPECT_TRUE(Repeats(Take(Take(pattern, 0, {0, 0, 1, 1}), 1, sources),
                          [&](Tensor* out) { return interpolate(x, options, out); }))
          << dtype << ", " << cols << " columns";
    }
  }
}

}  // namespace
}  // namespace pten::test

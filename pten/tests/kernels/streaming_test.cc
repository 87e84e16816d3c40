// Copies and elementwise operators whose results are too large for the cache, and so are written
// with streaming stores. The harness's sweep would be slow at this size.
#include <numeric>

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

}  // namespace
}  // namespace pten::test

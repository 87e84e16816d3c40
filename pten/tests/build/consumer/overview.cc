// The calls whose spelling is fixed, exactly as users write them.
#undef NDEBUG
#include <cassert>

#include "expect.h"
#include "pten/api/all.h"

int main() {
  float pointer[] = {1, 2, 3, 4, 5, 6};

  // clang-format off
  pten::Tensor x = pten::full({1, 1, 2, 3, 4}, 1.0f);                     // FLOAT32 on the CPU
  pten::Tensor y = pten::API::interpolate(x, {.scale_factor = {2}});      // nearest, NCDHW: {1, 1, 4, 6, 8}
  pten::Tensor z = pten::interpolate(x, {.scale_factor = {1, 2, 3}});     // API is an inline namespace
  std::vector<int64_t> shape = y.shape();
  const float* values = y.data<float>();

  pten::Tensor borrowed = pten::from_blob(pointer, {2, 3}, pten::DataType::FLOAT32);
  pten::Tensor flat = pten::reshape(pten::add(borrowed, borrowed), {-1});

  pten::Tensor sparse = pten::selected_rows(/*rows=*/{0, 4}, /*value=*/borrowed, /*height=*/10);
  try { sparse.reshape({6}); }                                            // deprecated, and only for a DenseTensor
  catch (const pten::Error& e) { assert(e.code() == pten::ErrorCode::kUnimplemented); }
  // clang-format on

  using Shape = std::vector<int64_t>;
  EXPECT(x.dtype() == pten::DataType::FLOAT32 && x.is_cpu());
  EXPECT(shape == Shape{1, 1, 4, 6, 8});
  EXPECT(std::vector<float>(values, values + y.numel()) == std::vector<float>(192, 1));
  EXPECT(z.shape() == Shape{1, 1, 2, 6, 12});
  EXPECT(borrowed.data<float>() == pointer);
  EXPECT(flat.shape() == Shape{6});
  EXPECT(flat.to_vector<float>() == std::vector<float>{2, 4, 6, 8, 10, 12});
  EXPECT(sparse.is_selected_rows() && sparse.data<float>() == pointer);

  bool refused = false;
  try {
    sparse.reshape({6});
  } catch (const pten::Error&) {
    refused = true;
  }
  EXPECT(refused);
}

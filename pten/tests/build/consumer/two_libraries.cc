// A kernel that was registered twice would end this program as it loads.
#include "expect.h"
#include "pten/api/all.h"

pten::Tensor Doubled(const pten::Tensor& x);
pten::Tensor Repeated(const pten::Tensor& x);

int main() {
  const pten::Tensor x = pten::to_tensor<float>({1, 2}, {1, 1, 2});
  EXPECT(Repeated(Doubled(x)).to_vector<float>() == std::vector<float>{2, 2, 4, 4});
}

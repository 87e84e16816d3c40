#include <gmock/gmock.h>

#include <algorithm>
#include <cstdio>
#include <string_view>

#include "pten/tests/support/place.h"

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  const bool is_asked = std::count(argv + 1, argv + argc, std::string_view("--gpu")) > 0;
  if (PTEN_TEST_ON_GPU || is_asked) {
    pten::test::SetTestPlace(pten::GPUPlace());
    if (pten::gpu_count() == 0 && !GTEST_FLAG_GET(list_tests)) {
      std::puts("SKIPPED: these tests need a GPU, and there is none.");
      return 77;  // What CTest and Automake take for a skip.
    }
  }
  return RUN_ALL_TESTS();
}

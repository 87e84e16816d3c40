#include "pten/tests/support/fresh_process.h"

#include <cstdlib>
#include <iostream>
#include <optional>

namespace pten::test {
namespace {

using Environment = std::map<std::string, std::optional<std::string>>;

// Returns the previous values.
Environment SetEnvironment(const Environment& variables) {
  Environment previous;
  for (const auto& [name, value] : variables) {
    const char* current = std::getenv(name.c_str());
    previous[name] = current != nullptr ? std::optional<std::string>(current) : std::nullopt;
    value ? setenv(name.c_str(), value->c_str(), /*replace=*/1) : unsetenv(name.c_str());
  }
  return previous;
}

// GoogleTest records a child's failures, but does not print them.
[[noreturn]] void RunAndExit(FunctionRef<void()> body) {
  body();
  const testing::TestResult& result =
      *testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int i = 0; i < result.total_part_count(); ++i) std::cerr << result.GetTestPartResult(i);
  std::exit(result.Failed() ? EXIT_FAILURE : EXIT_SUCCESS);
}

}  // namespace

void RunIn(const FreshProcess& process, FunctionRef<void()> body) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // Executes the program again after the fork.
  const Environment previous =
      SetEnvironment({process.environment.begin(), process.environment.end()});
  EXPECT_EXIT(RunAndExit(body), testing::ExitedWithCode(EXIT_SUCCESS), process.error_output);
  SetEnvironment(previous);
}

}  // namespace pten::test

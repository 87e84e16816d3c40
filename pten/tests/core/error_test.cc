#include "pten/core/error.h"

#include <gmock/gmock.h>

#include "pten/tests/support/fresh_process.h"

namespace pten {
namespace {

TEST(Error, NamesTheOutermostOperator) {
  Error error(ErrorCode::kOutOfRange, "index 7: too large");
  EXPECT_STREQ(error.what(), "index 7: too large");
  error.set_operator("strided_slice");
  error.set_operator("gather");
  EXPECT_STREQ(error.what(), "gather: index 7: too large");
  EXPECT_EQ(error.message(), "index 7: too large");
  EXPECT_EQ(ToString(error.code()), "OutOfRange");
}

TEST(Error, HasANameForItsLastCode) { EXPECT_EQ(ToString(ErrorCode::kExternal), "External"); }

TEST(Warning, GoesToStderrUnlessSilenced) {
  test::RunIn({.error_output = testing::Eq("pten: warning: first\npten: warning: third\n")}, [] {
    Warn("first");
    const WarningHandler initial = set_warning_handler(nullptr);
    Warn("second");
    set_warning_handler(initial);
    Warn("third");
  });
}

}  // namespace
}  // namespace pten

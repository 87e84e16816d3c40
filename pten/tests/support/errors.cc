#include "pten/tests/support/errors.h"

namespace pten::test {

testing::Matcher<std::function<void()>> ThrowsError(ErrorCode code, const std::string& text) {
  return testing::Throws<Error>(
      testing::AllOf(testing::Property("code", &Error::code, code),
                     testing::Property("what", &Error::what, testing::HasSubstr(text))));
}

testing::AssertionResult FailsWith(ErrorCode code, const std::string& text,
                                   FunctionRef<void()> call) {
  try {
    call();
  } catch (const Error& error) {
    const bool has_text = std::string_view(error.what()).find(text) != std::string_view::npos;
    return testing::AssertionResult(error.code() == code && has_text)
           << "it throws " << error.code() << ": " << error.what();
  }
  return testing::AssertionFailure() << "it throws nothing";
}

}  // namespace pten::test

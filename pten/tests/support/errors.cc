#include "pten/tests/support/errors.h"

namespace pten::test {

testing::Matcher<std::function<void()>> ThrowsError(ErrorCode code, const std::string& text) {
  return testing::Throws<Error>(
      testing::AllOf(testing::Property("code", &Error::code, code),
                     testing::Property("what", &Error::what, testing::HasSubstr(text))));
}

}  // namespace pten::test

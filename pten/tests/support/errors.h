#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <string>

#include "pten/core/error.h"
#include "pten/core/function_ref.h"

namespace pten::test {

// Matches a callable that throws an Error with `code`, and with `text` in its message.
testing::Matcher<std::function<void()>> ThrowsError(ErrorCode code, const std::string& text);

// The same as an assertion, which compiles faster: it instantiates no std::function.
testing::AssertionResult FailsWith(ErrorCode code, const std::string& text,
                                   FunctionRef<void()> call);

}  // namespace pten::test

// EXPECT_ERROR(kOutOfRange, "slice: axis 2", slice(x, {2}, {0}, {1}));
#define EXPECT_ERROR(code, text, ...) \
  EXPECT_TRUE(::pten::test::FailsWith(::pten::ErrorCode::code, text, [&] { (void)(__VA_ARGS__); }))

#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <string>

#include "pten/core/error.h"

namespace pten::test {

// Matches a callable that throws an Error with `code`, and with `text` in its message.
testing::Matcher<std::function<void()>> ThrowsError(ErrorCode code, const std::string& text);

}  // namespace pten::test

// EXPECT_ERROR(kOutOfRange, "slice: axis 2", slice(x, {2}, {0}, {1}));
#define EXPECT_ERROR(code, text, ...)                              \
  EXPECT_THAT(std::function<void()>([&] { (void)(__VA_ARGS__); }), \
              ::pten::test::ThrowsError(::pten::ErrorCode::code, text))

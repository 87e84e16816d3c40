#pragma once

#include <gmock/gmock.h>

#include <map>
#include <string>

#include "pten/core/function_ref.h"

namespace pten::test {

struct FreshProcess {
  std::map<std::string, std::string> environment = {};
  testing::Matcher<const std::string&> error_output = testing::_;
};

// Runs `body` in a new process, for what happens once in one or cannot be undone. Its failed
// expectations fail the test. The child runs the test again from the start to get here.
void RunIn(const FreshProcess& process, FunctionRef<void()> body);

}  // namespace pten::test

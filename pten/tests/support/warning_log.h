#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pten/core/error.h"

namespace pten::test {

// Collects the library's warnings while it lives. For one thread, and one log at a time.
class WarningLog {
 public:
  WarningLog() { messages_.clear(); }
  WarningLog(const WarningLog&) = delete;
  WarningLog& operator=(const WarningLog&) = delete;
  ~WarningLog() { set_warning_handler(previous_); }

  const std::vector<std::string>& messages() const { return messages_; }

 private:
  static void Append(std::string_view message) { messages_.emplace_back(message); }

  static inline std::vector<std::string> messages_;
  WarningHandler previous_ = set_warning_handler(Append);
};

}  // namespace pten::test

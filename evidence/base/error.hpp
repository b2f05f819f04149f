#pragma once

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace assay {

// Bad usage or unreadable input. The message is shown to the user as it is, and the command exits with 2.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// "cannot <action>: <what errno says>".
inline Error os_error(std::string_view action, int code = errno) {
  return Error("cannot {}: {}", action, std::strerror(code));
}

}  // namespace assay

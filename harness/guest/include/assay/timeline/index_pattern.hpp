#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace assay::timeline {

// Text with exactly one integer conversion, as in "worker %02d: ". It looks like a printf format, but is
// never handed to printf. It takes d, i, u, o, x and X, the flags "-+ #0", a width and a precision of up to
// 64, and
// %% for a percent sign. Length modifiers are ignored: an index always has 64 bits.
class IndexPattern {
 public:
  // Throws Error if there is no integer conversion, more than one, or one of another kind.
  explicit IndexPattern(std::string_view pattern);

  std::string format(std::int64_t index) const;

 private:
  std::string_view read_conversion(std::string_view rest);
  bool has_flag(char flag) const { return flags_.find(flag) != std::string::npos; }
  std::string digits_of(std::int64_t index) const;
  std::string_view prefix_of(std::int64_t index) const;

  std::string before_;
  std::string after_;
  std::string flags_;
  int width_ = 0;
  int precision_ = -1;  // none given
  char conversion_ = '\0';
};

}  // namespace assay::timeline

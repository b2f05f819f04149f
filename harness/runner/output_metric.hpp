#pragma once

#include <memory>
#include <optional>
#include <string>

namespace assay {

// Finds a number in lines of output with an ECMAScript regex: its first group, or else its whole match.
class OutputPattern {
 public:
  // Throws Error if the regex is malformed.
  explicit OutputPattern(const std::string& pattern);

  // Absent if the line does not match, or what matches is no number.
  std::optional<double> number_in(std::string_view line) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace assay

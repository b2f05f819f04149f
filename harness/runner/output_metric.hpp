#pragma once

#include <memory>
#include <optional>
#include <string>

namespace assay {

// What one process's output has said so far. The last figure in it counts.
struct OutputValue {
  std::optional<double> number;
  std::optional<std::string> unread;  // the last match that could not be read
  std::optional<double> step;         // what the number's last decimal is worth

  // A sentence.
  std::string why_absent() const;
};

// Finds a number in lines of output with an ECMAScript regex: its first group, or else its whole match.
// Commas may group thousands, where they cannot be decimal commas or the regex spells the groups out.
class OutputPattern {
 public:
  // Throws Error if the regex is malformed.
  explicit OutputPattern(const std::string& pattern);

  void read(std::string_view line, OutputValue& value) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace assay

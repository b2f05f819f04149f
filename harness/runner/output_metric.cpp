#include "harness/runner/output_metric.hpp"

#include <regex>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"

namespace assay {

struct OutputPattern::Compiled {
  std::regex regex;
};

OutputPattern::OutputPattern(const std::string& pattern) {
  try {
    compiled_ = std::make_shared<Compiled>(Compiled{std::regex(pattern)});
  } catch (const std::regex_error& error) {
    throw Error("'{}' is not an ECMAScript regex: {}", printable(pattern), error.what());
  }
}

std::optional<double> OutputPattern::number_in(std::string_view line) const {
  std::cmatch match;
  if (!std::regex_search(line.data(), line.data() + line.size(), match, compiled_->regex))
    return std::nullopt;
  return parse_number(trim(match.str(match.size() > 1 ? 1 : 0)));
}

}  // namespace assay

#include "harness/runner/adapters/case_filter.hpp"

#include <array>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"

namespace assay {

CaseFilter::CaseFilter(const std::string& filter) : negated_(filter.starts_with('-')) {
  const int error = ::regcomp(&regex_, filter.c_str() + (negated_ ? 1 : 0), REG_EXTENDED | REG_NOSUB);
  if (error == 0) return;
  std::array<char, 200> cause{};
  ::regerror(error, &regex_, cause.data(), cause.size());
  throw Error("the filter '{}' is not a POSIX extended regex: {}", printable(filter), cause.data());
}

bool CaseFilter::selects(const std::string& name) const {
  return (::regexec(&regex_, name.c_str(), 0, nullptr, 0) == 0) != negated_;
}

std::string filter_for_exactly(std::string_view name) {
  std::string filter = "^";
  for (const char c : name) {
    // `]` and `}` are ordinary by themselves, and libstdc++ refuses them escaped.
    if (contains(".[\\()*+?{|^$", {&c, 1})) filter += '\\';
    filter += c;
  }
  return filter + "$";
}

}  // namespace assay

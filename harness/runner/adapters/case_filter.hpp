#pragma once

#include <regex.h>

#include <string>

namespace assay {

// Google Benchmark's kind of filter: an unanchored POSIX extended regex, negated by a leading `-`.
class CaseFilter {
 public:
  // Throws Error if the regex is malformed.
  explicit CaseFilter(const std::string& filter);
  CaseFilter(const CaseFilter&) = delete;
  CaseFilter& operator=(const CaseFilter&) = delete;
  ~CaseFilter() { ::regfree(&regex_); }

  bool selects(const std::string& name) const;

 private:
  regex_t regex_{};
  bool negated_;
};

// The filter that selects this name and no other.
std::string filter_for_exactly(std::string_view name);

}  // namespace assay

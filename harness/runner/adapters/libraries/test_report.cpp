#include "harness/runner/adapters/libraries/test_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

std::string xml_unescaped(std::string_view text) {
  std::string plain(text);
  for (const auto& [entity, character] :
       {std::pair("&lt;", "<"), {"&gt;", ">"}, {"&quot;", "\""}, {"&amp;", "&"}})
    plain = replace_all(plain, entity, character);
  return plain;
}

// The frameworks escape every `<` that begins no tag, and every `"` in an attribute. A tag is therefore all
// from one `<` to the next, with the text that follows it.
struct ReportTag {
  std::string_view whole;

  std::string_view name() const { return whole.substr(1, whole.find_first_of(" >\n/", 2) - 1); }

  std::string attribute(std::string_view key) const {
    const std::string lead = fmt::format(" {}=\"", key);
    const std::size_t at = whole.find(lead);
    if (at == std::string_view::npos) return "";
    const std::string_view rest = whole.substr(at + lead.size());
    return xml_unescaped(rest.substr(0, rest.find('"')));
  }

  // The offset of its `>`, or its size if it is cut short.
  std::size_t end() const {
    bool is_quoted = false;
    const auto closes = [&](char c) { return !(is_quoted ^= c == '"') && c == '>'; };
    return std::ranges::find_if(whole, closes) - whole.begin();
  }

  bool is_empty_element() const { return whole[end() - 1] == '/'; }
  std::string text() const { return xml_unescaped(trim(whole.substr(std::min(end() + 1, whole.size())))); }

  std::string place() const {
    const std::string file = std::filesystem::path(attribute("filename")).filename();
    return file.empty() ? "" : fmt::format(" at {}:{}", file, attribute("line"));
  }
};

class TestReportReader {
 public:
  void read(const ReportTag& tag, std::int64_t offset) {
    const std::string_view name = tag.name();
    if (name == "TestCase" && tag.attribute("skipped") != "true") {
      path_.clear();
      report.tests.push_back({tag.attribute("name"), tag.attribute("tags")});
      enter(tag, offset);
    } else if (name == "Section" || name == "SubCase") {
      enter(tag, offset);
    } else if ((name == "/Section" || name == "/SubCase" || name == "/TestCase") && !path_.empty()) {
      path_.pop_back();
      report.beginnings.emplace_back(offset, path_);
    } else if (name == "BenchmarkResults") {
      report.benchmarks.push_back({path_, tag.attribute("name"),
                                   parse_integer(tag.attribute("samples")).value_or(0),
                                   parse_integer(tag.attribute("iterations")).value_or(0)});
    } else if (name == "mean" && !report.benchmarks.empty()) {
      report.benchmarks.back().mean_ns = parse_number(tag.attribute("value"));
    } else if (name == "/Catch" || name == "/Catch2TestRun" || name == "/doctest") {
      report.is_whole = true;
    } else if (!report.tests.empty()) {
      read_outcome(tag, report.tests.back());
    }
  }

  TestReport report;

 private:
  void enter(const ReportTag& tag, std::int64_t offset) {
    if (tag.is_empty_element()) return;
    path_.push_back(tag.attribute("name"));
    report.beginnings.emplace_back(offset, path_);
  }

  void read_outcome(const ReportTag& tag, ReportedTest& test) {
    const std::string_view name = tag.name();
    std::string fault;
    if (name == "Expression") {
      failed_expression_ = tag.attribute("success") == "false" ? std::optional(tag) : std::nullopt;
    } else if (name == "Original" && failed_expression_ && !failed_expression_->attribute("type").empty() &&
               !tag.text().starts_with("{Unknown")) {
      fault = fmt::format("{}({}) failed{}", failed_expression_->attribute("type"), tag.text(),
                          failed_expression_->place());
    } else if (name == "Exception" || name == "Failure" || name == "FatalErrorCondition") {
      fault = tag.text() + tag.place();
    } else if (name == "failed") {  // a benchmark threw, which Catch2 2 does not count as a failure
      fault = tag.attribute("message");
      test.has_failed = true;
    } else if (name == "OverallResult" || name == "OverallResultsAsserts") {
      test.has_failed |= tag.attribute("success") == "false" || tag.attribute("test_case_success") == "false";
    }
    if (test.first_fault.empty()) test.first_fault = fault;
  }

  TestPath path_;
  std::optional<ReportTag> failed_expression_;
};

}  // namespace

TestPath TestReport::path_at(std::int64_t bytes) const {
  const auto later =
      std::ranges::partition_point(beginnings, [&](const auto& each) { return each.first < bytes; });
  return later == beginnings.begin() ? TestPath{} : std::prev(later)->second;
}

TestReport read_test_report(std::string_view xml) {
  TestReportReader reader;
  for (std::size_t at = xml.find('<'); at != std::string_view::npos;) {
    const std::size_t next = xml.find('<', at + 1);
    reader.read({xml.substr(at, next - at)}, static_cast<std::int64_t>(at));
    at = next;
  }
  return reader.report;
}

}  // namespace assay

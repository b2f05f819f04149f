#include "evidence/import/catch2_xml.hpp"

#include <algorithm>
#include <set>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/import/catch2_markup.hpp"
#include "evidence/import/foreign_text.hpp"
#include "evidence/import/xml_events.hpp"

namespace assay {
namespace {

constexpr double kLongestMeanNs = 1e17;  // three years

std::string_view required_attribute(const XmlElement& element, std::string_view name) {
  if (const auto value = element.attribute(name)) return *value;
  throw Error("<{}> has no {}", element.name, name);
}

// Absent for "nan" too, which Catch2's analysis can give.
std::optional<double> time_attribute(const XmlElement& element, std::string_view name) {
  const auto time = parse_number(trim(element.attribute(name).value_or("")));
  return time >= 0 && time <= kLongestMeanNs ? time : std::nullopt;
}

// " at codec.cpp:12", or nothing.
std::string source_place(const XmlElement& element) {
  const auto file = element.attribute("filename");
  const auto line = parse_integer(element.attribute("line").value_or(""));
  return file && line ? fmt::format(" at {}:{}", storable_message(without_folders(*file)), *line) : "";
}

// What has been read of a <BenchmarkResults>.
struct OpenBenchmark {
  Catch2Case result;
  std::optional<std::int64_t> samples;
  std::optional<double> mean_low_ns;
  std::optional<double> mean_high_ns;
  std::optional<double> level;
  std::optional<double> deviation_ns;
  std::string own_text;

  void read_mean(const XmlElement& mean) {
    const auto refuse = [&](std::string_view name, std::string_view expected) {
      return Error("the mean's {} is \"{}\", not {}", name,
                   abbreviate(printable(required_attribute(mean, name)), 20), expected);
    };
    result.mean_ns = time_attribute(mean, "value");
    if (!result.mean_ns) throw refuse("value", "a possible time in nanoseconds, such as 1234.5");
    mean_low_ns = time_attribute(mean, "lowerBound");
    mean_high_ns = time_attribute(mean, "upperBound");
    // A locale that writes "0,95" here has also written 1234 as "1.234".
    level = parse_number(trim(mean.attribute("ci").value_or("0")));
    if (!level) throw refuse("ci", "a number such as 0.95");
  }

  // Output or an assertion during Catch2's trial closes the tag early, and its later attributes become text.
  std::optional<std::int64_t> samples_in_text() const {
    constexpr std::string_view kKey = "samples=\"";
    const std::size_t end = own_text.rfind("\" resamples=\"");
    const std::size_t start = own_text.rfind(kKey, end);
    if (end == std::string::npos || start == std::string::npos) return std::nullopt;
    return parse_integer(
        std::string_view(own_text).substr(0, end).substr(std::min(start + kKey.size(), end)));
  }

  Catch2Case finish() {
    if (!samples) samples = samples_in_text();
    if (samples > 0 && level > 0 && level < 1 && deviation_ns && mean_low_ns && mean_high_ns) {
      result.spread = {*samples, *deviation_ns, *mean_low_ns, *mean_high_ns, *level};
    }
    if (!result.mean_ns && !result.skipped && !result.failure) {
      result.failure = {FailureKind::nothing_measured, "The file holds no mean of it."};
    }
    if (result.failure) result.skipped = false;
    return std::move(result);
  }
};

// An element that tells of a failure, while its text is read.
struct OpenProblem {
  FailureKind kind;
  std::string opening;  // of the sentence
  int depth = 0;
  std::string text;

  Failure finish() const {
    const std::string said = storable_message(text);
    return {kind, said.empty() ? opening + "." : fmt::format("{}: {}.", opening, said)};
  }
};

// A benchmark that is left by a signal, or in Catch2 2 by REQUIRE, never gets its end tag, and every later
// one closes the wrong element. So <OverallResults> also ends a section, and <OverallResult> a test case.
class Catch2Reader final : public XmlHandler {
 public:
  bool has_crashed() const { return has_crashed_; }

  Catch2Results finish() {
    end_test_case();
    return std::move(results_);
  }

  void open(const XmlElement& element) override {
    const std::string_view name = element.name;
    if (name == "Catch" || name == "Catch2TestRun") return start_run(element);
    if (name == "TestCase") end_test_case();
    if (name == "TestCase" || (name == "Section" && !scopes_.empty())) {
      end_benchmark();
      return scopes_.push_back({name_within_scope(element), element.depth});
    }
    if (name == "BenchmarkResults") return start_benchmark(element);
    if (scopes_.empty()) return;
    if (name == "OverallResults") return end_section();
    if (name == "OverallResult") return end_test_case(element.attribute("success"));
    if (name == "Skip") return note_skip();
    if (benchmark_) read_result(element);
    read_problem(element);
  }

  void text(std::string_view piece) override {
    if (problem_) {
      problem_->text += piece;
    } else if (benchmark_) {
      benchmark_->own_text += piece;
    }
  }

  void close(std::string_view name, int depth) override {
    if (problem_ && problem_->depth == depth) end_problem();
    if (name == "BenchmarkResults") end_benchmark();
    if (scopes_.empty() || scopes_.back().depth != depth) return;
    scopes_.size() > 1 ? end_section() : end_test_case();
  }

 private:
  struct Scope {
    std::string name;  // with those of the scopes around it
    int depth = 0;
  };

  // Of the test case that is being read.
  struct TestCase {
    std::vector<Catch2Case> cases;
    std::set<std::string> skipped_scopes;
    std::optional<Failure> failure;                    // the first outside any benchmark
    std::map<std::size_t, Failure> failures_in_cases;  // by index
    bool has_benchmark_thrown = false;                 // and Catch2 3 is about to report that again
  };

  void start_run(const XmlElement& root) {
    if (root.depth > 1) throw Error("a second run starts inside the first; give each run a file of its own");
    is_version_2_ = root.name == "Catch";
    if (const auto name = root.attribute("name")) results_.program = storable_message(without_folders(*name));
    if (const auto version = root.attribute("catch2-version")) results_.version = storable_message(*version);
  }

  std::string name_within_scope(const XmlElement& element) const {
    std::string name = scopes_.empty() ? "" : scopes_.back().name + "/";
    name += required_attribute(element, "name");
    if (name.size() > kMaxCatch2NameBytes) {
      throw Error("a name is longer than the limit of {} bytes", kMaxCatch2NameBytes);
    }
    return name;
  }

  void add_case(Catch2Case result) {
    if (results_.cases.size() + test_.cases.size() >= kMaxCatch2Cases) {
      throw Error("it holds more cases than the limit of {}", kMaxCatch2Cases);
    }
    test_.cases.push_back(std::move(result));
  }

  void start_benchmark(const XmlElement& element) {
    if (scopes_.empty()) throw Error("<BenchmarkResults> is in no <TestCase>");
    end_benchmark();
    benchmark_ = {.result = {.name = name_within_scope(element), .is_benchmark = true},
                  .samples = parse_integer(element.attribute("samples").value_or(""))};
  }

  void read_result(const XmlElement& element) {
    if (element.name == "mean") benchmark_->read_mean(element);
    if (element.name == "standardDeviation") benchmark_->deviation_ns = time_attribute(element, "value");
    if (element.name != "failed" || benchmark_->result.skipped) return;
    const std::string_view message = element.attribute("message").value_or("");
    benchmark_->result.failure =
        OpenProblem{FailureKind::benchmark_error, "The benchmark reported an error", 0, std::string(message)}
            .finish();
    test_.has_benchmark_thrown = !is_version_2_ && !test_.failures_in_cases.contains(test_.cases.size());
  }

  void end_benchmark() {
    if (benchmark_) add_case(std::exchange(benchmark_, std::nullopt)->finish());
  }

  void note_skip() {
    if (benchmark_) {
      benchmark_->result.skipped = true;
    } else if (test_.skipped_scopes.insert(scopes_.back().name).second) {
      add_case({.name = scopes_.back().name, .skipped = true});
    }
  }

  // Under --success, Catch2 also writes the assertions that are allowed to be false.
  bool is_failed_assertion(const XmlElement& element) const {
    if (element.name != "Expression" || element.attribute("success") != "false") return false;
    const std::string_view macro = element.attribute("type").value_or("");
    return !macro.ends_with("_NOFAIL") && (is_version_2_ || !contains(macro, "CHECKED_"));
  }

  void read_problem(const XmlElement& element) {
    const auto start = [&](FailureKind kind, std::string_view what) {
      problem_ = {kind, fmt::format("{}{}", what, source_place(element)), element.depth};
    };
    if (element.name == "FatalErrorCondition") {
      has_crashed_ = true;
      start(FailureKind::signal, "The program crashed");
    } else if (problem_) {
      if (element.name == "Expanded") problem_->text += " is ";
    } else if (is_failed_assertion(element)) {
      start(FailureKind::check, "An assertion failed");
    } else if (element.name == "Failure") {
      start(FailureKind::check, "The test case failed");
    } else if (element.name == "Exception" && !std::exchange(test_.has_benchmark_thrown, false)) {
      start(FailureKind::check, "The test case threw an exception");
    }
  }

  void end_problem() {
    const Failure failure = std::exchange(problem_, std::nullopt)->finish();
    if (benchmark_) {
      test_.failures_in_cases.emplace(test_.cases.size(), failure);
    } else if (!test_.failure) {
      test_.failure = failure;
    }
  }

  void end_section() {
    end_benchmark();
    if (scopes_.size() > 1) scopes_.pop_back();
  }

  // A failure outside any benchmark casts doubt on all that the test case measured.
  void apply_failures(bool has_failed) {
    for (const auto& [index, failure] : test_.failures_in_cases) {
      test_.cases[index].failure = failure;
      test_.cases[index].skipped = false;
    }
    const auto is_failed = [](const Catch2Case& each) { return each.failure.has_value(); };
    if (has_failed && !test_.failure && std::ranges::none_of(test_.cases, is_failed)) {
      test_.failure = {FailureKind::check, "Catch2 reported that the test case failed."};
    }
    if (!test_.failure) return;
    for (Catch2Case& each : test_.cases) {
      if (!each.skipped && !each.failure) each.failure = test_.failure;
    }
    if (std::ranges::none_of(test_.cases, is_failed)) {
      add_case({.name = scopes_.front().name, .failure = test_.failure});
    }
  }

  // A test case that is tagged [!mayfail] succeeds whatever its assertions say.
  void end_test_case(std::optional<std::string_view> success = std::nullopt) {
    if (scopes_.empty()) return;
    if (problem_) end_problem();
    end_benchmark();
    if (success != "true" || has_crashed_) apply_failures(success == "false");
    std::ranges::move(test_.cases, std::back_inserter(results_.cases));
    test_ = {};
    scopes_.clear();
  }

  Catch2Results results_;
  bool is_version_2_ = false;
  bool has_crashed_ = false;
  std::vector<Scope> scopes_;  // the test case, then its open sections
  TestCase test_;
  std::optional<OpenBenchmark> benchmark_;
  std::optional<OpenProblem> problem_;
};

std::string line_and_column(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  return fmt::format("line {}, column {}", std::ranges::count(before, '\n') + 1,
                     before.size() - (before.rfind('\n') + 1) + 1);
}

}  // namespace

bool is_catch2_xml(std::string_view text) { return find_catch2_root(text).has_value(); }

Catch2Results read_catch2_xml(std::string_view bytes) {
  if (bytes.size() > kMaxCatch2XmlBytes) {
    throw Error("it is larger than the limit of {} MiB for XML; leave out Catch2's --success",
                kMaxCatch2XmlBytes >> 20);
  }
  const std::string text = valid_utf8(bytes);
  const auto root = find_catch2_root(text);
  if (!root) {
    throw Error(
        "it ends at {} without a <Catch2TestRun> or <Catch> element. Write Catch2's XML with "
        "--reporter xml --out FILE",
        line_and_column(text, text.size()));
  }

  Catch2Reader reader;
  const XmlEnding ending = read_xml(only_catch2_markup(text, *root), reader);
  const std::string place = line_and_column(text, ending.offset);
  if (ending.kind == XmlEnding::refused) throw Error("{}: {}", place, ending.problem);
  if (ending.kind == XmlEnding::malformed) {
    throw Error("{}: {}. If the program prints, keep that apart with Catch2's --out FILE", place,
                ending.problem);
  }
  if (ending.kind == XmlEnding::cut_short && !reader.has_crashed()) {
    throw Error("it is cut short at {}, as when the program is killed or exits early", place);
  }
  if (const auto second = find_catch2_root(text, std::max(ending.offset, *root + 1))) {
    throw Error("{}: a second run starts; give each run a file of its own", line_and_column(text, *second));
  }
  return reader.finish();
}

}  // namespace assay

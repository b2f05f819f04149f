#include "harness/runner/adapters/libraries/test_host.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

using Spellings = std::initializer_list<std::string_view>;

bool gives_value_to(std::string_view word, std::string_view option) {
  return word.starts_with(option) && word.size() > option.size() &&
         contains("=:", word.substr(option.size(), 1));
}

bool has_option(Command words, Spellings spellings) { return take_option(words, spellings).has_value(); }

std::string catch2_pattern(const std::string& test) {
  std::string pattern = "\"";
  for (const char c : test) {
    if (contains("\\,\"[]~", {&c, 1})) pattern += '\\';
    pattern += c;
  }
  return pattern + '"';
}

// Catch2 takes several words as conditions that must all hold, and commas as alternatives.
void select_catch2_tests(const HostSelection& selection, const fs::path& report, Command& words) {
  take_option(words, {"-r", "--reporter", "-o", "--out", "-x", "--abortx"});
  std::erase_if(words, [](const std::string& word) { return word == "-a" || word == "--abort"; });
  words.insert(words.end(), {"--reporter", "xml", "--out", report.string()});
  if (!has_option(words, {"--order"})) words.insert(words.end(), {"--order", "decl"});
  if (!has_option(words, {"--rng-seed"})) words.insert(words.end(), {"--rng-seed", "1"});
  if (!has_option(words, {"-c", "--section", "-g", "--generator-index", "-p", "--path-filter"})) {
    for (const std::string& section : selection.sections) words.insert(words.end(), {"--section", section});
  }
  std::vector<std::string> patterns;
  std::ranges::transform(selection.tests, std::back_inserter(patterns), catch2_pattern);
  words.push_back(patterns.empty() ? "*" : join(patterns, ","));
  for (const std::string& test : selection.excluded) words.push_back("~" + catch2_pattern(test));
}

// Old versions cannot escape a comma, but a question mark matches any character.
std::string doctest_patterns(const std::vector<std::string>& tests) {
  std::vector<std::string> patterns;
  for (const std::string& test : tests)
    patterns.push_back(replace_all(replace_all(test, ",", "?"), "\\", "?"));
  return join(patterns, ",");
}

void select_doctest_tests(const HostSelection& selection, const fs::path& report, Command& words) {
  const auto take = [&](std::string_view name, std::string_view short_name) {
    std::optional<std::string> value;
    for (const std::string_view spelling : {name, short_name}) {
      for (const std::string_view prefix : {"-", "--", "-dt-", "--dt-"}) {
        if (auto found = take_option(words, {fmt::format("{}{}", prefix, spelling)})) value = found;
      }
    }
    return value;
  };
  take("reporters", "r");
  take("out", "o");
  words.insert(words.end(), {"--dt-reporters=xml", "--dt-out=" + report.string()});
  if (!selection.tests.empty()) {
    take("test-case", "tc");
    take("first", "f");  // these count among the selected test cases
    take("last", "l");
    words.push_back("--dt-test-case=" + doctest_patterns(selection.tests));
  }
  if (selection.excluded.empty()) return;
  const auto own = take("test-case-exclude", "tce");
  words.push_back("--dt-test-case-exclude=" + doctest_patterns(selection.excluded) + (own ? "," + *own : ""));
}

std::string content_if_elf(const fs::path& file) {
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) return "";
  std::array<char, 4> magic{};
  std::ifstream(file).read(magic.data(), magic.size());
  return std::string_view(magic.data(), magic.size()) == "\177ELF" ? try_read_file(file).value_or("") : "";
}

}  // namespace

// The program may stand behind another, such as `env`. These texts survive stripping.
ProgramTraces traces_in(const Launch& launch) {
  ProgramTraces traces;
  for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
    const std::string content =
        content_if_elf(fs::path(launch.directory) / (i == 0 ? launch.program : launch.arguments[i]));
    if (contains(content, "dt-test-case=")) traces.host = TestHost::doctest;
    if (contains(content, "--benchmark-warmup-time") || contains(content, "libCatch2"))
      traces.host = TestHost::catch2;
    traces.has_nanobench |= contains(content, "NANOBENCH_ENDLESS") || contains(content, "6ankerl9nanobench");
  }
  return traces;
}

void select_tests(TestHost host, const HostSelection& selection, const fs::path& report, Command& words) {
  if (host == TestHost::catch2) select_catch2_tests(selection, report, words);
  if (host == TestHost::doctest) select_doctest_tests(selection, report, words);
}

std::optional<std::string> take_option(Command& words, Spellings spellings) {
  std::optional<std::string> value;
  Command kept{words.at(0)};
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string& word = words[i];
    const auto* joined =
        std::ranges::find_if(spellings, [&](auto each) { return gives_value_to(word, each); });
    if (joined != spellings.end()) {
      value = word.substr(joined->size() + 1);
    } else if (std::ranges::count(spellings, word) > 0 && i + 1 < words.size()) {
      value = words[++i];
    } else {
      kept.push_back(word);
    }
  }
  words = std::move(kept);
  return value;
}

}  // namespace assay

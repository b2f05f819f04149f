#include "harness/runner/adapters/gbench_listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "evidence/base/text.hpp"
#include "harness/runner/adapters/case_filter.hpp"

namespace assay {
namespace {

using Lines = std::vector<std::string>;

constexpr std::string_view kTwinMark = " #";

Lines listing_lines(ArmRunner& runner, const Command& flags) {
  constexpr std::size_t kMostLines = 1'000'000;
  Lines lines;
  Launch launch = runner.launch();
  // After 1.9.5 the format shapes the listing too.
  launch.arguments.insert(launch.arguments.end(),
                          {"--benchmark_list_tests=true", "--benchmark_format=console"});
  launch.arguments.insert(launch.arguments.end(), flags.begin(), flags.end());
  launch.stdout_reader = [&](std::string_view line) {
    if (!line.empty() && lines.size() < kMostLines) lines.emplace_back(line);
  };
  run_listing(runner, launch);
  return lines;
}

bool has_complained(const ArmRunner& runner) {
  return contains(runner.launcher().stderr_tail(), "Failed to match");
}

struct FilteredListing {
  Lines lines;
  bool matches_nothing = true;
};

FilteredListing listing_of(ArmRunner& runner, std::string_view name) {
  try {
    Lines lines = listing_lines(runner, {"--benchmark_filter=" + filter_for_exactly(name)});
    return {std::move(lines), has_complained(runner)};
  } catch (const WorkloadFailure& failure) {
    // Some programs fail when nothing matches.
    if (failure.failure.kind != FailureKind::exit_code) throw;
    return {};
  }
}

// The longest end of `line` that the library knows as a name. It may start after whatever the program prints
// anyway, or at any word.
std::optional<std::string> name_at_end_of(ArmRunner& runner, const std::string& line, const Lines& chatter) {
  constexpr std::size_t kMostTries = 24;
  std::size_t tries = 0;
  for (std::size_t start = 0; start < line.size() && tries < kMostTries; ++start) {
    const bool starts_word = start == 0 || std::isalnum(static_cast<unsigned char>(line[start - 1])) == 0;
    if (!(starts_word && line[start] != ' ' && line[start] != '.') &&
        std::ranges::count(chatter, line.substr(0, start)) == 0)
      continue;
    ++tries;
    if (!listing_of(runner, line.substr(start)).matches_nothing) return line.substr(start);
  }
  return std::nullopt;
}

// Lines that are printed anyway are no names, and nor are those that change from run to run. But what ends
// without a line break stands in front of the first name.
Lines names_among(ArmRunner& runner, const Lines& lines, const FilteredListing& chatter) {
  const Lines again = listing_lines(runner, {});
  std::multiset<std::string> stable(again.begin(), again.end());
  for (const std::string& line : chatter.lines) stable.erase(line);
  Lines names;
  std::string before_first;  // the end that it has in both runs
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string& line = lines[i];
    if (const auto found = stable.find(line); found != stable.end()) {
      names.push_back(stable.extract(found).value());
    } else if (names.empty() && i < again.size() && std::ranges::count(chatter.lines, line) == 0) {
      before_first.assign(
          std::mismatch(line.rbegin(), line.rend(), again[i].rbegin(), again[i].rend()).first.base(),
          line.end());
    }
  }
  if (!chatter.matches_nothing) return names;  // the program does not heed the filter, so it cannot be asked
  if (!names.empty()) names[0] = name_at_end_of(runner, names[0], chatter.lines).value_or(names[0]);
  if (const auto first = name_at_end_of(runner, before_first, chatter.lines))
    names.insert(names.begin(), *first);
  return names;
}

}  // namespace

std::vector<ListedCase> list_benchmarks(ArmRunner& runner, const std::optional<std::string>& filter) {
  // The library reports a bad regex and exits with 0, so the filter is applied here.
  const CaseFilter selection(filter.value_or(""));
  const FilteredListing chatter = listing_of(runner, "assay matches nothing");

  Lines names = listing_lines(runner, {});
  if (!chatter.lines.empty()) names = names_among(runner, names, chatter);
  // A failure shows the last standard error, which must not be the complaint about a filter of ours.
  if (has_complained(runner)) listing_lines(runner, {});

  std::vector<ListedCase> cases;
  std::map<std::string, int> uses;
  for (const std::string& name : names) {
    const int use = ++uses[name];
    const std::string own_name = use == 1 ? name : fmt::format("{}{}{}", name, kTwinMark, use);
    if (selection.selects(own_name)) cases.push_back({own_name, ""});
  }
  return cases;
}

std::optional<GbenchName> twin_named(std::string_view listed_name) {
  const std::size_t mark = listed_name.rfind(kTwinMark);
  const auto use = mark == std::string_view::npos
                       ? std::nullopt
                       : parse_integer(listed_name.substr(mark + kTwinMark.size()));
  if (use <= 1) return std::nullopt;
  return GbenchName{std::string(listed_name.substr(0, mark)), static_cast<std::size_t>(*use - 1)};
}

bool takes_iteration_flag(ArmRunner& runner) {
  try {
    listing_lines(runner, {"--benchmark_min_time=1x"});
  } catch (const WorkloadFailure&) {
    return false;
  }
  return !contains(runner.launcher().stderr_tail(), "\"1x\"");  // older versions complain of the value
}

}  // namespace assay

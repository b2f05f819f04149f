#include "evidence/studies/validation/validation_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

std::string spaced_name(auto value) { return replace_all(name_of(value), "_", " "); }

std::string outcome_text(CheckOutcome outcome, bool colour) {
  constexpr std::array kColours{"1;32", "1;33", "1;31", "1;31"};
  const std::string word = fmt::format("{:<13}", spaced_name(outcome));
  return colour ? fmt::format("\x1b[{}m{}\x1b[0m", kColours[static_cast<std::size_t>(outcome)], word) : word;
}

std::string_view rule_of(CheckKind kind) {
  constexpr std::array kRules{"time saved is within 5 points of the real variant's; 10 for waits",
                              "predicted and measured gains rank alike, with a tau of 0.8 or more",
                              "it is seen as hot, and its predicted effect is under 3 points",
                              "without delays, progress slows by at most 3%",
                              "intervals reach their coverage in simulation, and fits are monotone",
                              "the calling line's share of samples is within 5 points of its share of time"};
  return kRules[static_cast<std::size_t>(kind)];
}

std::string name_of_check(const Check& check) {
  if (check.workload && check.subject) return printable(*check.workload + "/" + *check.subject);
  return printable(check.workload.value_or(check.subject.value_or("")));
}

std::string closing_line(const Validation& validation, bool colour) {
  std::map<CheckOutcome, std::int64_t, std::greater<>> counts;
  for (const Check& check : validation.checks) ++counts[check.outcome];
  std::vector<std::string> tally;
  tally.reserve(counts.size());
  for (const auto& [outcome, count] : counts)
    tally.push_back(fmt::format("{} {}", count, spaced_name(outcome)));
  return fmt::format("{}{} on {}{}: {}\n", outcome_text(validation.outcome, colour),
                     counted(std::ssize(validation.checks), "check"),
                     counted(std::ssize(validation.workloads), "workload"), validation.quick ? ", quick" : "",
                     join(tally, ", "));
}

}  // namespace

std::string validation_text(const Validation& validation, bool colour) {
  std::size_t width = 0;
  for (const Check& check : validation.checks) width = std::max(width, name_of_check(check).size());
  std::string text;
  std::optional<CheckKind> heading;
  for (const Check& check : validation.checks) {
    if (heading != check.check)
      text += fmt::format("{}: {}\n", spaced_name(check.check), rule_of(check.check));
    heading = check.check;
    text += fmt::format("  {}{:<{}}  {}\n", outcome_text(check.outcome, colour), name_of_check(check), width,
                        printable(check.finding));
  }
  text += "\n" + closing_line(validation, colour);
  if (validation.outcome == CheckOutcome::inconclusive) {
    text += fmt::format("{:13}The measurements were too noisy to tell. Stop other work on this machine{}.\n",
                        "", validation.quick ? ", or leave out --quick" : "");
  }
  return text;
}

}  // namespace assay

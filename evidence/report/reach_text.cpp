#include "evidence/report/reach_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

std::string doubt_phrase(const Doubt& doubt) {
  constexpr std::array kPhrases{"no baseline",
                                "a budget",
                                "the arms are run differently",
                                "a file differs",
                                "the build options differ",
                                "a library differs",
                                "what is loaded at the start differs",
                                "the code cannot be compared",
                                "the code lies at other addresses",
                                "the run could not be traced",
                                "a gain is claimed"};
  static_assert(kPhrases.size() == names_of(DoubtKind{}).size());
  const std::string phrase = kPhrases[static_cast<std::size_t>(doubt.kind)];
  return doubt.subject.empty() ? phrase : phrase + ": " + abbreviate(doubt.subject, 160);
}

}  // namespace

std::string unaffected_sentence(std::size_t cases) {
  if (cases == 0) return "";
  return fmt::format("{} {} not measured. That holds for the paths that ran.", counted(cases, "case"),
                     cases == 1 ? "reaches no change, and was" : "reach no change, and were");
}

std::string doubts_sentence(const ReachSummary& reach) {
  constexpr std::size_t kMostReasons = 3;
  std::map<std::string, std::vector<std::string_view>> names;
  for (const AffectedCase& each : reach.affected) {
    if (each.doubt) names[doubt_phrase(*each.doubt)].push_back(each.name);
  }
  if (names.empty()) return "";
  std::vector<std::pair<std::string, std::vector<std::string_view>>> reasons(names.begin(), names.end());
  std::stable_sort(reasons.begin(), reasons.end(),
                   [](const auto& a, const auto& b) { return a.second.size() > b.second.size(); });
  std::vector<std::string> parts;
  std::size_t others = 0;
  for (const auto& [phrase, cases] : reasons) {
    if (parts.size() < kMostReasons) {
      const std::string more = cases.size() > 1 ? fmt::format(" and {} more", cases.size() - 1) : "";
      parts.push_back(fmt::format("{}{} ({})", abbreviate(cases[0], 80), more, phrase));
    } else {
      others += cases.size();
    }
  }
  if (others > 0) parts.push_back(fmt::format("and {} more, as suite.json says", others));
  return "Chosen to be measured: " + join(parts, ", ") + ".";
}

std::string unrun_sentence(const ReachSummary& reach) {
  const auto edits = std::ssize(reach.unrun_edits);
  if (edits == 0) return "";
  const std::string these =
      edits == 1 ? "this edited function" : fmt::format("these {} edited functions", edits);
  if (reach.untraced > 0) {
    return fmt::format("No case was seen to run {}, but {} {} not traced:", these,
                       counted(reach.untraced, "case"), reach.untraced == 1 ? "was" : "were");
  }
  return fmt::format("No case runs {}, so the gate says nothing about {}:", these,
                     edits == 1 ? "it" : "them");
}

std::string place_of(const UnrunEdit& edit) {
  if (!edit.file) return "";
  return edit.line ? fmt::format("{}:{}", *edit.file, *edit.line) : *edit.file;
}

}  // namespace assay

#include "evidence/record/survey.hpp"

#include <algorithm>
#include <tuple>

#include "evidence/base/json/codec.hpp"
#include "evidence/observation/versions.hpp"
#include "evidence/record/catalogue/catalogue.hpp"

namespace assay {
namespace {

// Without these, a small file could make a suite that fills the memory.
constexpr std::size_t kMostSurveyedCases = 200'000;
constexpr std::size_t kLongestRepeatedName = 500;  // characters

void for_each_repeated_name(ReachFacts& facts, const auto& visit) {
  for (ChangedFunction& function : facts.changed) visit(function.name);
  for (ComparedImage& image : facts.images) {
    visit(image.path);
    for (Doubt& doubt : image.doubts) visit(doubt.subject);
  }
}

bool have_same_arms(const SourceFacts& one, const SourceFacts& other) {
  return one.source_commit == other.source_commit && one.diff_sha256 == other.diff_sha256 &&
         one.baseline_commit == other.baseline_commit;
}

void check_surveys(const std::vector<Survey>& surveys) {
  if (surveys.empty()) throw Error("it holds no survey");
  for (const Survey& survey : surveys) {
    if (survey.gates.size() != survey.cases.size()) throw Error("`gates` and `cases` differ in length");
    if (!have_same_arms(survey.source, surveys[0].source)) throw Error("its surveys are of mixed commits");
  }
}

UnaffectedRow unaffected_row(UnaffectedCase found, const CaseGate& gate, const Wording& wording) {
  const Figures figures{{"basis", found.basis}, {"functions", found.functions}, {"files", found.files}};
  return {std::move(found), wording.say("unaffected_grounds", figures), gate};
}

}  // namespace

ReachConclusion conclude_reach(const ReachLog& log, const CasesOfRun& run, const Edition& edition) {
  check_surveys(log.surveys);
  const Wording wording(edition);
  ReachSummary summary{.source = log.surveys[0].source, .unrun_edits = unrun_edits_of(log.surveys)};
  std::map<std::string, UnaffectedRow> unaffected;
  std::set<std::string> unsurveyed = run.left_out;
  unsurveyed.insert(run.tried.begin(), run.tried.end());
  for (const Survey& survey : log.surveys) {
    std::map<std::string_view, const CaseGate*> gates;
    for (std::size_t i = 0; i < survey.cases.size(); ++i) {
      gates.emplace(survey.cases[i].name, &survey.gates[i]);
      unsurveyed.erase(survey.cases[i].name);
    }
    AffectedCases found = find_affected_cases(survey);
    for (const UnaffectedCase& each : found.unaffected)
      unaffected.emplace(each.name, unaffected_row(each, *gates.at(each.name), wording));
    std::ranges::move(found.affected, std::back_inserter(summary.affected));
    summary.untraced += found.untraced;
    summary.started_at = std::max(summary.started_at, survey.started_at);
  }
  summary.untraced += std::ssize(unsurveyed);
  for (const AffectedCase& each : summary.affected) unaffected.erase(each.name);
  for (const std::string& name : run.tried) unaffected.erase(name);
  if (!unaffected.empty()) wording.word(summary.limitations.emplace_back(Limitation("paths_that_ran")));

  ReachConclusion conclusion{.summary = std::move(summary)};
  for (auto& entry : unaffected) conclusion.unaffected.push_back(std::move(entry.second));
  return conclusion;
}

std::vector<UnrunEdit> unrun_edits_of(const std::vector<Survey>& surveys) {
  using Place = std::tuple<std::optional<std::string>, std::optional<int>, std::string>;
  std::map<Place, bool> is_run;
  for (const Survey& survey : surveys) {
    std::map<Place, int> copies_run;
    for (const EditedFunction& edit : survey.edited) ++copies_run[{edit.file, edit.line, edit.name}];
    for (const UnrunEdit& edit : find_affected_cases(survey).unrun_edits)
      --copies_run[{edit.file, edit.line, edit.name}];
    for (const auto& [place, copies] : copies_run) is_run[place] |= copies > 0;
  }
  std::vector<UnrunEdit> edits;
  for (const auto& [place, was_run] : is_run) {
    if (!was_run) edits.push_back({std::get<2>(place), std::get<0>(place), std::get<1>(place)});
  }
  return edits;
}

std::int64_t suite_size_of_affected(std::int64_t suite_size, std::int64_t share, std::int64_t affected) {
  return affected == 0 ? suite_size : (suite_size * affected + share - 1) / share;
}

void shorten_names(ReachFacts& facts) {
  for_each_repeated_name(
      facts, [](std::string& name) { name = abbreviate(valid_utf8(name), kLongestRepeatedName); });
}

std::string reach_file_of(const ReachLog& log) {
  return json::write(json::encode(log), json::Layout::compact);
}

ReachLog parse_reach_log(std::string_view text) {
  const json::Value document = json::parse(text);
  require_schema(document.at("schema").as_string(), ReachLog{}.schema);
  auto log = json::decode<ReachLog>(document);
  std::size_t cases = 0;
  for (Survey& survey : log.surveys) {
    cases += survey.cases.size();
    for_each_repeated_name(survey, [](const std::string& name) {
      if (abbreviate(name, kLongestRepeatedName) != name)
        throw Error("a name has more than {} characters", kLongestRepeatedName);
    });
  }
  if (cases > kMostSurveyedCases) throw Error("it has more than {} cases", kMostSurveyedCases);
  return log;
}

}  // namespace assay

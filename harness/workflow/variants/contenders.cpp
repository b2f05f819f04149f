#include "harness/workflow/variants/contenders.hpp"

#include <algorithm>
#include <set>

#include "evidence/base/text.hpp"
#include "evidence/studies/sweeps/family_name.hpp"
#include "evidence/studies/sweeps/placeholders.hpp"

namespace assay {
namespace {

std::string mark_of(const ParameterValue& parameter) { return "{" + parameter.name + "}"; }

std::string with_values(std::string series, const ParameterValues& parameters) {
  for (const ParameterValue& each : parameters) series = replace_all(series, mark_of(each), each.value);
  return series;
}

std::string qualified(const std::string& contender, const std::string& work) {
  return contender.empty() || work.empty() ? contender + work : contender + ": " + work;
}

// A family's `n` is not the user's.
FamilyName family_beside(const std::string& case_name, const ParameterValues& taken) {
  FamilyName family = parse_family_name(case_name);
  for (ParameterValue& own : family.parameters) {
    const std::string old_mark = mark_of(own);
    while (std::ranges::count(taken, own.name, &ParameterValue::name) > 0) own.name = "case_" + own.name;
    family.series = replace_all(family.series, old_mark, mark_of(own));
  }
  return family;
}

Entrant failed_entrant(const Contender& contender, Failure failure) {
  Entrant entrant = entrant_of(contender, contender.program.shared.workload);
  entrant.alternative.failure = std::move(failure);
  entrant.family.clear();
  return entrant;
}

void add_entrants(Workspace& workspace, const Contender& contender, std::vector<Entrant>& entrants) {
  if (contender.failure) return entrants.push_back(failed_entrant(contender, *contender.failure));
  try {
    const ProgramCases listed = list_program_cases(workspace, contender.program);
    for (CaseRequest& request : whole_case_requests(contender.program, listed.cases, {})) {
      Entrant& entrant = entrants.emplace_back(entrant_of(contender, std::move(request.workload)));
      entrant.is_exclusive = contender.program.shared.plan.concurrent && !request.plan.concurrent;
    }
  } catch (const WorkloadFailure& failure) {
    entrants.push_back(failed_entrant(contender, failure.failure));
  }
}

std::vector<std::string> distinct(const std::vector<Entrant>& entrants, const auto& key_of) {
  std::vector<std::string> keys;
  std::set<std::string> seen;
  for (const Entrant& entrant : entrants) {
    if (const std::string& key = std::invoke(key_of, entrant); seen.insert(key).second) keys.push_back(key);
  }
  return keys;
}

Entrant absentee(Entrant entrant, const std::string& family) {
  entrant.alternative.facts = {qualified(entrant.contender, family)};
  entrant.alternative.failure = {FailureKind::nothing_measured, "It has no such case."};
  entrant.alternative.workload.case_name.reset();
  return entrant;
}

Heat heat_of_family(const std::string& family, const std::vector<Entrant>& entrants) {
  Heat heat{family};
  for (const std::string& contender : distinct(entrants, &Entrant::contender)) {
    const std::size_t before = heat.entrants.size();
    std::ranges::copy_if(entrants, std::back_inserter(heat.entrants), [&](const Entrant& each) {
      return each.contender == contender && (each.family == family || each.family.empty());
    });
    if (heat.entrants.size() == before)
      heat.entrants.push_back(absentee(*std::ranges::find(entrants, contender, &Entrant::contender), family));
  }
  return heat;
}

void tidy_heat(Heat& heat) {
  const auto curve_of = [](const Entrant& entrant) {
    return entrant.contender + "\n" +
           entrant.alternative.facts.series.value_or(entrant.alternative.facts.name);
  };
  std::map<std::string, std::size_t> places;
  for (const Entrant& entrant : heat.entrants) places.emplace(curve_of(entrant), places.size());
  std::stable_sort(heat.entrants.begin(), heat.entrants.end(), [&](const Entrant& one, const Entrant& other) {
    return places.at(curve_of(one)) < places.at(curve_of(other));
  });
  std::set<std::string> names;
  for (Entrant& entrant : heat.entrants) {
    std::string& name = entrant.alternative.facts.name;
    const std::string wanted = name;
    for (int use = 2; !names.insert(name).second; ++use) name = fmt::format("{} #{}", wanted, use);
    entrant.alternative.workload.name = name;
  }
}

// An entrant that runs alone is its own partner.
void complete_arms(const Entrant& partner, const Entrant& candidate, VariantBuilds* builds,
                   CaseRequest& request) {
  if (partner.is_exclusive || candidate.is_exclusive) keep_arms_apart(request.plan);
  if (!candidate.build || !partner.build) return;
  const Baseline& arms = builds->arms(*partner.build, *candidate.build);
  request.baseline = arms;
  request.build_folder = arms.folders.subject.build;
  request.configuration = arms.configuration;
  request.harness.clear();  // `arms` describes it, and a revision's checkout does not hold the user's files
}

}  // namespace

std::string Contender::name() const { return with_values(series, parameters); }

Entrant entrant_of(const Contender& contender, WorkloadFacts workload) {
  const auto case_name = workload.test ? std::optional(workload.test->name) : workload.case_name;
  const FamilyName family =
      case_name ? family_beside(*case_name, contender.parameters) : FamilyName{contender.command};
  ParameterValues parameters = contender.parameters;
  parameters.insert(parameters.end(), family.parameters.begin(), family.parameters.end());
  const bool is_named_by_command = !case_name && contender.series == contender.command;
  const std::string series = qualified(contender.series, is_named_by_command ? "" : family.series);

  AlternativeFacts facts{series_name(series, parameters)};
  if (!parameters.empty()) facts = {facts.name, series, parameters};
  std::erase_if(parameters,
                [&](const ParameterValue& each) { return contains(contender.series, mark_of(each)); });
  workload.alternatives = true;
  return {{std::move(facts), std::move(workload)},
          contender.name(),
          case_name ? family.series : "the command",
          series_name(case_name ? family.series : "", parameters),
          contender.build};
}

std::vector<Entrant> list_entrants(Workspace& workspace, const std::vector<Contender>& contenders) {
  std::vector<Entrant> entrants;
  for (const Contender& contender : contenders) add_entrants(workspace, contender, entrants);
  return entrants;
}

std::vector<Heat> heats_of(const std::vector<Entrant>& entrants, bool together) {
  auto families = distinct(entrants, &Entrant::family);
  std::erase(families, "");
  std::map<std::string, std::set<std::string>> contenders_in;
  for (const Entrant& entrant : entrants) contenders_in[entrant.family].insert(entrant.contender);
  const bool share_a_case = std::ranges::any_of(
      families, [&](const std::string& family) { return contenders_in[family].size() > 1; });
  std::vector<Heat> heats;
  if (together || !share_a_case) {
    heats.push_back({"", entrants});
  } else {
    for (const std::string& family : families) heats.push_back(heat_of_family(family, entrants));
  }
  std::ranges::for_each(heats, tidy_heat);
  return heats;
}

void enter_heat(const Heat& heat, VariantBuilds* builds, RankRequest& request) {
  request.alternatives.clear();
  for (const Entrant& entrant : heat.entrants) request.alternatives.push_back(entrant.alternative);
  request.complete_experiment = [&heat, builds](std::optional<std::size_t> baseline, std::size_t candidate,
                                                CaseRequest& experiment) {
    complete_arms(heat.entrants.at(baseline.value_or(candidate)), heat.entrants.at(candidate), builds,
                  experiment);
  };
}

}  // namespace assay

#include "harness/workflow/variants/contenders.hpp"

#include <algorithm>
#include <set>

#include "evidence/base/text.hpp"
#include "evidence/studies/sweeps/family_name.hpp"
#include "evidence/studies/sweeps/placeholders.hpp"
#include "evidence/studies/sweeps/size.hpp"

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
  entrant.case_name.clear();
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

std::vector<std::string> without_repeats(std::vector<std::string> names) {
  std::set<std::string> seen;
  std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
  return names;
}

// An argument may as well be the number of an input file or a mode, and no curve runs along those.
bool are_sizes(const std::string& argument, const std::set<double>& values) {
  constexpr double kLeastSpan = 16;
  if (counts_threads(argument)) return values.size() > 1;
  return values.size() >= 3 && *values.begin() > 0 && *values.rbegin() >= kLeastSpan * *values.begin() &&
         *values.rbegin() - *values.begin() >= static_cast<double>(values.size());
}

// For each entrant, its case with `{NAME}` for the arguments that are sizes.
std::vector<std::string> heat_titles(const std::vector<Entrant>& entrants) {
  std::map<std::pair<std::string, std::string>, std::set<double>> values;
  for (const Entrant& entrant : entrants) {
    const FamilyName family = parse_family_name(entrant.case_name);
    for (const auto& [name, value] : family.parameters)
      values[{family.series, name}].insert(parse_size(value).value_or(0));
  }
  std::vector<std::string> titles;
  for (const Entrant& entrant : entrants) {
    FamilyName family = parse_family_name(entrant.case_name);
    std::erase_if(family.parameters, [&](const ParameterValue& each) {
      return are_sizes(each.name, values.at({family.series, each.name}));
    });
    titles.push_back(with_values(family.series, family.parameters));
  }
  return titles;
}

Entrant absentee(Entrant entrant, const std::string& title) {
  entrant.alternative.facts = {qualified(entrant.contender, title)};
  entrant.alternative.failure = {FailureKind::nothing_measured, "It has no such case."};
  entrant.alternative.workload.case_name.reset();
  return entrant;
}

Heat heat_titled(const std::string& title, const std::vector<Entrant>& entrants,
                 const std::vector<std::string>& titles) {
  Heat heat{title};
  std::set<std::string> present;
  for (std::size_t i = 0; i < entrants.size(); ++i) {
    if (titles[i] != title && !titles[i].empty()) continue;
    heat.entrants.push_back(entrants[i]);
    present.insert(entrants[i].contender);
  }
  for (const Entrant& entrant : entrants) {
    if (present.insert(entrant.contender).second) heat.entrants.push_back(absentee(entrant, title));
  }
  return heat;
}

void gather_curves(Heat& heat) {
  const auto curve_of = [](const Entrant& entrant) {
    const AlternativeFacts& facts = entrant.alternative.facts;
    return facts.series.value_or(facts.name);
  };
  std::map<std::string, std::size_t> places;
  for (const Entrant& entrant : heat.entrants) places.emplace(curve_of(entrant), places.size());
  std::stable_sort(heat.entrants.begin(), heat.entrants.end(), [&](const Entrant& one, const Entrant& other) {
    return places.at(curve_of(one)) < places.at(curve_of(other));
  });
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
  workload.name = facts.name;
  workload.alternatives = true;
  return {{std::move(facts), std::move(workload)},
          contender.name(),
          case_name.value_or("the command"),
          series_name(case_name ? family.series : "", parameters),
          contender.build};
}

std::vector<Entrant> list_entrants(Workspace& workspace, const std::vector<Contender>& contenders) {
  std::vector<Entrant> entrants;
  for (const Contender& contender : contenders) add_entrants(workspace, contender, entrants);
  return entrants;
}

std::vector<Heat> heats_of(const std::vector<Entrant>& entrants, bool together) {
  const std::vector<std::string> titles = heat_titles(entrants);
  std::map<std::string, std::set<std::string>> contenders_in;
  for (std::size_t i = 0; i < entrants.size(); ++i) {
    if (!titles[i].empty()) contenders_in[titles[i]].insert(entrants[i].contender);
  }
  const bool share_a_case =
      std::ranges::any_of(contenders_in, [](const auto& each) { return each.second.size() > 1; });
  std::vector<Heat> heats;
  for (const std::string& title : without_repeats(titles)) {
    if (share_a_case && !together && !title.empty()) heats.push_back(heat_titled(title, entrants, titles));
  }
  if (heats.empty()) heats.push_back({"", entrants});
  std::ranges::for_each(heats, gather_curves);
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

#include "evidence/report/annotate/function_choice.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/base/text.hpp"
#include "evidence/report/annotate/function_source.hpp"
#include "evidence/report/names.hpp"

namespace assay {
namespace {

using Namesakes = PerArm<std::vector<const SampledFunction*>>;

// That of `others` whose file is most like the function's. The only two of a name match whatever their files.
const SampledFunction* likest(const SampledFunction& function,
                              const std::vector<const SampledFunction*>& others) {
  if (others.empty()) return nullptr;
  return *std::ranges::max_element(others, {}, [&](const SampledFunction* each) {
    return std::pair(common_ending(function.file.value_or(""), each->file.value_or("")), each->total);
  });
}

void match_namesakes(const Namesakes& namesakes, std::vector<MatchedFunction>& matched) {
  constexpr std::size_t kMostToMatch = 50;
  const bool is_few = std::max(namesakes.reference.size(), namesakes.subject.size()) <= kMostToMatch;
  for (const Arm arm : kArms) {
    for (const SampledFunction* function : namesakes[arm]) {
      const SampledFunction* partner = is_few ? likest(*function, namesakes[other(arm)]) : nullptr;
      if (partner != nullptr && likest(*partner, namesakes[arm]) != function) partner = nullptr;
      if (partner != nullptr && arm == Arm::subject) continue;
      MatchedFunction& both = matched.emplace_back();
      both[arm] = function;
      both[other(arm)] = partner;
    }
  }
}

double scaled(const MatchedFunction& function, Arm arm, double SampledFunction::*weight,
              const ScaledProfiles& profiles) {
  return function[arm] == nullptr ? 0 : function[arm]->*weight * profiles[arm]->scale;
}

double importance(const MatchedFunction& function, double SampledFunction::*weight,
                  const ScaledProfiles& profiles) {
  return std::abs(scaled(function, Arm::subject, weight, profiles) -
                  scaled(function, Arm::reference, weight, profiles));
}

}  // namespace

std::vector<MatchedFunction> match_functions(const ScaledProfiles& profiles) {
  std::map<std::string_view, Namesakes> by_name;
  for (const Arm arm : kArms) {
    if (!profiles[arm]) continue;
    for (const SampledFunction& function : profiles[arm]->lines.functions()) {
      const auto renamed = profiles[arm]->new_names.find(function.name);
      const std::string& name = renamed == profiles[arm]->new_names.end() ? function.name : renamed->second;
      if (function.total > 0) by_name[name][arm].push_back(&function);
    }
  }
  std::vector<MatchedFunction> matched;
  for (const auto& entry : by_name) match_namesakes(entry.second, matched);
  std::stable_sort(matched.begin(), matched.end(), [&](const auto& a, const auto& b) {
    return importance(a, &SampledFunction::self, profiles) > importance(b, &SampledFunction::self, profiles);
  });
  return matched;
}

std::vector<MatchedFunction> leading_functions(const ScaledProfiles& profiles,
                                               const std::vector<ComparedFunction>& compared,
                                               std::size_t most) {
  constexpr double kLeastPartOfFirst = 0.1;
  std::vector<MatchedFunction> own = match_functions(profiles);
  std::erase_if(own, [](const MatchedFunction& function) { return !function.any().is_own; });
  if (own.empty()) return {};
  const double least = kLeastPartOfFirst * importance(own.front(), &SampledFunction::self, profiles);
  const auto is_edited = [&](const MatchedFunction& function) {
    const auto row = std::ranges::find(compared, function.any().name, &ComparedFunction::symbol);
    return profiles.reference && profiles.subject && row != compared.end() && row->source_touched == true;
  };

  std::vector<MatchedFunction> leading;
  std::vector<MatchedFunction> edited;
  for (const MatchedFunction& function : own) {
    if (leading.size() < most && importance(function, &SampledFunction::self, profiles) >= least) {
      leading.push_back(function);
    } else if (is_edited(function)) {
      edited.push_back(function);
    }
  }
  std::stable_sort(edited.begin(), edited.end(), [&](const auto& a, const auto& b) {
    return importance(a, &SampledFunction::total, profiles) >
           importance(b, &SampledFunction::total, profiles);
  });
  edited.resize(std::min(edited.size(), most));
  leading.insert(leading.end(), edited.begin(), edited.end());
  return leading;
}

std::vector<MatchedFunction> functions_named(const ScaledProfiles& profiles, const std::string& name) {
  std::array<std::vector<MatchedFunction>, 3> by_closeness;
  for (const MatchedFunction& function : match_functions(profiles)) {
    const std::string& its = function.any().name;
    if (contains(its, name) || could_be_short_for(name, its))
      by_closeness[its == name ? 0 : its.ends_with("::" + name) ? 1 : 2].push_back(function);
  }
  for (const auto& functions : by_closeness) {
    if (!functions.empty()) return functions;
  }
  return {};
}

}  // namespace assay

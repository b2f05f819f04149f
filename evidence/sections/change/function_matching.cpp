#include "evidence/sections/change/function_matching.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "evidence/base/text.hpp"
#include "evidence/sections/change/function_names.hpp"

namespace assay {
namespace {

// With fewer samples in one arm, none in the other may well be chance.
constexpr double kFewestHitsToMiss = 5;
// Keeps the comparing of each name with each other short.
constexpr std::size_t kMostMatched = 200;

using FunctionIds = std::vector<FunctionId>;

// What one arm's samples say of a function, with all that it calls.
struct Presence {
  double hits = 0;
  double share = 0;
  std::map<FunctionId, double> callers;
  std::string_view file;  // without its folders

  std::optional<FunctionId> main_caller() const {
    const auto most = std::max_element(callers.begin(), callers.end(),
                                       [](const auto& a, const auto& b) { return a.second < b.second; });
    return most == callers.end() ? std::nullopt : std::optional(most->first);
  }
};

std::vector<Presence> presences_in(const std::vector<OwnStack>& stacks, std::size_t functions) {
  std::vector<Presence> presences(functions);
  std::vector<const OwnStack*> last_seen_in(functions);
  double all_hits = 0;
  for (const OwnStack& stack : stacks) {
    all_hits += stack.hits;
    for (std::size_t depth = 0; stack.has_own_code && depth < stack.calls.size(); ++depth) {
      const OwnCall& call = stack.calls[depth];
      if (!call.frame->named || std::exchange(last_seen_in[call.function], &stack) == &stack) continue;
      Presence& presence = presences[call.function];
      presence.hits += stack.hits;
      if (depth > 0) presence.callers[stack.calls[depth - 1].function] += stack.hits;
      if (const auto& file = call.frame->file; file && presence.file.empty())
        presence.file = std::string_view(*file).substr(file->rfind('/') + 1);
    }
  }
  for (Presence& presence : presences) presence.share = presence.hits / std::max(all_hits, 1.0);
  return presences;
}

// Each step names some functions anew, and the next one sees the stacks so.
class RenameFinder {
 public:
  RenameFinder(OwnCalls& calls, const std::vector<ComparedFunction>& compared) : calls_(calls) {
    for (const ComparedFunction& row : compared) compared_[row.symbol] = &row;
    for (const Arm arm : kArms) {
      step_[arm] = goes_by_[arm] = all_functions();
      first_seen_[arm] = seen_[arm] = presences_in(calls.stacks[arm], calls.names.size());
    }
  }

  Renames follow() {
    constexpr int kDeepestChainOfRenames = 4;
    match_numbered_names();
    take_step();
    match_instances();
    take_step();
    for (int round = 0; round < kDeepestChainOfRenames; ++round) {
      match_by_text_and_place();
      if (!take_step()) break;
    }
    return renames();
  }

 private:
  FunctionIds all_functions() const {
    FunctionIds all(calls_.names.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }

  // The most sampled first.
  FunctionIds only_in(Arm arm, FunctionIds functions) const {
    std::erase_if(functions, [&](FunctionId function) {
      return seen_[arm][function].hits < kFewestHitsToMiss || seen_[other(arm)][function].hits > 0;
    });
    std::stable_sort(functions.begin(), functions.end(),
                     [&](FunctionId a, FunctionId b) { return seen_[arm][a].hits > seen_[arm][b].hits; });
    functions.resize(std::min(functions.size(), kMostMatched));
    return functions;
  }

  bool has_one_sided(const FunctionIds& functions) const {
    return std::ranges::any_of(kArms, [&](Arm arm) { return !only_in(arm, functions).empty(); });
  }

  // The sets of sampled functions with one key, of which one arm lacks some.
  std::vector<FunctionIds> uneven_families(
      const std::function<std::string(const std::string&)>& key_of) const {
    if (!has_one_sided(all_functions())) return {};
    std::map<std::string, FunctionIds> by_key;
    for (const FunctionId function : all_functions()) {
      if (seen_.reference[function].hits + seen_.subject[function].hits > 0)
        by_key[key_of(calls_.names[function])].push_back(function);
    }
    std::vector<FunctionIds> families;
    for (auto& entry : by_key) {
      if (entry.second.size() > 1 && has_one_sided(entry.second)) families.push_back(std::move(entry.second));
    }
    return families;
  }

  // They go by the name of the one that grew the most.
  void merge(const FunctionIds& family) {
    const FunctionId common = std::ranges::max(family, {}, [&](FunctionId function) {
      const Presence& after = seen_.subject[function];
      return std::pair(after.hits > 0, after.share - seen_.reference[function].share);
    });
    for (const FunctionId function : family) step_.reference[function] = step_.subject[function] = common;
  }

  // A new lambda renumbers those after it, but leaves them in order.
  void match_numbered_names() {
    for (FunctionIds& family :
         uneven_families([](const std::string& name) { return without_versions(name); })) {
      std::sort(family.begin(), family.end(), [&](FunctionId a, FunctionId b) {
        const std::string_view first = calls_.names[a];
        const std::string_view second = calls_.names[b];
        return std::pair(first.size(), first) < std::pair(second.size(), second);
      });
      PerArm<FunctionIds> members{family, family};
      for (const Arm arm : kArms)
        std::erase_if(members[arm],
                      [&](FunctionId each) { return seen_[arm][each].hits < kFewestHitsToMiss; });
      if (members.reference.size() != members.subject.size()) {
        merge(family);
        continue;
      }
      for (std::size_t i = 0; i < members.subject.size(); ++i)
        step_.reference[members.reference[i]] = members.subject[i];
    }
  }

  void pair_one_sided(const FunctionIds& functions,
                      const std::function<std::optional<double>(FunctionId, FunctionId)>& score) {
    const FunctionIds gone = only_in(Arm::reference, functions);
    const FunctionIds come = only_in(Arm::subject, functions);
    const auto score_by_index = [&](std::size_t a, std::size_t b) { return score(gone[a], come[b]); };
    for (const auto& [a, b] : pair_off(gone.size(), come.size(), score_by_index))
      step_.reference[gone[a]] = come[b];
  }

  // From 0 to 1.
  double likeness_of_times(FunctionId before, FunctionId after) const {
    const auto [less, more] = std::minmax(seen_.reference[before].share, seen_.subject[after].share);
    return less / more;
  }

  // From 0 to 1. Names decide, and times only between names that are about as alike.
  double resemblance(FunctionId before, FunctionId after) const {
    return 0.9 * likeness(calls_.names[before], calls_.names[after]) + 0.1 * likeness_of_times(before, after);
  }

  // Other template arguments, or other parameters of the function around a lambda.
  void match_instances() {
    for (const FunctionIds& family :
         uneven_families([](const std::string& name) { return join(scopes_of(name), "::"); })) {
      if (only_in(Arm::reference, family).size() == only_in(Arm::subject, family).size()) {
        pair_one_sided(family,
                       [&](FunctionId before, FunctionId after) { return resemblance(before, after); });
      } else {
        merge(family);
      }
    }
  }

  const ComparedFunction& code_of(FunctionId function) const {
    static const ComparedFunction kUnknown;
    const auto found = compared_.find(calls_.names[function]);
    return found == compared_.end() ? kUnknown : *found->second;
  }

  const std::string& last_name_of(FunctionId function) {
    const auto [entry, is_new] = last_names_.try_emplace(function);
    if (is_new) entry->second = unqualified_name(calls_.names[function]);
    return entry->second;
  }

  // Their text says so; or only their scope differs; or, with no text to go by, one took the other's place.
  std::optional<double> evidence_of_rename(FunctionId before, FunctionId after) {
    constexpr double kLeastLikenessOfTimes = 1.0 / 3;
    const ComparedFunction& old_code = code_of(before);
    const ComparedFunction& new_code = code_of(after);
    if (new_code.former_symbol == calls_.names[before]) return 4;
    if (old_code.defined_in_both == true || new_code.defined_in_both == true) return std::nullopt;

    const Presence& was = seen_.reference[before];
    const Presence& is = seen_.subject[after];
    const bool has_same_caller = was.main_caller() == is.main_caller();
    const bool has_same_file = !was.file.empty() && was.file == is.file;
    if ((has_same_caller || has_same_file) && last_name_of(before) == last_name_of(after))
      return 2 + resemblance(before, after);

    const bool were_texts_compared =
        old_code.source_touched.has_value() && new_code.source_touched.has_value();
    const bool are_symbols_unshared = old_code.defined_in_both == false && new_code.defined_in_both == false;
    if (were_texts_compared || !has_same_caller || !(has_same_file || are_symbols_unshared) ||
        likeness_of_times(before, after) < kLeastLikenessOfTimes)
      return std::nullopt;
    return resemblance(before, after);
  }

  void match_by_text_and_place() {
    pair_one_sided(all_functions(),
                   [&](FunctionId before, FunctionId after) { return evidence_of_rename(before, after); });
  }

  // False if the step renames nothing.
  bool take_step() {
    bool has_renamed = false;
    for (const Arm arm : kArms) {
      const FunctionIds step = std::exchange(step_[arm], all_functions());
      if (step == step_[arm]) continue;
      has_renamed = true;
      for (FunctionId& function : goes_by_[arm]) function = step[function];
      for (OwnStack& stack : calls_.stacks[arm]) {
        for (FunctionId& function : stack.functions) function = step[function];
        for (OwnCall& call : stack.calls) call = {step[call.function], step[call.host], call.frame};
      }
      seen_[arm] = presences_in(calls_.stacks[arm], calls_.names.size());
    }
    return has_renamed;
  }

  Renames renames() const {
    Renames result;
    std::map<FunctionId, FunctionId> former;  // the most sampled, unless the common name itself is among them
    for (const FunctionId function : all_functions()) {
      for (const Arm arm : kArms) {
        if (first_seen_[arm][function].hits > 0 && goes_by_[arm][function] != function)
          result.common[arm][calls_.names[function]] = calls_.names[goes_by_[arm][function]];
      }
      if (first_seen_.reference[function].hits == 0) continue;
      const FunctionId common = goes_by_.reference[function];
      const auto merit = [&](FunctionId each) {
        return std::pair(each == common, first_seen_.reference[each].hits);
      };
      FunctionId& best = former.try_emplace(common, function).first->second;
      if (merit(function) > merit(best)) best = function;
    }
    for (const auto& [common, function] : former) {
      if (function != common) result.former[calls_.names[common]] = calls_.names[function];
    }
    return result;
  }

  OwnCalls& calls_;
  std::map<std::string_view, const ComparedFunction*> compared_;
  std::map<FunctionId, std::string> last_names_;
  PerArm<std::vector<Presence>> first_seen_;
  PerArm<std::vector<Presence>> seen_;
  PerArm<FunctionIds> step_;     // the new ids that are yet to be given
  PerArm<FunctionIds> goes_by_;  // by the first ids
};

}  // namespace

Renames follow_renames(OwnCalls& calls, const std::vector<ComparedFunction>& compared) {
  return RenameFinder(calls, compared).follow();
}

CommonNames common_names(const CpuProfile& baseline, const CpuProfile& candidate,
                         const std::vector<ComparedFunction>& compared) {
  OwnCalls calls = own_calls_of(baseline, candidate);
  return follow_renames(calls, compared).common;
}

std::vector<std::pair<std::size_t, std::size_t>> pair_off(
    std::size_t firsts, std::size_t seconds,
    const std::function<std::optional<double>(std::size_t, std::size_t)>& score) {
  std::vector<std::pair<double, std::pair<std::size_t, std::size_t>>> scored;
  for (std::size_t a = 0; a < firsts; ++a) {
    for (std::size_t b = 0; b < seconds; ++b) {
      if (const auto value = score(a, b)) scored.push_back({-*value, {a, b}});
    }
  }
  std::sort(scored.begin(), scored.end());
  std::vector<bool> is_first_taken(firsts);
  std::vector<bool> is_second_taken(seconds);
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (const auto& entry : scored) {
    const auto [a, b] = entry.second;
    if (is_first_taken[a] || is_second_taken[b]) continue;
    is_first_taken[a] = is_second_taken[b] = true;
    pairs.push_back(entry.second);
  }
  return pairs;
}

}  // namespace assay

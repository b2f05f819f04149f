#include "evidence/report/annotate/annotation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/suggestion.hpp"
#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/report/annotate/annotated_rows.hpp"
#include "evidence/report/change_text.hpp"
#include "evidence/report/names.hpp"

namespace assay {
namespace {

constexpr std::size_t kLongestFileName = 200;

// What the pairs measured, as the record's `change_attribution` has it.
std::optional<CallTime> compared_call_time(const Evidence& evidence, const AnnotationOptions& options) {
  const auto& change = evidence.record.change_attribution;
  const auto& arms = evidence.observations.arms;
  if (options.only_arm || !change || change->baseline_ns <= 0 || !arms.reference.cpu_profile ||
      !arms.subject.cpu_profile)
    return std::nullopt;
  const auto ratio = [&](double change_ns) { return 1 + change_ns / change->baseline_ns; };
  CallTime time{change->baseline_ns, {ratio(change->change_ns.estimate)}};
  if (change->change_ns.low) time.ratio.low = ratio(*change->change_ns.low);
  if (change->change_ns.high) time.ratio.high = ratio(*change->change_ns.high);
  return time;
}

ScaledProfiles profiles_to_show(const Evidence& evidence, const AnnotationOptions& options) {
  const auto time = compared_call_time(evidence, options);
  ScaledProfiles profiles;
  for (const Arm arm : kArms) {
    const auto& profile = evidence.observations.arms[arm].cpu_profile;
    if (!profile || (!time && arm != options.only_arm.value_or(Arm::subject))) continue;
    ScaledProfile& scaled = profiles[arm].emplace(ScaledProfile{LineProfile(*profile, !time)});
    if (!time) continue;
    const double call_ns = time->baseline_ns * (arm == Arm::subject ? time->ratio.estimate : 1);
    scaled.scale = call_ns / std::max(scaled.lines.whole_weight(), 1.0);
  }
  if (!time) return profiles;
  for (const FunctionChange& row : evidence.record.change_attribution->functions) {
    if (row.former_symbol) profiles.reference->new_names[*row.former_symbol] = row.symbol;
  }
  return profiles;
}

std::string project_path(const std::string& path) {
  for (const std::string_view top : {"${SOURCE}/", "${BASELINE_SOURCE}/"}) {
    if (path.starts_with(top)) return path.substr(top.size());
  }
  return path;
}

std::string inlining_note(const SampledFunction& function) {
  constexpr std::size_t kMostHosts = 3;
  std::vector<std::string> hosts;
  for (const std::string& host : function.inlined_into) {
    if (hosts.size() < kMostHosts) hosts.push_back(short_name(host, 60));
  }
  return fmt::format("It is inlined into {}{}; each line counts all its copies.", join(hosts, ", "),
                     function.inlined_into.size() > kMostHosts ? " and others" : "");
}

class Annotator {
 public:
  Annotator(const Evidence& evidence, const AnnotationOptions& options)
      : observations_(evidence.observations),
        options_(options),
        time_(compared_call_time(evidence, options)),
        profiles_(profiles_to_show(evidence, options)) {}

  std::vector<Annotation> annotate(std::size_t most) const {
    constexpr std::size_t kMostOfOneName = 10;
    std::vector<MatchedFunction> functions;
    if (options_.functions.empty())
      functions = leading_functions(
          profiles_, observations_.compared_functions.value_or(std::vector<ComparedFunction>{}), most);
    for (const std::string& name : options_.functions) {
      std::vector<MatchedFunction> named = functions_named(profiles_, name);
      named.resize(std::min(named.size(), kMostOfOneName));
      functions.insert(functions.end(), named.begin(), named.end());
    }
    std::vector<Annotation> annotations;
    annotations.reserve(functions.size());
    for (const MatchedFunction& function : functions) annotations.push_back(annotation_of(function));
    return annotations;
  }

 private:
  ArmSource source_in(Arm arm) const {
    return {profiles_[arm]->lines.profile(), observations_.identity, options_};
  }

  PerArm<FunctionInArm> in_arms(const MatchedFunction& function) const {
    PerArm<FunctionInArm> arms;
    for (const Arm arm : kArms) {
      if (function[arm] == nullptr) continue;
      arms[arm].lines = profiles_[arm]->lines.lines_of(*function[arm]);
      arms[arm].source = source_in(arm).of_sampled(*function[arm], arms[arm].lines);
    }
    for (const Arm arm : kArms) {
      if (function[arm] == nullptr && profiles_[arm])
        arms[arm].source = source_in(arm).of_unsampled(function.any(), arms[other(arm)].source);
    }
    return arms;
  }

  std::string summary_of(const MatchedFunction& function) const {
    if (!time_) {
      const double all = profiles_[options_.only_arm.value_or(Arm::subject)]->lines.sampled_weight();
      return fmt::format("{:.1f}% self, {:.1f}% total", 100 * function.any().self / all,
                         100 * function.any().total / all);
    }
    PerArm<double> times;
    for (const Arm arm : kArms)
      times[arm] = function[arm] == nullptr ? 0 : function[arm]->total * profiles_[arm]->scale;
    return fmt::format("{} to {} a call ({})", format_ns(times.reference), format_ns(times.subject),
                       signed_ns(times.subject - times.reference));
  }

  // Lines can be matched only by their text, so without both texts one arm is shown by itself.
  void add_rows(const MatchedFunction& function, const PerArm<FunctionInArm>& arms,
                Annotation& annotation) const {
    const auto has_text = [&](Arm arm) { return !arms[arm].source.lines.empty(); };
    const auto can_compare = [&](Arm arm) { return has_text(arm) || function[arm] == nullptr; };
    annotation.compares = time_ && std::ranges::all_of(kArms, can_compare);
    if (annotation.compares) {
      annotation.columns = {"baseline", "candidate", "change"};
      annotation.rows = rows_of_changes(arms, profiles_, *time_);
      annotation.has_text = true;
      annotation.legend = fmt::format(
          "Times are per call of the workload, with all that a line calls. ~ is a change within the noise of "
          "{:.0f} and {:.0f} samples.",
          profiles_.reference->lines.samples(), profiles_.subject->lines.samples());
      for (const Arm arm : kArms) {
        if (has_text(arm)) continue;
        annotation.notes.push_back(
            fmt::format("The {} has no samples in it, {}.", observations_.arm_name(arm),
                        arms[arm].source.is_undefined ? "and does not define it in this file"
                                                      : "so its text there is not known"));
      }
      return;
    }
    const auto merit = [&](Arm arm) {
      return std::tuple(function[arm] != nullptr, has_text(arm),
                        function[arm] != nullptr && function[arm]->file, arm);
    };
    const Arm shown = std::ranges::max(kArms, {}, merit);
    annotation.columns = {"self", "total"};
    annotation.rows = rows_of_shares(arms[shown], profiles_[shown]->lines);
    annotation.has_text = has_text(shown);
    annotation.legend = fmt::format(
        "Shares are of the {} arm's {:.0f} samples. Self includes the system libraries that a line calls; "
        "total, all that it calls.",
        observations_.arm_name(shown), profiles_[shown]->lines.samples());
    if (time_ && !annotation.rows.empty())
      annotation.notes.push_back(
          fmt::format("Lines cannot be matched without both texts, so these are the {}'s shares.",
                      observations_.arm_name(shown)));
  }

  Annotation annotation_of(const MatchedFunction& function) const {
    constexpr std::size_t kMostRows = 5000;
    const SampledFunction& any = function.any();
    Annotation annotation{.function = any.name,
                          .file = abbreviate(project_path(any.file.value_or("")), kLongestFileName),
                          .summary = summary_of(function)};
    const PerArm<FunctionInArm> arms = in_arms(function);
    const bool have_one_obstacle = !time_ || arms.reference.source.obstacle == arms.subject.source.obstacle;
    for (const Arm arm : kArms) {
      const std::string& obstacle = arms[arm].source.obstacle;
      if (obstacle.empty() || (have_one_obstacle && !annotation.notes.empty())) continue;
      annotation.notes.push_back(
          have_one_obstacle ? obstacle : fmt::format("In the {}: {}", observations_.arm_name(arm), obstacle));
    }
    add_rows(function, arms, annotation);
    if (annotation.rows.empty()) annotation.legend.clear();
    if (!any.inlined_into.empty()) annotation.notes.push_back(inlining_note(any));

    if (options_.functions.empty()) annotation.rows = without_cold_rows(std::move(annotation.rows));
    if (annotation.rows.size() > kMostRows) {
      annotation.rows.resize(kMostRows);
      annotation.notes.push_back(fmt::format("Only its first {} lines are shown.", kMostRows));
    }
    return annotation;
  }

  const Observations& observations_;
  const AnnotationOptions& options_;
  std::optional<CallTime> time_;
  ScaledProfiles profiles_;
};

}  // namespace

std::vector<Annotation> annotate(const Evidence& evidence, const AnnotationOptions& options,
                                 std::size_t most) {
  return Annotator(evidence, options).annotate(most);
}

void require_named_functions(const std::vector<Evidence>& cases, const AnnotationOptions& options) {
  constexpr std::size_t kMostListed = 8;
  for (const std::string& name : options.functions) {
    std::vector<std::string> names;
    const bool is_sampled = std::ranges::any_of(cases, [&](const Evidence& evidence) {
      const ScaledProfiles profiles = profiles_to_show(evidence, options);
      for (const MatchedFunction& function : match_functions(profiles)) {
        const std::string its = short_name(function.any().name, 60);
        if (function.any().is_own && names.size() < 1000 && std::ranges::count(names, its) == 0)
          names.push_back(its);
      }
      return !functions_named(profiles, name).empty();
    });
    if (is_sampled) continue;
    const std::string suggestion = did_you_mean(name, names);
    names.resize(std::min(names.size(), kMostListed));
    throw Error("no CPU profile here has samples in a function named '{}'.{}{}", printable(name), suggestion,
                names.empty() ? "" : " Some that do: " + join(names, ", ") + ".");
  }
}

}  // namespace assay

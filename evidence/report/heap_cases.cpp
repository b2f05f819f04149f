#include "evidence/report/heap_cases.hpp"

#include <algorithm>
#include <set>

#include "evidence/base/error.hpp"
#include "evidence/base/suggestion.hpp"
#include "evidence/base/text.hpp"
#include "evidence/report/wording.hpp"
#include "evidence/sections/heap/heap_limitations.hpp"
#include "evidence/sections/heap/heap_view.hpp"

namespace assay {
namespace {

const std::optional<HeapProfile>& heap_profile_of(const Evidence& evidence, Arm arm) {
  return evidence.observations.arms[arm].heap_profile;
}

Error no_heap_figures(const Report& report, Arm arm) {
  for (const Evidence& evidence : report.cases) {
    const auto& profile = heap_profile_of(evidence, arm);
    Limitations reasons = profile ? heap_limitations(*profile, kNewestEdition) : Limitations{};
    if (reasons.empty()) continue;
    report_wording().word(reasons.front());
    return Error("{} {}", printable(reasons.front().text), reasons.front().remedy);
  }
  return Error(
      "this evidence holds no heap profile{}: none was taken, or its trace was withheld. Measure with "
      "--profile heap.",
      arm == Arm::subject ? "" : " of a baseline");
}

Error no_such_region(const std::vector<HeapCase>& cases, const std::string& region) {
  std::set<std::string> known;
  for (const HeapCase& each : cases) {
    for (const HeapScope& scope : each.profile.regions) known.insert(printable(*scope.region));
  }
  const std::vector<std::string> names(known.begin(), known.end());
  return Error("there is no region '{}'.{} {}", printable(region), did_you_mean(region, names),
               names.empty() ? "The program entered none." : "The regions are " + join(names, ", ") + ".");
}

// Spelled as pprof's own heap profiles are: "alloc_objects", "alloc_space".
StackQuantity stack_quantity(HeapViewKind kind, HeapQuantity quantity, bool is_estimate) {
  constexpr std::array kSuffixes{"objects", "requested", "space"};
  return {fmt::format("{}{}_{}", is_estimate ? "estimated_" : "", replace_all(name_of(kind), "-", "_"),
                      kSuffixes[static_cast<std::size_t>(quantity)]),
          quantity == HeapQuantity::count ? "count" : "bytes"};
}

StackProfile from_heap_case(const HeapCase& each, const HeapSelection& selection) {
  const HeapViewKind kind = selection.views.empty() ? HeapViewKind::alloc : selection.views.front();
  HeapView view =
      make_heap_view(each.profile, *find_heap_scope(each.profile, selection.region), kind, HeapDetail::lines);
  StackProfile result{.name = each.name, .divisor = view.divisor};
  for (int stack = 0; stack < std::ssize(view.stacks); ++stack) result.rows.push_back({stack});
  for (const HeapQuantity quantity : kHeapQuantities) {
    if (!has_quantity(kind, quantity)) continue;
    if (quantity == selection.quantity.value_or(sort_quantity(kind)))
      result.weight = result.folded = result.quantities.size();
    result.quantities.push_back(
        stack_quantity(kind, quantity, each.profile.request.sample_bytes.has_value()));
    for (StackRow& row : result.rows) row.values.push_back(quantity_of(view.amounts[row.stack], quantity));
  }
  result.named = std::move(view);
  return result;
}

}  // namespace

const HeapViewSummary& summary_of_view(const HeapViewSummaries& views, std::string_view name) {
  const auto found = views.find(std::string(name));
  if (found == views.end()) throw Error("record.json: the heap summary lacks the view {}", name);
  return found->second;
}

bool shows_heap(const Report& report, const ReportOptions& options) {
  const auto any_has = [&report](auto profile) {
    return std::any_of(report.cases.begin(), report.cases.end(), [profile](const Evidence& evidence) {
      return (evidence.observations.arms.subject.*profile).has_value();
    });
  };
  return options.heap.is_asked_for() ||
         (any_has(&ArmObservations::heap_profile) && !any_has(&ArmObservations::cpu_profile));
}

std::vector<HeapCase> heap_cases(const Report& report, const ReportOptions& options) {
  std::vector<HeapCase> cases;
  std::vector<HeapCase> chosen;
  for (const Evidence& evidence : report.cases) {
    const auto& profile = heap_profile_of(evidence, options.arm);
    if (!profile) continue;
    check_heap_profile(*profile);
    if (!has_heap_figures(*profile)) continue;
    cases.push_back({evidence.observations.workload.name, *profile});
    if (find_heap_scope(*profile, options.heap.region) != nullptr) chosen.push_back(cases.back());
  }
  if (cases.empty()) throw no_heap_figures(report, options.arm);
  if (chosen.empty()) throw no_such_region(cases, *options.heap.region);
  return chosen;
}

std::vector<StackProfile> heap_stack_profiles(const Report& report, const ReportOptions& options) {
  if (options.heap.views.size() > 1) throw Error("this format holds one view; --view all is for text");
  std::vector<StackProfile> profiles;
  for (const HeapCase& each : heap_cases(report, options))
    profiles.push_back(from_heap_case(each, options.heap));
  return profiles;
}

}  // namespace assay

#include "evidence/record/acceptances.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/base/error.hpp"
#include "evidence/base/json/codec.hpp"
#include "evidence/gate/assessment.hpp"
#include "evidence/record/catalogue/catalogue.hpp"
#include "evidence/record/trailer.hpp"

namespace assay {
namespace {

bool raises_tolerance(const Acceptance& acceptance, const Plan& plan) {
  return acceptance.limit && !plan.min_speedup && *acceptance.limit > plan.max_slowdown;
}

bool has_obstacle_to_passing(const Record& record) {
  const auto is_failed_check = [](const Limitation& each) { return traits_of(each.code).is_failed_check; };
  return forbids_pass(record.limitations) ||
         std::ranges::count(record.budgets, Verdict::regression, &BudgetResult::assessment) > 0 ||
         (record.comparison->pairing != Pairing::alternate &&
          std::ranges::any_of(record.limitations, is_failed_check));
}

// A gate stops at its verdict, and the next run may read the change somewhat higher. That run must then find
// its own upper bound below the limit.
double slowdown_with_room(const Worsening& worsening) {
  constexpr double kLeastRoom = 0.03;
  constexpr double kRoomAsPart = 0.15;
  constexpr double kRoomAboveBound = 0.01;
  const Estimate& value = worsening.value;
  const double slowdown = std::max(value.estimate, worsening.of_totals) - 1;
  if (value.is_bounded() && value.low == value.high) return slowdown;
  const double high = value.high.value_or(2 * value.estimate - value.low.value_or(value.estimate));
  return std::max(high - 1 + kRoomAboveBound, slowdown + std::max(kLeastRoom, kRoomAsPart * slowdown));
}

double rounded_up_percent(double percent) {
  constexpr double kRounding = 1e-11;
  const double step = percent <= 30    ? 1
                      : percent <= 200 ? 5
                                       : std::pow(10, std::floor(std::log10(percent)) - 1);
  return std::ceil((percent - kRounding) / step) * step;
}

std::vector<AcceptedCase> accepted_cases(const std::vector<SuiteCase>& cases, const SuiteListing& listing) {
  std::map<std::pair<std::string, std::optional<double>>, AcceptedCase>
      by_name;  // a case may have several rows
  for (const SuiteCase& row : cases) {
    if (row.accepted) by_name.emplace(std::pair(row.name, row.accepted->limit), *row.accepted);
  }
  for (const Acceptance& acceptance : listing.review->acceptances) {
    for (const std::string& name : listing.removed) {
      if (acceptance.is_of_removal() && pattern_matches(acceptance.pattern, name))
        by_name[{name, std::nullopt}] = {acceptance, name};
    }
  }
  std::vector<AcceptedCase> accepted;
  accepted.reserve(by_name.size());
  for (auto& entry : by_name) accepted.push_back(std::move(entry.second));
  return accepted;
}

// Of a case that this run did not measure, it cannot be told whether the acceptance is needed.
std::optional<UnusedAcceptance::Cause> why_unused(const Acceptance& acceptance,
                                                  const std::vector<SuiteCase>& cases,
                                                  const SuiteListing& listing) {
  using Cause = UnusedAcceptance::Cause;
  const auto is_named = [&](const std::string& name) { return pattern_matches(acceptance.pattern, name); };
  const auto is_accepted = [&](const AcceptedCase& each) {
    return each.is_of_removal() == acceptance.is_of_removal() && is_named(each.name);
  };
  if (std::ranges::any_of(listing.review->accepted, is_accepted) ||
      std::ranges::any_of(listing.skipped, is_named) || std::ranges::any_of(listing.unmeasured, is_named))
    return std::nullopt;
  if (listing.is_partial()) {
    const bool may_be_elsewhere =
        acceptance.is_of_removal() || std::ranges::any_of(listing.sharding->cases, is_named);
    return may_be_elsewhere ? std::nullopt : std::optional(Cause::no_case);
  }
  const bool names_unaffected =
      std::ranges::any_of(listing.unaffected_rows(), is_named, &UnaffectedRow::name);
  if (!names_unaffected && std::ranges::none_of(cases, is_named, &SuiteCase::name) &&
      std::ranges::none_of(listing.removed, is_named))
    return Cause::no_case;
  if (acceptance.is_of_removal()) return Cause::no_removed_case;
  return names_unaffected ? std::nullopt : std::optional(Cause::raises_nothing);
}

template <class Row>
void add_missing_rows(const std::vector<Row>& more, std::vector<Row>& all) {
  std::set<std::string> known;
  for (const Row& row : all) known.insert(json::write(json::encode(row)));
  for (const Row& row : more) {
    if (known.insert(json::write(json::encode(row))).second) all.push_back(row);
  }
}

}  // namespace

void prefer_exact_names(const std::vector<std::string>& names, std::vector<Acceptance>& acceptances) {
  for (Acceptance& acceptance : acceptances) {
    const std::string name = pattern_as_name(acceptance.pattern);
    if (std::ranges::count(names, name) > 0) acceptance.pattern = pattern_for_name(name);
  }
}

std::optional<Acceptance> acceptance_for(const std::string& name, const Plan& plan,
                                         const std::vector<Acceptance>& acceptances) {
  const Acceptance* furthest = nullptr;
  for (const Acceptance& each : acceptances) {
    if (!raises_tolerance(each, plan) || !pattern_matches(each.pattern, name)) continue;
    if (furthest == nullptr || *each.limit >= *furthest->limit) furthest = &each;
  }
  return furthest != nullptr ? std::optional(*furthest) : std::nullopt;
}

std::optional<AcceptedCase> accepted_case_of(const Observations& observations) {
  const Plan& plan = observations.plan;
  const std::string& name = observations.workload.name;
  if (!plan.acceptance) return std::nullopt;
  if (!observations.workload.is_comparison() || !raises_tolerance(*plan.acceptance, plan))
    throw Error("observations.json: plan.acceptance raises no tolerance");
  // A replay's name is redacted anew, for another machine.
  if (!observations.replay && !pattern_matches(plan.acceptance->pattern, name))
    throw Error("observations.json: plan.acceptance does not name this case");
  return AcceptedCase{*plan.acceptance, name, plan.max_slowdown};
}

WayToAccept way_to_accept(const Record& record) {
  const Identity& identity = record.identity;
  if (record.imported || record.replay || identity.ranking) return WayToAccept::none;
  if (identity.source_commit && identity.baseline_commit)
    return identity.source_commit == identity.baseline_commit ? WayToAccept::option : WayToAccept::trailer;
  return record.workload.is_comparison() ? WayToAccept::option : WayToAccept::none;
}

std::optional<double> limit_to_pass(const Record& record) {
  if (record.verdict != Verdict::regression && record.verdict != Verdict::inconclusive) return std::nullopt;
  if (way_to_accept(record) == WayToAccept::none || !record.comparison) return std::nullopt;
  const Experiment& comparison = *record.comparison;
  if (comparison.min_speedup || !comparison.ratio || comparison.ratio->scale != Scale::ratio ||
      has_obstacle_to_passing(record))
    return std::nullopt;
  const Worsening worsening = worsening_of(comparison);
  const double usual =
      record.accepted ? 1 + record.accepted->usual_max_slowdown.value_or(0) : worsening.limit;
  // Any other undecided case needs more time instead.
  const bool seems_beyond_usual = comparison.change == Change::slower && worsening.value.estimate > usual;
  const bool is_within = worsening.value.at_most(worsening.limit) && worsening.totals_within_limit();
  if (is_within || !seems_beyond_usual) return std::nullopt;
  const double limit = rounded_up_percent(slowdown_with_room(worsening) * 100) / 100;
  // No percentage covers a fall to zero where higher is better, though `worsening_of` keeps it finite.
  constexpr double kLargestLimit = 1e12;
  return limit < kLargestLimit && 1 + limit > worsening.limit ? std::optional(limit) : std::nullopt;
}

void settle_review(const std::vector<SuiteCase>& cases, SuiteListing& listing) {
  if (!listing.review) {
    if (std::ranges::none_of(cases, [](const SuiteCase& row) { return row.accepted.has_value(); })) return;
    listing.review.emplace();  // a replay repeats what its original accepted
  }
  Review& review = *listing.review;
  if (review.acceptances.size() > kMostAcceptances)
    throw Error("there are more than {} acceptances", kMostAcceptances);
  review.accepted = accepted_cases(cases, listing);
  review.unused.clear();
  for (const Acceptance& acceptance : review.acceptances) {
    if (const auto cause = why_unused(acceptance, cases, listing))
      review.unused.push_back({acceptance, *cause});
  }
}

std::vector<std::string> unaccepted_removals(const SuiteListing& listing) {
  if (!listing.review) return listing.removed;
  std::set<std::string_view> accepted;
  for (const AcceptedCase& each : listing.review->accepted) {
    if (each.is_of_removal()) accepted.insert(each.name);
  }
  std::vector<std::string> names = listing.removed;
  std::erase_if(names, [&](const std::string& name) { return accepted.contains(name); });
  return names;
}

void add_review(const Review& more, std::optional<Review>& all) {
  if (!all) all.emplace();
  all->trailers = std::max(all->trailers, more.trailers);
  add_missing_rows(more.acceptances, all->acceptances);
  add_missing_rows(more.ignored_trailers, all->ignored_trailers);
  add_missing_rows(more.weakened_gates, all->weakened_gates);
  add_missing_rows(more.accepted, all->accepted);
  add_missing_rows(more.unused, all->unused);
}

}  // namespace assay

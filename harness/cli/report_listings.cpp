#include "harness/cli/report_listings.hpp"

#include <algorithm>
#include <list>
#include <set>

#include "evidence/record/acceptances.hpp"

namespace assay {
namespace {

class ListingMerger {
 public:
  ListingMerger(const Audit& audit, Report& report) : report_(report) {
    for (const CaseAudit& each : audit.cases) {
      paths_.insert(each.path);
      if (!each.record) continue;
      by_name_.emplace(each.record->workload.name, &each.record->identity);
    }
    for (const SuiteAudit& each : audit.suites) {
      if (!each.suite || !each.suite->reach) continue;
      const Identity* identity = &of_surveys_.emplace_back(identity_of_survey(*each.suite));
      for (const UnaffectedRow& row : each.suite->unaffected_rows()) by_name_.emplace(row.name, identity);
    }
  }

  void add(const SuiteAudit& audit) {
    const Suite& suite = *audit.suite;
    for (const auto& name : suite.added) list(name, report_.added);
    for (const auto& name : suite.removed) list(name, report_.removed);
    for (const auto& name : suite.skipped) add_skipped(name);
    for (const auto& name : suite.unmeasured) add_unmeasured(name, suite);
    for (const SuiteCase& row : suite.cases) {
      if (paths_.contains(audit.record_path(row))) continue;
      list(row.name, report_.unmeasured);
      report_.is_incomplete = true;
    }
    if (!suite.is_partial() || suite.sharding->shards.empty() || suite.sharding->count < 1) return;
    for (const auto& name : suite.sharding->cases) {
      if (shard_of_case(name, suite.sharding->count) != suite.sharding->shards[0].index) add_skipped(name);
    }
  }

 private:
  const Identity* identity_of_case(std::string_view name) const {
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? nullptr : found->second;
  }

  void list(const std::string& name, std::vector<std::string>& names) {
    if (listed_.emplace(&names, name).second) names.push_back(name);
  }

  // The report shows an older record in its place, and says which source that is of.
  void add_skipped(const std::string& name) {
    if (!by_name_.contains(name)) list(name, report_.skipped);
  }

  void add_unmeasured(const std::string& name, const Suite& suite) {
    const Identity* measured = identity_of_case(name);
    const bool is_made_up = measured != nullptr && (is_of_later_run(*measured, suite) ||
                                                    (suite.is_open() && measured->run_id == suite.run_id));
    if (!is_made_up) list(name, report_.unmeasured);
  }

  Report& report_;
  std::set<std::string> paths_;
  std::list<Identity> of_surveys_;
  std::map<std::string_view, const Identity*> by_name_;
  std::set<std::pair<const std::vector<std::string>*, std::string>> listed_;
};

// One run's cases may run an edit that another's do not.
void add_reach_of_runs(const Audit& audit, Report& report) {
  std::vector<Survey> surveys;
  for (const SuiteAudit& each : audit.suites) {
    if (!each.suite || !each.suite->reach) continue;
    const ReachSummary& own = *each.suite->reach;
    std::ranges::copy(each.suite->unaffected_rows(), std::back_inserter(report.unaffected));
    if (each.reach) std::ranges::copy(each.reach->surveys, std::back_inserter(surveys));
    ReachSummary& all = report.reach ? *report.reach : report.reach.emplace();
    if (own.started_at >= all.started_at) {
      all.started_at = own.started_at;
      all.source = own.source;
    }
    std::ranges::copy(own.affected, std::back_inserter(all.affected));
    all.untraced += std::clamp<std::int64_t>(own.untraced, 0, std::numeric_limits<int>::max());
  }
  if (report.reach) report.reach->unrun_edits = unrun_edits_of(surveys);
}

// What one run accepts does not make up for the same removal in another.
void add_reviews_of_runs(const Audit& audit, Report& report) {
  std::set<std::string> unaccepted;
  for (const SuiteAudit& each : audit.suites) {
    if (!each.suite) continue;
    if (each.suite->review) add_review(*each.suite->review, report.review);
    for (std::string& name : unaccepted_removals(*each.suite)) unaccepted.insert(std::move(name));
  }
  if (!report.review) return;
  std::erase_if(report.review->accepted, [&](const AcceptedCase& each) {
    return each.is_of_removal() && unaccepted.contains(each.name);
  });
}

}  // namespace

void add_listings(const Audit& audit, Report& report) {
  report.is_incomplete = !audit.incomplete_runs.empty();
  add_reach_of_runs(audit, report);
  add_reviews_of_runs(audit, report);
  ListingMerger merger(audit, report);
  for (const SuiteAudit& each : audit.suites) {
    if (each.suite && !each.ranking) merger.add(each);
    report.is_incomplete |= !each.suite;
  }
}

}  // namespace assay

#include "harness/cli/report_listings.hpp"

#include <algorithm>
#include <list>
#include <set>

#include "evidence/record/acceptances.hpp"

namespace assay {
namespace {

bool are_of_one_source(const Identity& one, const Identity& other) {
  return one.source_commit && one.source_commit == other.source_commit &&
         one.diff_sha256 == other.diff_sha256 && one.baseline_commit == other.baseline_commit;
}

class ListingMerger {
 public:
  ListingMerger(const Audit& audit, Report& report) : report_(report) {
    for (const CaseAudit& each : audit.cases) {
      paths_.insert(each.path);
      if (!each.record) continue;
      by_name_.emplace(each.record->workload.name, &each.record->identity);
      by_run_.emplace(each.record->identity.run_id, &each.record->identity);
    }
    for (const SuiteAudit& each : audit.suites) {
      if (!each.suite || !each.suite->reach) continue;
      const Identity* identity = &of_surveys_.emplace_back(identity_of_survey(*each.suite));
      by_run_.emplace(identity->run_id, identity);
      for (const UnaffectedRow& row : each.suite->unaffected_rows()) by_name_.emplace(row.name, identity);
    }
  }

  void add(const SuiteAudit& audit) {
    const Suite& suite = *audit.suite;
    for (const auto& name : suite.added) list(name, report_.added);
    for (const auto& name : suite.removed) list(name, report_.removed);
    for (const auto& name : suite.skipped) add_skipped(name, suite);
    for (const auto& name : suite.unmeasured) add_unmeasured(name, suite);
    for (const SuiteCase& row : suite.cases) {
      if (paths_.contains(audit.record_path(row))) continue;
      list(row.name, report_.unmeasured);
      report_.is_incomplete = true;
    }
    if (!suite.is_partial() || suite.sharding->shards.empty() || suite.sharding->count < 1) return;
    for (const auto& name : suite.sharding->cases) {
      if (shard_of_case(name, suite.sharding->count) != suite.sharding->shards[0].index)
        add_skipped(name, suite);
    }
  }

 private:
  static const Identity* find(const std::map<std::string_view, const Identity*>& index,
                              std::string_view key) {
    const auto found = index.find(key);
    return found == index.end() ? nullptr : found->second;
  }

  void list(const std::string& name, std::vector<std::string>& names) {
    if (listed_.emplace(&names, name).second) names.push_back(name);
  }

  // An older record of other code does not make up for it.
  void add_skipped(const std::string& name, const Suite& suite) {
    const Identity* measured = find(by_name_, name);
    const Identity* own = find(by_run_, suite.run_id);
    const bool is_made_up = measured != nullptr && (is_of_later_run(*measured, suite) ||
                                                    (own != nullptr && are_of_one_source(*own, *measured)));
    if (!is_made_up) list(name, report_.skipped);
  }

  void add_unmeasured(const std::string& name, const Suite& suite) {
    const Identity* measured = find(by_name_, name);
    const bool is_made_up = measured != nullptr && (is_of_later_run(*measured, suite) ||
                                                    (suite.is_open() && measured->run_id == suite.run_id));
    if (!is_made_up) list(name, report_.unmeasured);
  }

  Report& report_;
  std::set<std::string> paths_;
  std::list<Identity> of_surveys_;
  std::map<std::string_view, const Identity*> by_name_;
  std::map<std::string_view, const Identity*> by_run_;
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

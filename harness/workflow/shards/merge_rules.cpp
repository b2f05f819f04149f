#include "harness/workflow/shards/merge_rules.hpp"

#include <algorithm>
#include <iterator>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/record/acceptances.hpp"

namespace assay {
namespace {

std::string short_digest(const std::string& digest) { return printable(digest.substr(0, 12)); }

std::string source_text(const Sharding& sharding) {
  if (!sharding.source_commit) return "no known commit";
  const std::string commit = "commit " + short_digest(*sharding.source_commit);
  return sharding.diff_sha256 ? commit + " with uncommitted changes " + short_digest(*sharding.diff_sha256)
                              : commit;
}

std::string baseline_text(const Sharding& sharding) {
  if (!sharding.compares) return "no baseline";
  return sharding.baseline_commit ? "the baseline " + short_digest(*sharding.baseline_commit)
                                  : "a baseline of no known commit";
}

void refuse_cases_only_in(const FoundShard& one, const FoundShard& other) {
  const auto& these = one.sharding().cases;
  const auto& those = other.sharding().cases;
  std::vector<std::string> only_here;
  std::set_difference(these.begin(), these.end(), those.begin(), those.end(), std::back_inserter(only_here));
  if (only_here.empty()) return;
  throw Error(
      "the shards are of different suites: {} knows of {} that {} does not: {}. Give every shard the same "
      "build options and filter, and the cases names that do not depend on the machine",
      one.title(), counted(std::ssize(only_here), "case"), other.title(),
      abbreviate(printable(join(only_here, ", ")), 200));
}

void require_one_suite(const FoundShard& one, const FoundShard& other) {
  const Sharding& a = one.sharding();
  const Sharding& b = other.sharding();
  if (a.source_commit != b.source_commit || a.diff_sha256 != b.diff_sha256) {
    throw Error("the shards are of mixed commits: {} measured {}, and {} measured {}", one.title(),
                source_text(a), other.title(), source_text(b));
  }
  if (a.compares != b.compares || a.baseline_commit != b.baseline_commit) {
    throw Error(
        "the shards have mixed baselines: {} has {}, and {} has {}. Name the baseline by its commit, since a "
        "branch may move between two shards",
        one.title(), baseline_text(a), other.title(), baseline_text(b));
  }
  if (a.count != b.count) throw Error("{} and {} split the suite differently", one.title(), other.title());
  if (a.ctest.has_value() != b.ctest.has_value())
    throw Error("of {} and {}, only one was run by CTest", one.title(), other.title());
  refuse_cases_only_in(one, other);
  refuse_cases_only_in(other, one);
}

// `shards` is sorted by index.
void require_each_shard_once(const std::vector<FoundShard>& shards) {
  for (std::size_t i = 1; i < shards.size(); ++i) {
    if (shards[i].run().index == shards[i - 1].run().index)
      throw Error("a shard is given twice: {} and {}", shards[i - 1].title(), shards[i].title());
  }
  constexpr std::size_t kMostNamed = 20;
  const std::int64_t count = shards[0].sharding().count;
  std::vector<std::string> missing;
  auto next = shards.begin();
  for (std::int64_t index = 1; index <= count && missing.size() < kMostNamed; ++index) {
    if (next != shards.end() && next->run().index == index) {
      ++next;
    } else {
      missing.push_back(fmt::format("{}/{}", index, count));
    }
  }
  if (missing.empty()) return;
  const std::int64_t lacking = count - std::ssize(shards);
  throw Error("{} missing: {}{}. A shard that could not start leaves no {}",
              counted(lacking, "shard") + (lacking == 1 ? " is" : " are"), join(missing, ", "),
              lacking > std::ssize(missing) ? " and more" : "", kSuiteFile);
}

void unite_names(const std::vector<std::string>& names, std::vector<std::string>& all) {
  all.insert(all.end(), names.begin(), names.end());
  std::sort(all.begin(), all.end());
  all.erase(std::unique(all.begin(), all.end()), all.end());
}

void add_shard(const FoundShard& shard, SuiteListing& whole) {
  whole.run_id = std::max(whole.run_id, shard.suite->run_id);
  whole.sharding->shards.push_back(shard.run());
  for (const auto list :
       {&SuiteListing::added, &SuiteListing::removed, &SuiteListing::skipped, &SuiteListing::unmeasured}) {
    unite_names(shard.suite->*list, whole.*list);
  }
  if (shard.suite->review) add_review(*shard.suite->review, whole.review);
  if (auto& policy = whole.sharding->ctest) {
    unite_names(shard.sharding().ctest->tolerated, policy->tolerated);
    policy->needs_decision |= shard.sharding().ctest->needs_decision;
  }
}

}  // namespace

std::string FoundShard::title() const {
  return fmt::format("shard {}/{} ({})", run().index, sharding().count, location);
}

SuiteListing join_shards(std::vector<FoundShard> shards) {
  std::stable_sort(shards.begin(), shards.end(),
                   [](const FoundShard& a, const FoundShard& b) { return a.run().index < b.run().index; });
  for (const FoundShard& shard : shards) {
    if (shard.suite->is_open())
      throw Error("{} is incomplete: its run was killed, or is still going", shard.title());
    require_one_suite(shards.front(), shard);
  }
  require_each_shard_once(shards);

  SuiteListing whole{.sharding = shards.front().sharding()};
  whole.sharding->shards.clear();
  for (const FoundShard& shard : shards) add_shard(shard, whole);
  // It sorts after every shard's, so that a folder that holds both shows the merged suite as the newest.
  if (shards.size() > 1) whole.run_id += "_merged";
  return whole;
}

}  // namespace assay

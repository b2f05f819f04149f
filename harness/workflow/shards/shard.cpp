#include "harness/workflow/shards/shard.hpp"

#include <algorithm>

#include "evidence/archive/store.hpp"
#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"

namespace assay {

std::optional<Shard> shard_from_environment() {
  constexpr std::int64_t kMostShards = 10'000;
  const auto text = environment_variable("ASSAY_SHARD");
  if (!text) return std::nullopt;
  const auto parts = split(*text, '/');
  const auto index = parse_integer(trim(parts.front()));
  const auto count = parse_integer(trim(parts.back()));
  if (parts.size() != 2 || !index || !count || *index < 1 || *index > *count || *count > kMostShards) {
    throw Error("ASSAY_SHARD is '{}'. Write i/n, as in 2/4, with i from 1 to n, and n at most {}",
                abbreviate(printable(*text), 40), kMostShards);
  }
  return Shard{*index, *count};
}

Sharding begin_shard(Shard shard, const CaseRequest& any) {
  const Identity identity = identity_of(any, redaction_of(any));
  return {.count = shard.count,
          .shards = {{shard.index, identity.run_id, identity.started_at}},
          .source_commit = identity.source_commit,
          .diff_sha256 = identity.diff_sha256,
          .compares = any.baseline || any.workload.is_comparison(),
          .baseline_commit = any.baseline ? any.baseline->commit : std::nullopt};
}

void add_suite_cases(const std::vector<std::string>& record_names, Sharding& sharding) {
  sharding.cases.insert(sharding.cases.end(), record_names.begin(), record_names.end());
  std::sort(sharding.cases.begin(), sharding.cases.end());
}

std::string shard_note(const Suite& suite, const fs::path& out) {
  if (!suite.is_partial()) return "";
  const Sharding& sharding = *suite.sharding;
  const Shard shard{sharding.shards.at(0).index, sharding.count};
  const auto share = std::count_if(sharding.cases.begin(), sharding.cases.end(),
                                   [&](const std::string& name) { return shard.takes(name); });
  return fmt::format(
      "Shard {}/{} has {} of {}. For the suite's verdict, give `assay merge` the other shards and\n{}\n",
      shard.index, shard.count, share, counted(std::ssize(sharding.cases), "case"),
      printable((out / safe_folder_name(suite.run_id)).string()));
}

}  // namespace assay

#pragma once

// A pair never leaves its machine, so a suite splits into shards that need not know of each other.

#include "evidence/record/suite.hpp"
#include "harness/workflow/case.hpp"

namespace assay {

struct Shard {
  std::int64_t index = 1;  // from 1
  std::int64_t count = 1;

  // `record_name` is redacted, so that it is the same on every machine.
  bool takes(std::string_view record_name) const { return shard_of_case(record_name, count) == index; }
};

// What ASSAY_SHARD says; absent if it is unset or empty. Throws Error if it is malformed.
std::optional<Shard> shard_from_environment();

// What a merge must know of the shard that starts now, but for the suite's cases.
Sharding begin_shard(Shard shard, const CaseRequest& any);

void add_suite_cases(const std::vector<std::string>& record_names, Sharding& sharding);

// For the end of a run: says that this is only a shard, and what to do with it. Empty for a whole suite.
std::string shard_note(const Suite& suite, const fs::path& out);

}  // namespace assay

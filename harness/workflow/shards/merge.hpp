#pragma once

#include "evidence/archive/audit.hpp"
#include "harness/workflow/suite/suite_loop.hpp"

namespace assay {

// The shards that one PATH holds. Where it holds several runs of a shard, only the newest.
struct ShardSource {
  Collection collection;
  Audit audit;  // of those shards' suites and records, recomputed
  std::int64_t older_runs = 0;
};

// Throws Error if `path` holds no shard, or a run without its suite, or if a shard was run again until its
// regression went away. Faults in the evidence are in the audit's findings.
ShardSource open_shards(const fs::path& path);

// Copies the shards' records, byte for byte, into a new run folder under `out`, with one suite.json and
// reach.json. The folder appears whole or not at all, and merging again changes nothing. The sources must
// have verified. Throws Error if they do not make up one suite.
Suite merge_shards(const std::vector<ShardSource>& sources, const fs::path& out,
                   const RecordListener& on_record);

}  // namespace assay

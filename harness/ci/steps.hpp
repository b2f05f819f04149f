#pragma once

// The steps of `assay ci`, in the order in which they run. Only the second runs the project's code, and it
// needs no token. Each returns its exit code.

#include "harness/ci/job_log.hpp"
#include "harness/ci/work_folder.hpp"

namespace assay {

// Chooses the baseline of the job's change, fetches it and the commits between, and then takes the
// credentials out of the checkout around `source`.
int prepare_checkout(const fs::path& source, const WorkFolder& work, JobLog& log);

struct ShardRequest {
  fs::path source;
  std::optional<fs::path> build;
  std::optional<std::string> preset;
  std::string configuration;
  std::vector<std::string> cmake_options;
};

// Configures and builds the project, and has CTest gate the shard that ASSAY_SHARD names, or all cases.
int gate_shard(const ShardRequest& request, const WorkFolder& work);

// Merges the shards, and writes the bundle, the reports, the job's summary and the annotations. Returns 0
// only if every shard passed and their evidence agrees.
int give_verdict(const WorkFolder& work, JobLog& log);

// Makes or updates the one comment of the check with this name. Any trouble is a warning, and it returns 0.
int keep_comment(const std::string& check_name, const WorkFolder& work, JobLog& log);

}  // namespace assay

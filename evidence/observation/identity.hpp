#pragma once

#include <cstdint>

#include "evidence/base/json/fields.hpp"
#include "evidence/observation/case_command.hpp"
#include "evidence/observation/ranked_arms.hpp"
#include "evidence/observation/source.hpp"

namespace assay {

struct Identity : SourceFacts {
  std::optional<std::string> issue;
  std::string started_at;
  std::string run_id;
  std::string case_id;
  std::int64_t suite_size = 1;
  std::string assay_version;
  std::optional<RankedArms> ranking;
  std::optional<CaseCommand> case_command;

  void describe(auto& field) {
    field("issue", issue, "The issue that this evidence is for: a number or URL.");
    SourceFacts::describe(field);
    field("started_at", started_at,
          generated_text("When this case started: UTC, ISO 8601, in milliseconds."));
    field("run_id", run_id, generated_text("Shared by the records of one run of a suite."));
    field("case_id", case_id,
          generated_text("Identifies the case across runs and machines: a digest of its name."));
    field("suite_size", suite_size,
          "The number of records that share the suite's 1% chance of a false alarm.");
    field("assay_version", assay_version, generated_text("The version of Assay that measured."));
    field("ranking", ranking, "Present if the case is an experiment of a ranking.");
    field("case_command", case_command, "The command that measures this case alone.");
  }
};

}  // namespace assay

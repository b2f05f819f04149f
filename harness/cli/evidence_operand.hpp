#pragma once

// What the commands that take a PATH share.

#include "evidence/archive/summary.hpp"
#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "harness/cli/subcommand.hpp"

namespace assay {

inline Collection open_evidence_operand(const Arguments& arguments) {
  if (arguments.operands.size() != 1)
    throw Error("give one PATH: a record, a bundle, or a folder above records");
  return open_collection(arguments.operands[0]);
}

// For a command that found no record to work on, or none of that name: throws Error if the cause is
// --only-affected.
inline void refuse_unaffected(const Audit& audit, const std::optional<std::string>& only_case) {
  for (const SuiteAudit& each : audit.suites) {
    if (!each.suite) continue;
    for (const UnaffectedRow& row : each.suite->unaffected_rows()) {
      if (only_case && row.name != *only_case) continue;
      throw Error(
          "{} unaffected by the change, so there is no record. To measure, gate again without "
          "--only-affected",
          only_case ? "'" + printable(*only_case) + "' was" : "the cases were");
    }
  }
}

// For a command that must not build on faulty evidence: prints the faults and gives the exit code, if there
// are any.
inline std::optional<int> refuse_unverified(const Collection& collection, const Audit& audit,
                                            std::string_view refusal) {
  refuse_newer_evidence(collection, audit);
  if (audit.standing() < Standing::disagrees) return std::nullopt;
  fmt::print(stderr, "{}assay: {}, since the evidence does not verify\n",
             describe_findings(collection, audit), refusal);
  return exit_code_of(audit.standing());
}

}  // namespace assay

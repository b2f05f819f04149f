#pragma once

// What the commands that take a PATH share.

#include "evidence/archive/summary.hpp"
#include "evidence/base/error.hpp"
#include "harness/cli/subcommand.hpp"

namespace assay {

inline Collection open_evidence_operand(const Arguments& arguments) {
  if (arguments.operands.size() != 1)
    throw Error("give one PATH: a record, a bundle, or a folder above records");
  return open_collection(arguments.operands[0]);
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

#pragma once

#include "harness/cli/subcommand.hpp"
#include "harness/workflow/suite_run.hpp"

namespace assay {

inline constexpr const char* kPairingChoices = "auto, lockstep, duet, relay, alternate";

// The options that say what to measure and how, after `own`.
std::vector<Option> with_experiment_options(std::vector<Option> own);

// Those, and the options of gates, suites and profiles. Each CMake keyword becomes one of them.
std::vector<Option> with_measure_options(std::vector<Option> own);

// Everything but the workload's command and default name. Throws Error naming a malformed option.
SuiteRequest suite_request_of(const Arguments& arguments);

// By --only-affected, unless ASSAY_ONLY_AFFECTED is set. Throws Error if that is neither 0 nor 1.
bool wants_only_affected(const Arguments& arguments);

// Names the workload after the words `named` unless --name did, and recognises a program of callables. Needs
// the command.
void complete_workload(const Arguments& arguments, const Command& named, ProgramRequest& program);

// Throws Error if the line is empty, or needs a shell that the workload does not have.
Command command_of_line(const std::string& line, const WorkloadFacts& workload);

// For a workload with a shell: the command that has it read these words. A program that they start with by
// its path stays a word of its own, so that it is the one that is described, relinked and rebuilt.
Command shell_command_of(Command words, const WorkloadFacts& workload);

}  // namespace assay

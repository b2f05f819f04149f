#pragma once

#include "harness/cli/subcommand.hpp"
#include "harness/workflow/suite_run.hpp"

namespace assay {

// The options of every command that measures, after `own`. Each CMake keyword becomes one of them.
std::vector<Option> with_measure_options(std::vector<Option> own);

// Everything but the workload's command and default name. Throws Error naming a malformed option.
SuiteRequest suite_request_of(const Arguments& arguments);

// Names the workload after the words `named` unless --name did, and recognises a program of callables. Needs
// the command.
void complete_workload(const Arguments& arguments, const Command& named, ProgramRequest& program);

// Throws Error if the line is empty or needs a shell.
Command command_of_line(const std::string& line);

}  // namespace assay

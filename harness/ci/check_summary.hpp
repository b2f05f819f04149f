#pragma once

#include "harness/ci/work_folder.hpp"
#include "harness/os/tool.hpp"

namespace assay {

// Runs another command of this `assay`, with no access to the service.
ToolResult run_own_command(std::vector<std::string> words);

// Why a check ended so, in a sentence.
std::string_view ending_sentence(GateEnding ending);

// The Markdown of a job's summary and of a comment, within the size that either may have. It is made anew
// from the outcome and the bundle in `work`, so that nothing of a fork's becomes markup; a bundle that does
// not verify is left out. `footer` is Markdown.
std::string check_summary(const WorkFolder& work, const std::string& footer);

}  // namespace assay

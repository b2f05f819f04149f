#pragma once

#include "evidence/observation/workload.hpp"

namespace assay {

// The command with which sh reads `words` as one line. A word that is the absolute path of a file stays one
// word, since CMake or Assay may have put it there.
Command through_shell(Command words);

// Whether the command is `sh -c LINE`.
bool is_shell_call(const Command& command);

}  // namespace assay

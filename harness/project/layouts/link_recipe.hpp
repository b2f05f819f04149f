#pragma once

#include "evidence/base/files.hpp"
#include "evidence/observation/workload.hpp"

namespace assay {

// How a build linked one program or shared library.
struct LinkRecipe {
  std::string directory;
  Command command;  // with its response files read in
  std::string output;

  void describe(auto& field) {
    field("directory", directory, "Where the command ran.");
    field("command", command, "The compiler driver and its arguments.");
    field("output", output, "The file that it made, as an absolute path.");
  }
};

// Notes a command that is about to run in the current directory. One that names no output is left out.
void note_link(const fs::path& build_folder, const Command& command);

// Those whose outputs exist.
std::vector<LinkRecipe> link_recipes(const fs::path& build_folder);

}  // namespace assay

#pragma once

#include "evidence/base/files.hpp"
#include "evidence/observation/workload.hpp"

namespace assay {

// How a build linked one program or shared library.
struct LinkRecipe {
  std::string directory;
  Command command;  // with its response files read in
  std::string output;
  std::string image_sha256;

  // Whether a later step has changed what is loaded of the output. Stripping does not.
  bool is_output_rewritten() const;

  void describe(auto& field) {
    field("directory", directory, "Where the command ran.");
    field("command", command, "The compiler driver and its arguments.");
    field("output", output, "The file that it made, as an absolute path.");
    field("image_sha256", image_sha256, "SHA-256 of the code and data that the link gave it.");
  }
};

// Notes a command that has just run in the current directory. One that names no output is left out.
void note_link(const fs::path& build_folder, const Command& command);

// Those whose outputs exist.
std::vector<LinkRecipe> link_recipes(const fs::path& build_folder);

}  // namespace assay

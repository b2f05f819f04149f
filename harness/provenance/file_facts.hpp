#pragma once

#include "evidence/base/files.hpp"
#include "evidence/observation/build.hpp"

namespace assay {

// What a program or library says about itself.
struct ProgramFacts {
  ProgramFormat format = ProgramFormat::other;
  std::optional<std::string> interpreter;
  std::optional<std::string> build_id;
  std::optional<std::string> code_sha256;
  SymbolSource symbols = SymbolSource::none;
  std::vector<std::string> instrumentation;
  std::vector<std::string> comments;
  std::vector<std::string> producers;

  void describe(auto& field) {
    field("format", format, "What kind of file it is.");
    field("interpreter", interpreter, "The dynamic loader, or a script's first line after #!.");
    field("build_id", build_id, "The linker's build id.");
    field("code_sha256", code_sha256, "SHA-256 of its code, data and imports.");
    field("symbols", symbols, "The names that the file itself holds.");
    field("instrumentation", instrumentation, "Sanitisers and coverage counters.");
    field("comments", comments, "The tools that signed its .comment section.");
    field("producers", producers, "The compilers and flags in its debug information, commonest first.");
  }
};

// Each throws Error if the file is unreadable. Results are kept in the user's cache folder for as long as the
// file's inode, size and times stay the same, since every case of a suite asks about the same large files.
HashedFile hash_file_cached(const fs::path& path);
ProgramFacts inspect_program(const fs::path& path);

}  // namespace assay

#pragma once

#include "evidence/json/fields.hpp"
#include "evidence/observation/hashed_file.hpp"

namespace assay {

// The program that one arm ran.
struct BuildFacts {
  std::string executable;
  std::string executable_sha256;
  std::int64_t executable_bytes = 0;
  std::vector<HashedFile> libraries;

  void describe(auto& field) {
    field("executable", executable, "The program's path.");
    field("executable_sha256", executable_sha256, "SHA-256 of the program.");
    field("executable_bytes", executable_bytes, "Its size in bytes.");
    field("libraries", libraries, "The shared libraries that it loads.");
  }
};

}  // namespace assay

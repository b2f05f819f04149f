#pragma once

// What a project's file is for, going by its name.

#include "evidence/base/files.hpp"
#include "evidence/base/text.hpp"

namespace assay {

inline bool has_extension_among(const fs::path& file, std::string_view extensions) {
  return file.has_extension() && contains(extensions, file.extension().string() + " ");
}

inline bool is_prose(const fs::path& file) {
  return has_extension_among(file, ".adoc .md .rst ") || file.stem() == "README" || file.stem() == "LICENSE";
}

inline bool is_code(const fs::path& file) {
  return has_extension_among(file, ".c .cc .cpp .cppm .cu .cuh .cxx .h .hh .hpp .hxx .inl .ipp ");
}

}  // namespace assay

#pragma once

#include <cstdint>

#include "evidence/base/json/fields.hpp"

namespace assay {

struct HashedFile {
  std::string path;
  std::string sha256;
  std::int64_t bytes = 0;

  bool operator==(const HashedFile&) const = default;

  void describe(auto& field) {
    field("path", path, "Where the file is. An artifact's path is relative to the record's folder.");
    field("sha256", sha256, generated_text("SHA-256 of its content, in lower-case hexadecimal."));
    field("bytes", bytes, "Its size in bytes.");
  }
};

}  // namespace assay

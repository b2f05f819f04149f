#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace assay {

// From best to worst, so that the standing of several is their maximum.
enum class Standing { verified, partly_verified, disagrees, unreadable };

constexpr int exit_code_of(Standing standing) {
  constexpr std::array kCodes{0, 4, 1, 2};
  return kCodes[static_cast<std::size_t>(standing)];
}

// What checking one document found. Each line names a field or a file, and is safe for a terminal.
struct Findings {
  std::optional<std::string> unreadable;
  bool is_newer = false;  // it is unreadable because a later Assay wrote it
  std::vector<std::string> disagreements;
  std::vector<std::string> unchecked;  // for want of a withheld trace

  Standing standing() const {
    if (unreadable) return Standing::unreadable;
    if (!disagreements.empty()) return Standing::disagrees;
    return unchecked.empty() ? Standing::verified : Standing::partly_verified;
  }
};

// A record or a suite, as far as it could be read.
struct DocumentAudit {
  std::string path;    // in its collection
  std::string digest;  // empty if it is not JSON
  std::string file_sha256;
  Findings findings;
};

}  // namespace assay

#pragma once

#include "evidence/base/json/value.hpp"

namespace assay {

// SHA-256 of a record's or a suite's canonical form, so reformatting leaves it alone. A record names its raw
// files by hash, so its digest covers them too.
std::string document_digest(const json::Value& document);

// One digest for several documents: SHA-256 of their digests, sorted, each followed by a line feed. That of a
// single document is its own.
std::string combined_digest(std::vector<std::string> digests);

// What `assay pack` calls a bundle, and so what a report tells its reader to check.
inline std::string default_bundle_name(const std::string& digest) {
  return "evidence-" + digest.substr(0, 12) + ".zip";
}

}  // namespace assay

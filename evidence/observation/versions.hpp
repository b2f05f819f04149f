// Formats and rules are named as in "assay.evidence/1": a family, and its version.
#pragma once

#include "evidence/base/error.hpp"

namespace assay {

// Evidence that a later Assay wrote. It may well be sound, so it must never be taken for tampering.
class NewerEvidence : public Error {
 public:
  NewerEvidence(std::string_view found, std::string_view known)
      : Error("it uses {}, and this Assay knows up to {}: upgrade Assay", found, known) {}
};

// Throws NewerEvidence if `found` is a later version of `known`.
void refuse_later_version(std::string_view found, std::string_view known);

// The same, and throws Error if it is anything else but `expected`.
void require_schema(std::string_view found, std::string_view expected);

}  // namespace assay

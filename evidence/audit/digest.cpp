#include "evidence/audit/digest.hpp"

#include <algorithm>

#include "evidence/json/canonical.hpp"
#include "evidence/support/sha256.hpp"
#include "evidence/support/text.hpp"

namespace assay {

std::string document_digest(const json::Value& document) { return sha256(json::canonical(document)); }

std::string combined_digest(std::vector<std::string> digests) {
  if (digests.size() == 1) return digests.front();
  std::sort(digests.begin(), digests.end());
  return sha256(join(digests, "\n") + "\n");
}

}  // namespace assay

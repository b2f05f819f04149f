#include "evidence/archive/digest.hpp"

#include <algorithm>

#include "evidence/base/json/canonical.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"

namespace assay {

std::string document_digest(const json::Value& document) { return sha256(json::canonical(document)); }

std::string combined_digest(std::vector<std::string> digests) {
  if (digests.size() == 1) return digests.front();
  std::sort(digests.begin(), digests.end());
  return sha256(join(digests, "\n") + "\n");
}

}  // namespace assay

#include "evidence/archive/signature.hpp"

#include <set>

#include "evidence/archive/envelope.hpp"
#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

using SignedNames = std::map<std::string, std::string>;  // by digest

// Subjects are matched by digest alone, since packing may move them.
std::vector<std::string> coverage_problems(const Audit& audit, const SignedNames& signed_names) {
  std::vector<std::string> problems;
  std::set<std::string> present;
  for (const auto* document : audit.identifying_documents()) {
    if (!present.insert(document->digest).second) {
      problems.push_back(printable(document->path) + " repeats another record");
    } else if (!signed_names.contains(document->digest)) {
      problems.push_back(printable(document->path) + " is not signed: it was changed or added afterwards");
    }
  }
  for (const auto& [digest, name] : signed_names) {
    if (!present.contains(digest)) problems.push_back(printable(name) + ", as it was signed, is not here");
  }
  return problems;
}

}  // namespace

std::string signature_file_name(const Ed25519Key& key) {
  return fmt::format("signature-{}.dsse.json", key.id().substr(0, 16));
}

std::string sign_audit(const Audit& audit, const Ed25519Key& key) {
  Statement statement;
  for (const auto* document : audit.identifying_documents()) {
    statement.subjects.push_back({document->path, {document->file_sha256, document->digest}});
  }
  statement.predicate = {audit.digest(), std::string(name_of(audit.verdict()))};
  return seal(statement, key);
}

Envelopes envelopes_of(const Collection& collection) {
  Envelopes envelopes;
  for (const auto& path : collection.signatures)
    envelopes[path] = collection.files->read(path, kMaxDocumentBytes);
  return envelopes;
}

std::vector<std::string> signature_problems(const Audit& audit, const Envelopes& envelopes,
                                            const Ed25519Key& key) {
  if (envelopes.empty()) return {"there is no signature; a detached one is given with --signature"};
  SignedNames signed_names;
  std::vector<std::string> refusals;
  for (const auto& [name, envelope] : envelopes) {
    try {
      const auto statement = unseal(envelope, key);
      if (!statement) throw Error("it was not made with this key, or was changed afterwards");
      for (const auto& subject : statement->subjects)
        signed_names[subject.digest.canonical_sha256] = subject.name;
    } catch (const Error& error) {
      refusals.push_back(fmt::format("{}: {}", printable(name), error.what()));
    }
  }
  // Other people's signatures may lie beside the one that is asked about.
  return refusals.size() == envelopes.size() ? refusals : coverage_problems(audit, signed_names);
}

}  // namespace assay

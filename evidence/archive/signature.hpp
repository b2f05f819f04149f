#pragma once

#include "evidence/archive/audit.hpp"
#include "evidence/archive/ed25519.hpp"

namespace assay {

// "signature-<start of the key's id>.dsse.json", so that several people can sign the same evidence.
std::string signature_file_name(const Ed25519Key& key);

// An envelope whose subjects are the audit's identifying documents.
std::string sign_audit(const Audit& audit, const Ed25519Key& key);

using Envelopes = std::map<std::string, std::string>;  // by a name for messages

// The signatures that are stored with the evidence.
Envelopes envelopes_of(const Collection& collection);

// Why the envelopes do not show that `key` signed exactly these documents, no more and no fewer; empty if
// they do.
std::vector<std::string> signature_problems(const Audit& audit, const Envelopes& envelopes,
                                            const Ed25519Key& key);

}  // namespace assay

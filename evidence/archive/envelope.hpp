#pragma once

// A DSSE envelope (version 1) around an in-toto statement (version 1).

#include "evidence/archive/ed25519.hpp"
#include "evidence/base/json/fields.hpp"

namespace assay {

struct SubjectDigests {
  std::string sha256;
  std::string canonical_sha256;

  void describe(auto& field) {
    field("sha256", sha256, "SHA-256 of the file as it was signed.");
    field("jcsSha256", canonical_sha256, "SHA-256 of its RFC 8785 form, which is what Assay checks.");
  }
};

struct Subject {
  std::string name;
  SubjectDigests digest;

  void describe(auto& field) {
    field("name", name, "The record's or suite's path when it was signed.");
    field("digest", digest, "Its digests.");
  }
};

struct EvidencePredicate {
  std::string digest;
  std::string verdict;

  void describe(auto& field) {
    field("digest", digest, "The digest that `assay verify` prints for the subjects together.");
    field("verdict", verdict, "The worst of their verdicts.");
  }
};

struct Statement {
  std::string type = "https://in-toto.io/Statement/v1";
  std::vector<Subject> subjects;
  std::string predicate_type = "urn:assay:evidence:1";
  EvidencePredicate predicate;

  void describe(auto& field) {
    field("_type", type, "The version of in-toto's statement format.");
    field("subject", subjects, "What is signed. A record names its raw files by hash.");
    field("predicateType", predicate_type, "The kind of claim: that the signer vouches for this evidence.");
    field("predicate", predicate, "A summary for policy engines.");
  }
};

struct EnvelopeSignature {
  std::string key_id;
  std::string signature;

  void describe(auto& field) {
    field("keyid", key_id, "SHA-256 of the public key's DER form; a hint that is not itself signed.");
    field("sig", signature, "The Ed25519 signature of the pre-authentication encoding, in base64.");
  }
};

struct Envelope {
  std::string payload_type = "application/vnd.in-toto+json";
  std::string payload;
  std::vector<EnvelopeSignature> signatures;

  void describe(auto& field) {
    field("payloadType", payload_type, "The media type of the payload.");
    field("payload", payload, "The statement, in base64.");
    field("signatures", signatures, "One for each key.");
  }
};

// The envelope, as JSON.
std::string seal(const Statement& statement, const Ed25519Key& key);

// The statement, if `key` signed it; the payload is not parsed before that is known. Throws Error if the text
// is no envelope, or if what the key signed is not a statement about Assay's evidence.
std::optional<Statement> unseal(std::string_view envelope, const Ed25519Key& key);

// The digest of the evidence that an envelope says it signs, unchecked; absent if it is malformed.
std::optional<std::string> claimed_digest(std::string_view envelope);

}  // namespace assay

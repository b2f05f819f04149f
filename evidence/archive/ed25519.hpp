#pragma once

#include <memory>

#include "evidence/base/files.hpp"

struct evp_pkey_st;

namespace assay {

class Ed25519Key {
 public:
  // Reads a private key as `openssl genpkey -algorithm ed25519` writes it, or a public one as `openssl pkey
  // -pubout` does, in PEM or DER. Throws Error, saying how to make one, if the file holds anything else.
  explicit Ed25519Key(const fs::path& path);

  // SHA-256 of the public key's DER form.
  std::string id() const;

  // The 64 bytes of the signature. Throws Error if the key is a public one.
  std::string sign(std::string_view message) const;
  bool verifies(std::string_view message, std::string_view signature) const;

 private:
  std::shared_ptr<evp_pkey_st> key_;
  fs::path path_;
};

}  // namespace assay

#include "evidence/archive/ed25519.hpp"

#include <openssl/decoder.h>
#include <openssl/evp.h>
#include <openssl/x509.h>

#include "evidence/base/error.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

constexpr std::int64_t kMaxKeyFileBytes = 1 << 16;
constexpr std::size_t kSignatureBytes = 64;

using SigningContext = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;

const unsigned char* unsigned_bytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

// Null if the bytes are no key. It never asks for a passphrase.
EVP_PKEY* decode_key(std::string_view bytes) {
  EVP_PKEY* key = nullptr;
  const std::unique_ptr<OSSL_DECODER_CTX, decltype(&OSSL_DECODER_CTX_free)> decoder(
      OSSL_DECODER_CTX_new_for_pkey(&key, nullptr, nullptr, nullptr, 0, nullptr, nullptr),
      OSSL_DECODER_CTX_free);
  const unsigned char* data = unsigned_bytes(bytes);
  std::size_t size = bytes.size();
  if (decoder) OSSL_DECODER_from_data(decoder.get(), &data, &size);
  return key;
}

}  // namespace

Ed25519Key::Ed25519Key(const fs::path& path) : path_(path) {
  const std::string bytes = read_file(path, kMaxKeyFileBytes);
  const std::string name = printable(path.string());
  if (contains(bytes, "BEGIN ENCRYPTED")) {
    throw Error("the key {0} needs a passphrase; pass it decrypted, as in --key <(openssl pkey -in {0})",
                name);
  }
  key_.reset(decode_key(bytes), EVP_PKEY_free);
  if (!key_ || EVP_PKEY_is_a(key_.get(), "ED25519") != 1) {
    throw Error(
        "{} is not an Ed25519 key in OpenSSL's format; `openssl genpkey -algorithm ed25519` makes one", name);
  }
}

std::string Ed25519Key::id() const {
  unsigned char* der = nullptr;
  const int size = i2d_PUBKEY(key_.get(), &der);
  if (size <= 0) throw Error("cannot encode the public half of {}", printable(path_.string()));
  std::string digest = sha256({reinterpret_cast<const char*>(der), static_cast<std::size_t>(size)});
  OPENSSL_free(der);
  return digest;
}

std::string Ed25519Key::sign(std::string_view message) const {
  std::size_t size = kSignatureBytes;
  std::string signature(size, '\0');
  auto* buffer = reinterpret_cast<unsigned char*>(signature.data());
  if (i2d_PrivateKey(key_.get(), nullptr) <= 0) {
    throw Error("{} is a public key, and signing needs the private one", printable(path_.string()));
  }
  const SigningContext context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (!context || EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, key_.get()) != 1 ||
      EVP_DigestSign(context.get(), buffer, &size, unsigned_bytes(message), message.size()) != 1) {
    throw Error("OpenSSL could not sign with {}", printable(path_.string()));
  }
  return signature;
}

bool Ed25519Key::verifies(std::string_view message, std::string_view signature) const {
  const SigningContext context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  return context && EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, key_.get()) == 1 &&
         EVP_DigestVerify(context.get(), unsigned_bytes(signature), signature.size(), unsigned_bytes(message),
                          message.size()) == 1;
}

}  // namespace assay

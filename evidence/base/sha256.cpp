#include "evidence/base/sha256.hpp"

#include <fcntl.h>
#include <openssl/evp.h>

#include <array>

#include "evidence/base/descriptor.hpp"
#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

void require_openssl(bool succeeded) {
  if (!succeeded) throw Error("OpenSSL cannot compute SHA-256");
}

}  // namespace

Sha256::Sha256() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  require_openssl(context_ && EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) == 1);
}

void Sha256::add(std::string_view bytes) {
  require_openssl(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1);
}

std::string Sha256::finish() {
  std::array<unsigned char, 32> digest{};
  require_openssl(EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr) == 1);
  require_openssl(EVP_DigestInit_ex(context_.get(), nullptr, nullptr) == 1);
  return to_hex({reinterpret_cast<const char*>(digest.data()), digest.size()});
}

std::string sha256(std::string_view bytes) {
  Sha256 hash;
  hash.add(bytes);
  return hash.finish();
}

std::string sha256_of_file(const std::filesystem::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw os_error("read " + path.string());
  Sha256 hash;
  std::array<char, 1 << 16> buffer;
  while (const ssize_t count = ::read(file.get(), buffer.data(), buffer.size())) {
    if (count < 0 && errno != EINTR) throw os_error("read " + path.string());
    if (count > 0) hash.add({buffer.data(), static_cast<std::size_t>(count)});
  }
  return hash.finish();
}

}  // namespace assay

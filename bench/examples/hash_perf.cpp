// Callables: Assay times each call, and checks each result outside the timed part.

#include <openssl/evp.h>

#include <array>
#include <assay/workload.hpp>
#include <stdexcept>
#include <string>

namespace {

using Digest = std::array<unsigned char, 32>;

// From: head -c 1024 /dev/zero | tr '\0' a | sha256sum
constexpr Digest kExpected = {0x2e, 0xdc, 0x98, 0x68, 0x47, 0xe2, 0x09, 0xb4, 0x01, 0x6e, 0x14,
                              0x1a, 0x6d, 0xc8, 0x71, 0x6d, 0x32, 0x07, 0x35, 0x0f, 0x41, 0x69,
                              0x69, 0x38, 0x2d, 0x43, 0x15, 0x39, 0xbf, 0x29, 0x2e, 0x4a};

Digest sha256(const std::string& message) {
  Digest digest{};
  if (EVP_Digest(message.data(), message.size(), digest.data(), nullptr, EVP_sha256(), nullptr) != 1) {
    throw std::runtime_error("OpenSSL could not hash the message");
  }
  return digest;
}

}  // namespace

ASSAY_WORKLOAD("sha256/1KiB", workload) {
  const std::string message(1024, 'a');
  workload.calls(30'000).measure([&] { return sha256(message); },
                                 [](const Digest& digest) { return digest == kExpected; });
}

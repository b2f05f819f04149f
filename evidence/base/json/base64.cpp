#include "evidence/base/json/base64.hpp"

#include <openssl/evp.h>

#include <algorithm>

#include "evidence/base/error.hpp"

namespace assay {
namespace {

// `convert` is EVP_EncodeBlock or EVP_DecodeBlock. The result is empty if it fails.
std::string through_evp(decltype(EVP_EncodeBlock) convert, std::string_view input) {
  constexpr std::size_t kMaxInputBytes = std::size_t{1} << 30;  // OpenSSL counts in an int
  if (input.size() > kMaxInputBytes) throw Error("a field is too long for base64");
  std::string output((input.size() + 2) / 3 * 4 + 1, '\0');
  const int length =
      convert(reinterpret_cast<unsigned char*>(output.data()),
              reinterpret_cast<const unsigned char*>(input.data()), static_cast<int>(input.size()));
  output.resize(std::max(length, 0));
  return output;
}

}  // namespace

std::string to_base64(std::string_view bytes) { return through_evp(EVP_EncodeBlock, bytes); }

std::string from_base64(std::string_view text) {
  for (int padding = 0; padding < 2 && text.ends_with('='); ++padding) text.remove_suffix(1);
  std::string standard(text);
  std::replace(standard.begin(), standard.end(), '-', '+');
  std::replace(standard.begin(), standard.end(), '_', '/');
  standard.append((4 - text.size() % 4) % 4, '=');

  // OpenSSL decodes padding as zeros, and overlooks white space, stray padding and spare bits.
  std::string bytes = through_evp(EVP_DecodeBlock, standard).substr(0, text.size() * 3 / 4);
  if (text.ends_with('=') || to_base64(bytes) != standard) throw Error("a field is not base64");
  return bytes;
}

}  // namespace assay

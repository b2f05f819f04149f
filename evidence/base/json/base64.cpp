#include "evidence/base/json/base64.hpp"

#include <cstdint>

#include "evidence/base/error.hpp"

namespace assay {
namespace {

constexpr std::string_view kBase64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

std::uint32_t base64_value(char digit) {
  const auto value = kBase64Digits.find(digit == '-' ? '+' : digit == '_' ? '/' : digit);
  if (value == std::string_view::npos) throw Error("a field is not base64");
  return value;
}

}  // namespace

std::string to_base64(std::string_view bytes) {
  std::string text;
  std::uint32_t pending = 0;
  int bits = 0;
  for (const unsigned char byte : bytes) {
    pending = pending << 8 | byte;
    for (bits += 8; bits >= 6; bits -= 6) text += kBase64Digits[pending >> (bits - 6) & 63];
  }
  if (bits > 0) text += kBase64Digits[pending << (6 - bits) & 63];
  return text.append((4 - text.size() % 4) % 4, '=');
}

std::string from_base64(std::string_view text) {
  for (int padding = 0; padding < 2 && text.ends_with('='); ++padding) text.remove_suffix(1);
  std::string bytes;
  std::uint32_t pending = 0;
  int bits = 0;
  for (const char digit : text) {
    pending = pending << 6 | base64_value(digit);
    bits += 6;
    if (bits >= 8) bytes += static_cast<char>(pending >> (bits -= 8));
  }
  if (bits == 6 || (pending & ((1U << bits) - 1)) != 0) throw Error("a field is not base64");
  return bytes;
}

}  // namespace assay

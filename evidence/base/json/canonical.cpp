#include "evidence/base/json/canonical.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace assay::json {
namespace {

// As ECMAScript prints a number: the shortest digits that read back, with an exponent only at the extremes.
std::string canonical_number(double number) {
  if (number == 0) return "0";
  if (number < 0) return "-" + canonical_number(-number);
  std::array<char, 32> buffer{};
  std::to_chars(buffer.data(), buffer.data() + buffer.size() - 1, number, std::chars_format::scientific);
  const std::string scientific = buffer.data();
  const auto mark = scientific.find('e');
  const int exponent = std::stoi(scientific.substr(mark + 1));
  std::string digits = scientific.substr(0, mark);
  if (exponent < -6 || exponent > 20) return fmt::format("{}e{:+}", digits, exponent);

  std::erase(digits, '.');
  if (exponent < 0) return "0." + std::string(-exponent - 1, '0') + digits;
  const std::size_t whole_digits = exponent + 1;
  if (digits.size() > whole_digits) return digits.insert(whole_digits, ".");
  return digits.append(whole_digits - digits.size(), '0');
}

void append_canonical_string(std::string_view value, std::string& text) {
  constexpr std::string_view kSpecial = "\"\\\b\f\n\r\t";
  constexpr std::string_view kEscapes = "\"\\bfnrt";
  text += '"';
  for (const char c : value) {
    if (c != '"' && c != '\\' && static_cast<unsigned char>(c) >= 0x20) {
      text += c;
    } else if (const auto index = kSpecial.find(c); index != std::string_view::npos) {
      text.append(1, '\\').append(1, kEscapes[index]);
    } else {
      text += fmt::format("\\u{:04x}", static_cast<int>(c));
    }
  }
  text += '"';
}

// Keys sort as UTF-16 does: U+E000 to U+FFFF, which start with these two bytes, come after the higher planes.
bool precedes_in_utf16(const Object::value_type* left, const Object::value_type* right) {
  const auto rank = [](unsigned char byte) { return byte == 0xEE || byte == 0xEF ? byte + 0x100 : byte; };
  return std::lexicographical_compare(left->first.begin(), left->first.end(), right->first.begin(),
                                      right->first.end(), [&](char a, char b) { return rank(a) < rank(b); });
}

void append_canonical(const Value& value, std::string& text);

void append_canonical_object(const Object& object, std::string& text) {
  std::vector<const Object::value_type*> members;
  members.reserve(object.size());
  for (const auto& member : object) members.push_back(&member);
  std::sort(members.begin(), members.end(), precedes_in_utf16);
  text += '{';
  for (const auto* member : members) {
    if (member != members.front()) text += ',';
    append_canonical_string(member->first, text);
    append_canonical(member->second, text += ':');
  }
  text += '}';
}

void append_canonical(const Value& value, std::string& text) {
  if (value.is_object()) {
    append_canonical_object(value.as_object(), text);
  } else if (value.is_array()) {
    text += '[';
    for (const auto& item : value.as_array()) {
      if (&item != value.as_array().data()) text += ',';
      append_canonical(item, text);
    }
    text += ']';
  } else if (value.is_string()) {
    append_canonical_string(value.as_string(), text);
  } else if (value.is_number()) {
    text += canonical_number(value.as_number());
  } else {
    text += value.is_null() ? "null" : value.as_bool() ? "true" : "false";
  }
}

}  // namespace

std::string canonical(const Value& value) {
  std::string text;
  append_canonical(value, text);
  return text;
}

}  // namespace assay::json

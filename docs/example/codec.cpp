// Packed text is a series of blocks. A first byte below 128 counts the literal bytes that follow it.
// Any other is 128 plus the length of a match, and two bytes of distance follow it.
#include "codec.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

namespace {

constexpr size_t kMatchFlag = 128;
constexpr size_t kMinMatch = 4;
constexpr size_t kMaxLength = 127;
constexpr size_t kMaxDistance = 65535;
constexpr int kHashBits = 14;

size_t hash_at(std::string_view text, size_t position) {
  std::uint32_t word = 0;
  std::memcpy(&word, &text[position], sizeof word);
  return (word * 2654435761U) >> (32 - kHashBits);
}

size_t match_length(std::string_view text, size_t earlier, size_t position) {
  const size_t limit = std::min(kMaxLength, text.size() - position);
  size_t length = 0;
  while (length < limit && text[earlier + length] == text[position + length]) ++length;
  return length;
}

void write_literals(std::string& packed, std::string_view literals) {
  for (size_t start = 0; start < literals.size(); start += kMaxLength) {
    const std::string_view block = literals.substr(start, kMaxLength);
    packed += static_cast<char>(block.size());
    packed += block;
  }
}

void write_match(std::string& packed, size_t distance, size_t length) {
  packed += static_cast<char>(kMatchFlag + length);
  packed += static_cast<char>(distance % 256);
  packed += static_cast<char>(distance / 256);
}

size_t read_byte(std::string_view& packed) {
  const auto byte = static_cast<unsigned char>(packed.front());
  packed.remove_prefix(1);
  return byte;
}

void copy_match(std::string& text, size_t distance, size_t length) {
  text.resize(text.size() + length);
  char* const end = text.data() + text.size();
  for (char* next = end - length; next != end; ++next) *next = *(next - distance);
}

}  // namespace

std::string encode(std::string_view text) {
  std::string packed;
  std::vector<std::uint32_t> last_seen(size_t{1} << kHashBits);
  size_t written = 0;
  for (size_t position = 1; position + kMinMatch <= text.size();) {
    const size_t earlier = std::exchange(last_seen[hash_at(text, position)], position);
    const size_t length = match_length(text, earlier, position);
    if (length < kMinMatch || position - earlier > kMaxDistance) {
      ++position;
      continue;
    }
    write_literals(packed, text.substr(written, position - written));
    write_match(packed, position - earlier, length);
    written = position += length;
  }
  write_literals(packed, text.substr(written));
  return packed;
}

std::string decode(std::string_view packed) {
  std::string text;
  while (!packed.empty()) {
    const size_t head = read_byte(packed);
    if (head < kMatchFlag) {
      text += packed.substr(0, head);
      packed.remove_prefix(head);
    } else {
      const size_t low = read_byte(packed);
      copy_match(text, low + 256 * read_byte(packed), head - kMatchFlag);
    }
  }
  return text;
}

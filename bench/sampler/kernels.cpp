#include "bench/sampler/kernels.hpp"

#include <openssl/sha.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <random>
#include <regex>
#include <sstream>
#include <string>
#include <vector>

namespace {

const std::string& sample_text() {
  static const std::string text = [] {
    std::mt19937_64 random(1);
    std::string words;
    while (words.size() < 16'000) words += "item " + std::to_string(random() % 5000) + " costs 1.5, ";
    return words;
  }();
  return text;
}

const unsigned char* sample_bytes() { return reinterpret_cast<const unsigned char*>(sample_text().data()); }

}  // namespace

void hash_text() {
  std::array<unsigned char, SHA512_DIGEST_LENGTH> digest{};
  for (int time = 0; time < 20; ++time) keep(SHA512(sample_bytes(), sample_text().size(), digest.data()));
}

void compress_text() {
  static std::vector<unsigned char> packed(compressBound(sample_text().size()));
  for (int time = 0; time < 2; ++time) {
    uLongf size = packed.size();
    keep(compress(packed.data(), &size, sample_bytes(), sample_text().size()));
  }
}

void format_and_parse() {
  std::map<std::string, double> values;
  for (int i = 0; i < 500; ++i) {
    std::stringstream stream;
    stream << "key" << i % 97 << ' ' << i / 7.0;
    std::string key;
    stream >> key;
    stream >> values[key];
  }
  keep(values.size());
}

void match_pattern() {
  static const std::regex pattern("([a-z]+) ([0-9]+) [a-z]+ ([0-9.]+),");
  const auto start = sample_text().begin();
  keep(std::distance(std::sregex_iterator(start, start + 12'000, pattern), std::sregex_iterator()));
}

void chase_pointers() {
  static const std::vector<std::uint32_t> next = [] {
    std::vector<std::uint32_t> cycle(1 << 17);
    std::iota(cycle.begin(), cycle.end(), 0);
    std::mt19937_64 random(1);
    for (std::size_t i = cycle.size() - 1; i > 0; --i) std::swap(cycle[i], cycle[random() % i]);
    return cycle;
  }();
  std::uint32_t at = 0;
  for (std::size_t step = 0; step < next.size(); ++step) at = next[at];
  keep(at);
}

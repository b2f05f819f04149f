#include "bench/gate/kernels.hpp"

#include <openssl/evp.h>
#include <zlib.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <random>
#include <stdexcept>

namespace gate {
namespace {

void keep(const void* data) { asm volatile("" : : "r"(data) : "memory"); }

std::string words(std::size_t bytes) {
  constexpr std::array kWords{"pair ", "arm ",  "record ", "verdict ", "probe ",
                              "turn ", "case ", "the ",    "of "};
  std::mt19937 random(1);
  std::string text;
  while (text.size() < bytes) text += kWords[random() % kWords.size()];
  return text;
}

// Branchy: the pool is too large for the branch predictor to learn.
std::function<void()> sort_unit() {
  constexpr std::size_t kLength = 64;
  std::vector<std::uint32_t> pool(256 * kLength);
  std::generate(pool.begin(), pool.end(), std::mt19937(1));
  return [pool, next = std::size_t{0}]() mutable {
    std::array<std::uint32_t, kLength> numbers{};
    std::copy_n(&pool[next], kLength, numbers.begin());
    next = (next + kLength) % pool.size();
    std::sort(numbers.begin(), numbers.end());
    keep(numbers.data());
  };
}

// Straight-line arithmetic.
std::function<void()> sha256_unit() {
  const std::shared_ptr<EVP_MD_CTX> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  EVP_DigestInit_ex(context.get(), EVP_sha256(), nullptr);
  return [context, text = words(1024)] { EVP_DigestUpdate(context.get(), text.data(), 1024); };
}

// Many small allocations.
std::function<void()> json_unit() {
  return [] {
    const auto value =
        nlohmann::json::parse(R"({"name": "a rather long case name", "pairs": [12, 7.5, -3], "ok": true})");
    keep(&value);
  };
}

// Table look-ups and short copies.
std::function<void()> inflate_unit() {
  const std::string text = words(1024);
  std::vector<Bytef> packed(compressBound(text.size()));
  uLongf packed_bytes = packed.size();
  compress(packed.data(), &packed_bytes, reinterpret_cast<const Bytef*>(text.data()), text.size());
  return [packed, packed_bytes] {
    std::array<Bytef, 2048> plain;
    uLongf plain_bytes = plain.size();
    uncompress(plain.data(), &plain_bytes, packed.data(), packed_bytes);
    keep(plain.data());
  };
}

}  // namespace

std::function<void()> make_unit(std::string_view kernel) {
  if (kernel == "sort") return sort_unit();
  if (kernel == "sha256") return sha256_unit();
  if (kernel == "json") return json_unit();
  if (kernel == "inflate") return inflate_unit();
  throw std::invalid_argument("no such kernel");
}

}  // namespace gate

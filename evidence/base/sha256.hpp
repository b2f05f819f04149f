#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace assay {

// SHA-256 of a stream. Digests are lower-case hexadecimal.
class Sha256 {
 public:
  Sha256();
  void add(std::string_view bytes);
  // The digest of what was added; the next `add` starts a new stream.
  std::string finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string sha256(std::string_view bytes);

// Streams the file. Throws Error if it is unreadable.
std::string sha256_of_file(const std::filesystem::path& path);

}  // namespace assay

#include "harness/os/launch.hpp"

#include "evidence/base/text.hpp"

namespace assay {
namespace {

// More slashes name the same file.
void equalise_paths(std::string& one, std::string& other) {
  const std::size_t length = std::max(one.size(), other.size());
  for (std::string* path : {&one, &other}) path->insert(path->find('/'), length - path->size(), '/');
}

std::size_t bytes_of(const Environment& environment) {
  std::size_t bytes = 0;
  for (const auto& [name, value] : environment) bytes += name.size() + value.size() + 2;
  return bytes;
}

}  // namespace

void equalise(Launch& one, Launch& other) {
  equalise_paths(one.program, other.program);
  std::string& one_name = one.arguments[0];
  std::string& other_name = other.arguments[0];
  if (contains(one_name, "/") && contains(other_name, "/")) equalise_paths(one_name, other_name);

  const std::size_t one_bytes = bytes_of(one.environment) + one_name.size();
  const std::size_t other_bytes = bytes_of(other.environment) + other_name.size();
  if (one_bytes == other_bytes) return;
  const std::size_t bytes = std::max(one_bytes, other_bytes);
  one.environment["ASSAY_PADDING"].append(bytes - one_bytes, 'x');
  other.environment["ASSAY_PADDING"].append(bytes - other_bytes, 'x');
}

}  // namespace assay

#include "harness/os/launch.hpp"

#include <fmt/format.h>

#include <span>

#include "evidence/base/text.hpp"
#include "harness/guest/wire/protocol.hpp"

namespace assay {
namespace {

constexpr const char* kPaddingVariable = "ASSAY_PADDING";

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

bool redirect(Launch& launch, const std::vector<FolderRename>& files) {
  bool has_named_one = false;
  const auto move_over = [&](std::string& word, bool may_be_path) {
    std::string moved = rename_folders(word, files);
    for (const auto& [from, to] : files) {
      std::error_code no_such_file;
      if (may_be_path && fs::equivalent(fs::path(launch.directory) / word, from, no_such_file)) moved = to;
    }
    has_named_one |= moved != word;
    word = std::move(moved);
  };
  const std::string program = launch.program;
  move_over(launch.program, true);
  // A program that starts itself again finds itself by this word.
  if (launch.program != program) launch.arguments[0] = launch.program;
  for (std::string& word : std::span(launch.arguments).subspan(1)) move_over(word, contains(word, "/"));
  return has_named_one;
}

void shift_memory(Launch& launch, int stack_bytes, int heap_bytes) {
  launch.environment[kPaddingVariable].append(stack_bytes, 'x');
  launch.environment[protocol::kHeapOffsetVariable] = fmt::format("{:04}", heap_bytes);
}

void equalise(Launch& one, Launch& other) {
  equalise_paths(one.program, other.program);
  std::string& one_name = one.arguments[0];
  std::string& other_name = other.arguments[0];
  if (contains(one_name, "/") && contains(other_name, "/")) equalise_paths(one_name, other_name);

  const std::size_t one_bytes = bytes_of(one.environment) + one_name.size();
  const std::size_t other_bytes = bytes_of(other.environment) + other_name.size();
  if (one_bytes == other_bytes) return;
  const std::size_t bytes = std::max(one_bytes, other_bytes);
  one.environment[kPaddingVariable].append(bytes - one_bytes, 'x');
  other.environment[kPaddingVariable].append(bytes - other_bytes, 'x');
}

}  // namespace assay

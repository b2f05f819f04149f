#include "harness/os/siblings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/paths.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/proc_files.hpp"

namespace assay {
namespace {

std::vector<pid_t> processes_started_by(pid_t parent) {
  std::vector<pid_t> children;
  const auto pid_in = [](std::string_view word) {
    return static_cast<pid_t>(parse_integer(word).value_or(0));
  };
  if (const auto list = try_read_file(fmt::format("/proc/{0}/task/{0}/children", parent))) {
    for (const auto& word : split(*list, ' ')) children.push_back(pid_in(word));
  } else {  // a kernel may be built without that file
    for (const auto& entry : entries_of("/proc")) children.push_back(pid_in(entry.filename().native()));
    std::erase_if(children, [&](pid_t pid) { return parent_of(pid) != parent; });
  }
  std::erase(children, 0);
  return children;
}

// Empty for a process that has ended.
fs::path program_of_process(pid_t pid) {
  std::error_code gone;
  return fs::read_symlink(fmt::format("/proc/{}/exe", pid), gone);
}

}  // namespace

bool parent_is_named(std::string_view name) {
  return trim(read_task_file(::getppid(), "comm").data()) == name;
}

bool has_sibling_of_other_program() {
  const std::array known{fs::path(), program_of_process(::getpid()), program_of_process(::getppid())};
  return std::ranges::any_of(processes_started_by(::getppid()), [&](pid_t sibling) {
    return std::ranges::count(known, program_of_process(sibling)) == 0;
  });
}

}  // namespace assay

#include "harness/os/process_tree.hpp"

#include <csignal>
#include <set>

#include "evidence/base/paths.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/proc_files.hpp"

namespace assay {
namespace {

// A stopped process starts no other, and orphans none.
void freeze_with_descendants(std::set<pid_t>& tree) {
  for (const pid_t pid : tree) ::kill(pid, SIGSTOP);
  for (std::size_t known = 0; known != tree.size();) {
    known = tree.size();
    for (const auto& entry : entries_of("/proc")) {
      const auto pid = static_cast<pid_t>(parse_integer(entry.filename().native()).value_or(0));
      if (pid > 0 && tree.contains(parent_of(pid)) && tree.insert(pid).second) ::kill(pid, SIGSTOP);
    }
  }
}

bool has_exited(pid_t pid) {
  const auto status = status_of(pid);
  return !status || status->state == 'Z';
}

}  // namespace

void end_process_tree(pid_t root) {
  std::set<pid_t> tree{root};
  for (const int number : {SIGTERM, SIGKILL}) {
    freeze_with_descendants(tree);
    for (const pid_t pid : tree) ::kill(pid, number);
    for (const pid_t pid : tree) ::kill(pid, SIGCONT);
    for (int waited_ms = 0; waited_ms < 2000 && !tree.empty(); waited_ms += 10) {
      ::usleep(10'000);
      std::erase_if(tree, has_exited);
    }
  }
}

}  // namespace assay

#include "harness/os/tool.hpp"

#include <sys/mman.h>
#include <sys/wait.h>

#include "evidence/base/descriptor.hpp"
#include "evidence/base/error.hpp"
#include "harness/os/spawn.hpp"

namespace assay {
namespace {

Descriptor memory_file(std::string_view content = {}) {
  Descriptor file(::memfd_create("assay-tool", MFD_CLOEXEC));
  if (!file || ::pwrite(file.get(), content.data(), content.size(), 0) != std::ssize(content)) {
    throw os_error("make a file in memory");
  }
  return file;
}

std::string content_of(const Descriptor& file) {
  return read_file(fmt::format("/proc/self/fd/{}", file.get()));
}

}  // namespace

std::vector<char*> exec_vector(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const auto& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

ToolResult run_tool(const std::vector<std::string>& command, const ToolOptions& options) {
  const auto program = find_program(command.at(0), options.directory, options.environment);
  if (!program) throw Error("cannot run {}: it is not installed, or not on PATH", command[0]);

  const Descriptor in = memory_file(options.input);
  const Descriptor out = memory_file();
  const Descriptor err = memory_file();
  const auto entries = environment_entries(options.environment);
  const auto arguments = exec_vector(command);
  const auto environment = exec_vector(entries);
  const Spawned child = spawn({.program = program->c_str(),
                               .arguments = arguments.data(),
                               .environment = environment.data(),
                               .working_directory = options.directory.c_str(),
                               .descriptors = {in.get(), out.get(), err.get(), -1}});
  if (child.error != 0) throw os_error("run " + command[0], child.error);

  int status = 0;
  while (::waitpid(child.pid, &status, 0) < 0) {
    if (errno != EINTR) throw os_error("wait for " + command[0]);
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), content_of(out), content_of(err)};
}

}  // namespace assay

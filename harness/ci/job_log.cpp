#include "harness/ci/job_log.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <random>

#include "evidence/base/error.hpp"
#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"
#include "harness/ci/service.hpp"
#include "harness/os/spawn.hpp"
#include "harness/os/tool.hpp"

namespace assay {
namespace {

const char* level_word(JobNote::Level level) {
  return std::array{"notice", "warning", "error"}[static_cast<std::size_t>(level)];
}

std::string command_data(std::string_view text) {
  std::vector<std::string> lines = split_lines(text);
  for (std::string& line : lines) line = replace_all(printable(line), "%", "%25");
  return join(lines, "%0A");
}

std::string command_property(std::string_view text) {
  return replace_all(replace_all(command_data(text), ":", "%3A"), ",", "%2C");
}

std::string workflow_command(const JobNote& note) {
  const std::string place =
      note.file ? fmt::format("file={},line={},", command_property(*note.file), note.line) : "";
  return fmt::format("::{} {}title={}::{}", level_word(note.level), place, command_property(note.title),
                     command_data(note.message));
}

std::string plain_note(const JobNote& note) {
  const std::string place = note.file ? fmt::format("{}:{}: ", printable(*note.file), note.line) : "";
  return fmt::format("assay: {}{}: {}", place, level_word(note.level), note.message);
}

}  // namespace

JobLog::JobLog() {
  const bool is_github = ci_service() == CiService::github;
  ::dup2(STDOUT_FILENO, STDERR_FILENO);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  if (!is_github) return;
  std::random_device random;
  resume_word_ = fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
  std::printf("::stop-commands::%s\n", resume_word_->c_str());
}

JobLog::~JobLog() {
  // The last output may have ended within a line.
  if (resume_word_) std::printf("\n::%s::\n", resume_word_->c_str());
  for (const JobNote& note : notes_)
    std::puts((resume_word_ ? workflow_command(note) : plain_note(note)).c_str());
}

int run_into_log(const std::vector<std::string>& command, const Environment& environment,
                 const fs::path& directory) {
  const auto program = find_program(command.at(0), directory, environment);
  if (!program) throw Error("cannot run {}: it is not installed, or not on PATH", command[0]);
  fmt::print("$ {}\n", printable(quote_shell_words(command)));
  const auto entries = environment_entries(environment);
  const auto arguments = exec_vector(command);
  const auto variables = exec_vector(entries);
  const Spawned child = spawn({.program = program->c_str(),
                               .arguments = arguments.data(),
                               .environment = variables.data(),
                               .working_directory = directory.c_str(),
                               .dies_with_parent = true});
  if (child.error != 0) throw os_error("run " + command[0], child.error);
  int status = 0;
  while (::waitpid(child.pid, &status, 0) < 0) {
    if (errno != EINTR) throw os_error("wait for " + command[0]);
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace assay

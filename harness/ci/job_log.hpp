#pragma once

#include "harness/os/environment.hpp"

namespace assay {

// A message that the service shows outside the log, beside a line of the change if it has one.
struct JobNote {
  enum class Level { notice, warning, error };

  Level level = Level::error;
  std::string message;
  std::string title = "Assay";
  std::optional<std::string> file = {};  // from the top of the repository
  std::int64_t line = 0;
};

// The log of one step. GitHub obeys commands in a step's output, so while this object lives all output is
// text, whoever writes it. Standard error joins standard output, since GitHub keeps no order between the two.
class JobLog {
 public:
  JobLog();
  JobLog(const JobLog&) = delete;
  JobLog& operator=(const JobLog&) = delete;
  // Writes the notes.
  ~JobLog();

  void add(JobNote note) { notes_.push_back(std::move(note)); }

 private:
  std::optional<std::string> resume_word_;  // on GitHub
  std::vector<JobNote> notes_;
};

// Runs a program with the log as its output, and gives its exit code. Throws Error if it cannot be started.
int run_into_log(const std::vector<std::string>& command, const Environment& environment,
                 const fs::path& directory = fs::current_path());

}  // namespace assay

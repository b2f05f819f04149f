#pragma once

#include <sys/stat.h>

#include <optional>
#include <unordered_map>
#include <vector>

#include "harness/os/tracer/log.hpp"

namespace assay::tracer {

// One-shot traps at the starts of functions, in the memory of stopped tasks. No file is changed. A forked
// process inherits those that are left. Methods throw Error.
class Traps {
 public:
  Traps(const char* plan, Log& log);

  // The index of the planned program or library that is this file.
  std::optional<std::size_t> image_of(const struct stat& file) const;

  // After an exec, and after a file was mapped as code.
  void set_in_new_program(pid_t task);
  void set_in_mapping(pid_t task, std::uint64_t address);

  // If the task has stopped at one of them: notes that, takes it out, and returns true.
  bool spring(pid_t task);

  void forget(pid_t task) { mappings_.erase(task); }

 private:
  struct Image {
    std::string path;
    std::vector<std::uint64_t> offsets;
    Descriptor file;
    struct stat status {};
  };
  struct CodeMapping {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    std::uint64_t offset = 0;
    std::string path;
    std::optional<std::size_t> image;
  };

  const std::vector<CodeMapping>& mappings_of(pid_t task);
  void set(pid_t task, const CodeMapping& mapping, Event event);

  Log& log_;
  std::vector<Image> images_;
  std::unordered_map<pid_t, std::vector<CodeMapping>> mappings_;  // since any task last mapped code
};

}  // namespace assay::tracer

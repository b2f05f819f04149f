#pragma once

#include "evidence/base/files.hpp"
#include "evidence/observation/process.hpp"
#include "evidence/observation/workload.hpp"

namespace assay {

// Where an arm's declared outputs are, with links resolved.
std::vector<fs::path> output_paths(const WorkloadFacts& workload, Arm arm, const fs::path& scratch);

// The files and folders that one process is to write. While this lives, what was there is set aside, so that
// only the process's own work can be found there; a folder keeps its empty subfolders. Afterwards, what it
// wrote is removed and all is as before. Methods throw Error.
class OutputFiles {
 public:
  explicit OutputFiles(std::vector<fs::path> paths);
  OutputFiles(const OutputFiles&) = delete;
  OutputFiles& operator=(const OutputFiles&) = delete;
  ~OutputFiles() { restore(); }

  // Of their contents, and their names within each folder. Throws Error if one holds no file.
  Output digest() const;

 private:
  struct Claim {
    fs::path path;
    bool is_set_aside = false;
  };

  void claim(const fs::path& path);
  void restore();

  std::vector<fs::path> paths_;
  std::vector<Claim> claims_;
};

}  // namespace assay

#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "evidence/base/descriptor.hpp"
#include "evidence/base/files.hpp"

namespace assay {

// Notices when any process opens or runs one of some files, by whatever path. Files that do not exist, or
// that the kernel has no room to watch, are left out.
class OpenWatch {
 public:
  explicit OpenWatch(const std::vector<std::string>& files);

  // Those opened since the last call.
  std::set<fs::path> take_opened();

 private:
  Descriptor events_;
  std::map<int, fs::path> files_;
};

}  // namespace assay

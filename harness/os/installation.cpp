#include "harness/os/installation.hpp"

#include "evidence/base/error.hpp"

namespace assay {

std::string_view assay_version() { return ASSAY_VERSION; }

fs::path own_executable() { return fs::read_symlink("/proc/self/exe"); }

fs::path companion_file(std::string_view name) {
  fs::path path = own_executable().parent_path().parent_path() / "lib" / "assay" / name;
  if (!fs::exists(path)) throw Error("{} is missing; build or install Assay completely", path.string());
  return path;
}

}  // namespace assay

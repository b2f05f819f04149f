#include <algorithm>

#include "evidence/archive/collection.hpp"
#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

class FolderTree : public FileTree {
 public:
  FolderTree(fs::path root, Reach reach) : root_(std::move(root)), reach_(reach) { list(""); }

  std::string read(const std::string& path, std::int64_t max_bytes) const override {
    if (!fs::is_regular_file(fs::symlink_status(root_ / path))) {
      throw Error("{} is a link or a special file; evidence is made of plain files", printable(path));
    }
    return read_file(root_ / path, max_bytes);
  }

 private:
  void list(const std::string& folder) {
    std::error_code error;
    const fs::directory_iterator entries(root_ / folder, error);
    if (error) throw os_error("read " + printable((root_ / folder).string()), error.value());

    std::vector<fs::directory_entry> files;
    std::vector<std::string> subfolders;
    for (const auto& entry : entries) {
      const std::string name = entry.path().filename();
      if (entry.is_symlink() || !entry.is_directory()) {
        files.push_back(entry);
      } else if (reach_ == Reach::evidence_below && !name.starts_with('.')) {
        subfolders.push_back(folder + name + "/");
      }
    }
    const auto marks = [](const fs::directory_entry& file) { return marks_evidence(file.path().filename()); };
    if (folder.empty() || std::any_of(files.begin(), files.end(), marks)) add(folder, files);
    for (const auto& subfolder : subfolders) list(subfolder);
  }

  void add(const std::string& folder, const std::vector<fs::directory_entry>& files) {
    for (const auto& file : files) {
      std::error_code error;
      const std::uintmax_t size = file.file_size(error);
      sizes_[folder + file.path().filename().string()] = error ? 0 : static_cast<std::int64_t>(size);
    }
  }

  fs::path root_;
  Reach reach_;
};

}  // namespace

std::unique_ptr<FileTree> open_folder(const fs::path& root, Reach reach) {
  return std::make_unique<FolderTree>(root, reach);
}

}  // namespace assay

#include "evidence/archive/bundle.hpp"

#include <sys/stat.h>
#include <zip.h>

#include <algorithm>
#include <mutex>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"

namespace assay {
namespace {

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;
using ArchiveSource = std::unique_ptr<zip_source_t, decltype(&zip_source_free)>;

std::int64_t content_limit(std::int64_t archive_bytes) {
  return std::min(kMaxBundleContentBytes, kBundleExpansionAllowance + kMaxBundleExpansion * archive_bytes);
}

Archive open_archive(const fs::path& path) {
  int code = 0;
  // ZIP_CHECKCONS would refuse sound archives that were streamed. Only the central directory is believed.
  Archive archive(zip_open(path.c_str(), ZIP_RDONLY, &code), zip_discard);
  if (archive) return archive;
  if (code == ZIP_ER_NOZIP) throw Error("it is cut short, or is not a zip archive");
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::string cause = zip_error_strerror(&error);
  zip_error_fini(&error);
  throw Error("it is damaged: {}", cause);
}

// Also refuses what would leave the folder if someone unpacked the bundle on Windows.
void require_path_inside(std::string_view path) {
  if (path.size() > kMaxBundlePathBytes) throw Error("is longer than {} bytes", kMaxBundlePathBytes);
  const auto parts = split(path, '/');
  if (parts.size() > kMaxBundlePathDepth)
    throw Error("is nested deeper than {} folders", kMaxBundlePathDepth);
  const auto is_odd = [](const std::string& part) { return part.empty() || part == "." || part == ".."; };
  const bool has_drive = path.size() > 1 && path[1] == ':';
  if (std::any_of(parts.begin(), parts.end(), is_odd) || contains(path, "\\") || has_drive) {
    throw Error("is a path that could leave the bundle");
  }
  if (printable(path) != path) throw Error("has a control character in its name");
}

class BundleTree : public FileTree {
 public:
  explicit BundleTree(const fs::path& path) : archive_(open_archive(path)) {
    const std::int64_t count = zip_get_num_entries(archive_.get(), 0);
    if (count > kMaxBundleEntries) throw Error("it holds more than {} files", kMaxBundleEntries);
    const std::int64_t limit = content_limit(static_cast<std::int64_t>(fs::file_size(path)));
    std::int64_t total = 0;
    for (std::int64_t index = 0; index < count; ++index) {
      total += admit(index);
      if (total > limit) {
        throw Error("it would unpack to more than {}, the limit for a bundle of its size",
                    format_bytes(limit));
      }
    }
  }

  std::string read(const std::string& path, std::int64_t max_bytes) const override {
    const std::int64_t size = sizes_.at(path);
    if (size > max_bytes) throw Error("{} is larger than the limit of {}", path, format_bytes(max_bytes));
    // One byte more reaches the end of the stream, where the checksum is tested, and exposes a false size.
    std::string content(size + 1, '\0');
    const std::lock_guard lock(mutex_);
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
        zip_fopen_index(archive_.get(), indexes_.at(path), 0), zip_fclose);
    if (!file) throw Error("cannot unpack {}: {}", path, zip_strerror(archive_.get()));
    const bool whole = zip_fread(file.get(), content.data(), size) == size;
    if (!whole || zip_fread(file.get(), &content[size], 1) != 0) {
      throw Error("{} is damaged: it does not match the size and checksum that the archive gives", path);
    }
    content.pop_back();
    return content;
  }

 private:
  // Lists the entry if it is a file, and returns its size.
  std::int64_t admit(std::int64_t index) {
    zip_stat_t entry;
    if (zip_stat_index(archive_.get(), index, ZIP_FL_ENC_RAW, &entry) != 0)
      throw Error("{}", zip_strerror(archive_.get()));
    std::string path = entry.name;
    if (path.starts_with("./")) path.erase(0, 2);
    if (path.empty()) return 0;
    const bool is_folder = path.ends_with('/');
    try {
      require_path_inside(std::string_view(path).substr(0, path.size() - (is_folder ? 1 : 0)));
      require_plain(entry);
      if (is_folder) return 0;
      if (!indexes_.emplace(path, index).second) throw Error("is there twice");
    } catch (const Error& error) {
      throw Error("'{}' {}", abbreviate(printable(entry.name), 100), error.what());
    }
    return sizes_[path] = static_cast<std::int64_t>(entry.size);
  }

  void require_plain(const zip_stat_t& entry) const {
    zip_uint32_t attributes = 0;
    zip_file_get_external_attributes(archive_.get(), entry.index, 0, nullptr, &attributes);
    const auto type = (attributes >> 16) & S_IFMT;
    if (type != 0 && type != S_IFREG && type != S_IFDIR) throw Error("is a link or a special file");
    if (entry.encryption_method != ZIP_EM_NONE) throw Error("is encrypted");
    if (entry.comp_method != ZIP_CM_STORE && entry.comp_method != ZIP_CM_DEFLATE) {
      throw Error("is compressed with something other than deflate");
    }
    if (entry.size > kMaxFileBytes)
      throw Error("is larger than the limit of {}", format_bytes(kMaxFileBytes));
  }

  Archive archive_;
  std::map<std::string, std::int64_t> indexes_;
  mutable std::mutex mutex_;
};

// Every entry gets the same time and mode.
bool add_entry(zip_t* archive, const std::string& path, const std::string& bytes, int method) {
  constexpr zip_uint16_t kNoon = 12 << 11;
  constexpr zip_uint16_t kSecondOfJanuary1980 = 1 << 5 | 2;
  constexpr zip_uint32_t kMode = zip_uint32_t{S_IFREG | 0644} << 16;
  constexpr int kLevel = 6;
  zip_source_t* source = zip_source_buffer(archive, bytes.data(), bytes.size(), 0);
  const zip_int64_t index = source == nullptr ? -1 : zip_file_add(archive, path.c_str(), source, 0);
  if (index < 0) zip_source_free(source);
  return index >= 0 && zip_set_file_compression(archive, index, method, kLevel) == 0 &&
         zip_file_set_dostime(archive, index, kNoon, kSecondOfJanuary1980, 0) == 0 &&
         zip_file_set_external_attributes(archive, index, 0, ZIP_OPSYS_UNIX, kMode) == 0;
}

std::string bytes_of(zip_source_t* source) {
  zip_stat_t status;
  if (zip_source_stat(source, &status) != 0 || zip_source_open(source) != 0) throw std::bad_alloc();
  std::string bytes(status.size, '\0');
  if (zip_source_read(source, bytes.data(), bytes.size()) != std::ssize(bytes)) throw std::bad_alloc();
  zip_source_close(source);
  return bytes;
}

std::string write_archive(const BundleContent& content, int method) {
  const ArchiveSource memory(zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
  Archive archive(memory ? zip_open_from_source(memory.get(), ZIP_TRUNCATE, nullptr) : nullptr, zip_discard);
  if (!archive) throw std::bad_alloc();
  zip_source_keep(memory.get());  // the archive gives up a reference when it closes
  const auto added = [&](const auto& file) {
    return add_entry(archive.get(), file.first, file.second, method);
  };
  if (!std::all_of(content.begin(), content.end(), added) || zip_close(archive.get()) != 0) {
    throw Error("cannot make the bundle: {}", zip_strerror(archive.get()));
  }
  std::ignore = archive.release();
  return bytes_of(memory.get());
}

}  // namespace

std::unique_ptr<FileTree> open_bundle(const fs::path& path) {
  try {
    return std::make_unique<BundleTree>(path);
  } catch (const Error& error) {
    throw Error("the bundle {} is refused: {}", printable(path.string()), error.what());
  }
}

std::string write_bundle(const BundleContent& content) {
  std::int64_t total = 0;
  for (const auto& file : content) total += std::ssize(file.second);
  if (total > kMaxBundleContentBytes || std::ssize(content) > kMaxBundleEntries) {
    throw Error("a bundle holds at most {} in {} files; pack fewer cases, or leave the traces out",
                format_bytes(kMaxBundleContentBytes), kMaxBundleEntries);
  }
  std::string bytes = write_archive(content, ZIP_CM_DEFLATE);
  // Content that compresses well enough to look like an attack is stored as it is.
  if (total > content_limit(std::ssize(bytes))) bytes = write_archive(content, ZIP_CM_STORE);
  return bytes;
}

}  // namespace assay

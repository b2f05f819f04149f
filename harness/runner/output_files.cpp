#include "harness/runner/output_files.hpp"

#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/remove_tree.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

fs::path place_aside(const fs::path& path) { return path.native() + ".assay-kept"; }

bool has_entry(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

bool is_real_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(fs::symlink_status(path, ignored));
}

void copy_folders(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::create_directory(to, from, error);
  if (error) throw os_error("make the folder " + to.string(), error.value());
  for (const fs::path& entry : entries_of(from)) {
    if (is_real_folder(entry)) copy_folders(entry, to / entry.filename());
  }
}

// In the order of their names.
void add_files_at(const fs::path& path, std::vector<fs::path>& files) {
  if (is_real_folder(path)) {
    for (const fs::path& entry : entries_of(path)) add_files_at(entry, files);
  } else if (has_entry(path)) {
    files.push_back(path);
  }
}

}  // namespace

std::vector<fs::path> output_paths(const WorkloadFacts& workload, Arm arm, const fs::path& scratch) {
  if (!workload.outputs) return {};
  const fs::path directory = workload.invocation(arm).working_directory;
  std::vector<fs::path> paths;
  for (const std::string& output : *workload.outputs)
    paths.push_back(resolved(directory / replace_all(output, kScratchMark, scratch.native())));
  return paths;
}

OutputFiles::OutputFiles(std::vector<fs::path> paths) : paths_(std::move(paths)) {
  std::vector<fs::path> outermost_first = paths_;
  std::ranges::sort(outermost_first);
  try {
    for (const fs::path& path : outermost_first) {
      if (claims_.empty() || !is_within(path, claims_.back().path)) claim(path);
    }
  } catch (const Error&) {
    restore();
    throw;
  }
}

void OutputFiles::claim(const fs::path& path) {
  const fs::path aside = place_aside(path);
  if (has_entry(aside)) {
    throw Error("a run that was killed has left the earlier {} as {}; move it back, or remove it",
                path.string(), aside.string());
  }
  if (!has_entry(path)) return claims_.push_back({path});
  std::error_code error;
  if (fs::is_other(fs::symlink_status(path, error)))
    throw Error("the output {} is neither a file nor a folder", path.string());
  fs::rename(path, aside, error);
  if (error) throw os_error(fmt::format("set the earlier {} aside", path.string()), error.value());
  claims_.push_back({path, true});
  if (is_real_folder(aside)) copy_folders(aside, path);
}

void OutputFiles::restore() {
  for (const auto& [path, is_set_aside] : std::exchange(claims_, {})) {
    remove_tree(path);
    std::error_code reported_by_the_next_claim;
    if (is_set_aside) fs::rename(place_aside(path), path, reported_by_the_next_claim);
  }
}

Output OutputFiles::digest() const {
  Sha256 hash;
  std::int64_t bytes = 0;
  for (const fs::path& path : paths_) {
    std::vector<fs::path> files;
    add_files_at(path, files);
    if (files.empty())
      throw Error("it {} the output {}", has_entry(path) ? "left no file in" : "did not write",
                  path.string());
    for (const fs::path& file : files) {
      std::error_code ignored;
      const bool has_content = fs::is_regular_file(file, ignored);
      hash.add(file.lexically_relative(path).native() + '\0');
      hash.add(has_content ? sha256_of_file(file) : sha256(fs::read_symlink(file, ignored).native()));
      if (has_content) bytes += static_cast<std::int64_t>(fs::file_size(file, ignored));
    }
    hash.add("\n");
  }
  return {bytes, hash.finish()};
}

}  // namespace assay

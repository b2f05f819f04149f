#include "harness/workflow/affected/file_states.hpp"

#include <algorithm>

#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"
#include "harness/provenance/file_facts.hpp"

namespace assay {
namespace {

constexpr std::string_view kMissingFile = "missing";
constexpr std::string_view kMadeFolder = "made by a case";

// A baseline is given the user's file where it has none of its own, as with data that git ignores.
bool is_given_to_baseline(const fs::path& file, const WorkloadFacts& workload) {
  const Invocation own = workload.invocation(Arm::reference);
  std::vector<std::string> words = own.command;
  for (const HashedFile& input : own.inputs) words.push_back(input.path);
  for (const auto& [name, value] : workload.environment_of(Arm::reference)) words.push_back(value);
  const fs::path real = resolved(file);
  return std::ranges::any_of(words, [&](const std::string& word) {
    const std::string path = word.substr(word.starts_with('-') ? word.find('=') + 1 : 0);
    if (path.empty()) return false;
    const fs::path named = resolved(fs::path(own.working_directory) / path);
    return named == real || (contains(path, "/") && is_within(real, named) &&
                             !is_within(resolved(own.working_directory), named));
  });
}

}  // namespace

bool FileStates::is_image(const fs::path& real) const {
  return std::ranges::any_of(images_, [&](const ProjectImage& image) {
    return image.file() == real || (image.baseline && image.baseline->elf.path() == real);
  });
}

fs::path FileStates::note_of_made_folder(const fs::path& folder) const {
  if (!baseline_.copied_tree) return {};
  return fs::path(baseline_.copied_tree->build) / "assay-made-folders" /
         sha256(folders_.neutral(folder.native()));
}

void FileStates::note_made_folders(const UsedFiles& files) const {
  for (const auto& [path, use] : files) {
    std::error_code unreadable;
    if (use != FileUse::missing || !baseline_.copied_tree || !fs::is_directory(path, unreadable)) continue;
    if (const auto counterpart = folders_.in_baseline(path); !counterpart || is_present(*counterpart))
      continue;
    const fs::path note = note_of_made_folder(resolved(path));
    fs::create_directories(note.parent_path());
    write_file_atomically(note, "");
  }
}

std::string FileStates::look_at(const fs::path& path, FileUse use) const {
  constexpr std::uintmax_t kLargestGeneratedText = 1 << 20;
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  const bool may_be_made = fs::is_directory(status) || !fs::exists(status);
  const fs::path real = resolved(path);
  if (may_be_made && is_present(note_of_made_folder(real))) return std::string(kMadeFolder);
  if (!fs::exists(status)) return fs::is_symlink(path, error) ? "broken link" : std::string(kMissingFile);
  std::string state = fmt::format("{} {}", static_cast<int>(status.type()), folders_.neutral(real.native()));
  if (fs::is_directory(status) && use == FileUse::listed) {
    for (const fs::path& entry : entries_of(path)) state += "/" + entry.filename().string();
  }
  if (!fs::is_regular_file(status) || (use == FileUse::looked_at && is_image(real))) return state;
  const std::uintmax_t bytes = fs::file_size(path);
  state +=
      fmt::format(" {} {:o} ", bytes, static_cast<unsigned>(status.permissions() & fs::perms::owner_exec));
  if (use < FileUse::read) return state;
  const bool may_name_arm = bytes <= kLargestGeneratedText && folders_.in_baseline(real);
  return state + (may_name_arm ? sha256(folders_.without_entry_names(read_file(path)))
                               : hash_file_cached(real).sha256);
}

const std::string& FileStates::of(const std::string& path, FileUse use) {
  const auto [entry, is_new] = states_.try_emplace({path, use});
  try {
    if (is_new) entry->second = look_at(path, use);
  } catch (const std::runtime_error&) {
    entry->second = "unreadable " + path;
  }
  return entry->second;
}

std::string FileStates::before_run(const std::string& path, FileUse use) {
  const std::string& now = of(path, use);
  return use == FileUse::missing && now != kMadeFolder ? std::string(kMissingFile) : now;
}

FileStates::Comparison FileStates::compare_with_baseline(const UsedFiles& files,
                                                         const WorkloadFacts& workload) {
  Comparison result;
  for (const auto& [path, use] : files) {
    const auto [counterpart, is_new] = counterparts_.try_emplace(path);
    if (is_new) counterpart->second = folders_.in_baseline(path);
    if (!counterpart->second) continue;
    ++result.compared;
    const std::string own = before_run(path, use);
    const std::string& others = of(*counterpart->second, use);
    const bool is_lost = use == FileUse::read_and_changed || (use != FileUse::missing && own == kMissingFile);
    const bool is_same = own == others || (others == kMissingFile && is_given_to_baseline(path, workload));
    if ((is_lost || !is_same) && !result.differing) result.differing = fs::path(path).lexically_normal();
  }
  return result;
}

}  // namespace assay

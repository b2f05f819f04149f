#include "evidence/base/paths.hpp"

#include <algorithm>
#include <cctype>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

bool continues_file_name(char character) {
  const auto byte = static_cast<unsigned char>(character);
  return std::isalnum(byte) != 0 || byte >= 0x80 || contains("_-+.~", {&character, 1});
}

// Whether a path may start at `position`: at the start of a word, or straight after an option such as -I.
bool may_start_path(std::string_view text, std::size_t position) {
  const std::string_view before = text.substr(0, position);
  if (before.ends_with("file://")) return true;
  std::size_t start = position;
  while (start > 0 && (continues_file_name(text[start - 1]) || contains("/}", text.substr(start - 1, 1)))) {
    --start;
  }
  const std::string_view word = before.substr(start);
  const bool ends_colour_code = start >= 2 && word.ends_with('m') && !contains(word, "/") &&
                                contains(before.substr(start - std::min<std::size_t>(start, 8)), "\x1b[");
  return word.empty() || ends_colour_code || (word.starts_with('-') && !contains(word, "/"));
}

bool may_end_folder(std::string_view rest) {
  if (rest.starts_with('.')) rest.remove_prefix(1);  // a full stop, unless more of a name follows
  return rest.empty() || !continues_file_name(rest.front());
}

const FolderRename* innermost_folder(std::string_view text, const std::vector<FolderRename>& renames) {
  const FolderRename* best = nullptr;
  for (const auto& rename : renames) {
    if (rename.from.size() < 2 || !text.starts_with(rename.from)) continue;
    if (!may_end_folder(text.substr(rename.from.size()))) continue;
    if (best == nullptr || rename.from.size() > best->from.size()) best = &rename;
  }
  return best;
}

}  // namespace

fs::path resolved(const fs::path& path) {
  std::error_code error;
  fs::path result = fs::weakly_canonical(fs::absolute(path), error);
  if (error) result = fs::absolute(path).lexically_normal();
  return result.has_filename() ? result : result.parent_path();
}

bool is_within(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_normal().lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    entries.push_back(entry->path());
  }
  std::sort(entries.begin(), entries.end());
  return entries;
}

std::optional<std::string> read_value(const fs::path& path) {
  if (!is_present(path)) return std::nullopt;
  const auto content = try_read_file(path);
  if (!content) return std::nullopt;
  return std::string(trim(*content));
}

std::optional<std::string> keyed_value(std::string_view text, std::string_view key) {
  constexpr std::string_view kSeparators = " \t:=";
  for (auto at = text.find(key); at != std::string_view::npos; at = text.find(key, at + 1)) {
    if (at > 0 && text[at - 1] != '\n') continue;
    std::string_view rest = text.substr(at + key.size());
    rest = rest.substr(0, rest.find('\n'));
    const auto value = rest.find_first_not_of(kSeparators);
    if (value != 0 && value != std::string_view::npos) return std::string(trim(rest.substr(value)));
  }
  return std::nullopt;
}

std::string rename_folders(std::string_view text, const std::vector<FolderRename>& renames) {
  std::string result;
  std::size_t copied = 0;
  for (auto at = text.find('/'); at != std::string_view::npos;
       at = text.find('/', std::max(at + 1, copied))) {
    const FolderRename* rename = innermost_folder(text.substr(at), renames);
    if (rename == nullptr || !may_start_path(text, at)) continue;
    result.append(text.substr(copied, at - copied)).append(rename->to);
    copied = at + rename->from.size();
  }
  return result.append(text.substr(copied));
}

}  // namespace assay

#pragma once

#include <vector>

#include "evidence/base/files.hpp"

namespace assay {

// Absolute, with the links resolved as far as the path exists, and without a final slash.
fs::path resolved(const fs::path& path);

// Whether `path` is `folder` or lies below it, going by their spelling alone.
bool is_within(const fs::path& path, const fs::path& folder);

// Whether there is such a file or folder; false also if that cannot be told.
bool is_present(const fs::path& path);

// The entries of a folder, sorted; none if it cannot be read.
std::vector<fs::path> entries_of(const fs::path& folder);

// The content of a one-value file such as those in /sys, trimmed.
std::optional<std::string> read_value(const fs::path& path);

// The rest of the first line that starts with `key` and a separator (blank, tab, colon or equals), trimmed.
std::optional<std::string> keyed_value(std::string_view text, std::string_view key);

struct FolderRename {
  std::string from;
  std::string to;
};

// Rewrites each path in `text` that starts at one of the folders, also inside a flag such as -I/a/b or
// --in=/a/b. The innermost folder wins, and a folder that only shares its first letters is left alone.
std::string rename_folders(std::string_view text, const std::vector<FolderRename>& renames);

}  // namespace assay

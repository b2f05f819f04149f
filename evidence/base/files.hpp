#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace assay {

namespace fs = std::filesystem;

inline constexpr std::int64_t kMaxFileBytes = std::int64_t{1} << 30;

// Throws Error if the file is unreadable or larger than `max_bytes`.
std::string read_file(const fs::path& path, std::int64_t max_bytes = kMaxFileBytes);

// For /proc, /sys and caches, where absence is ordinary.
std::optional<std::string> try_read_file(const fs::path& path);

// Readers see the old content or the whole new content, whatever happens to this process or the disk.
void write_file_atomically(const fs::path& path, std::string_view content);

}  // namespace assay

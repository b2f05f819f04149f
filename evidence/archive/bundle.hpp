#pragma once

// A bundle is a zip archive of evidence. It may come from a stranger, so it is never unpacked to disk.

#include "evidence/archive/file_tree.hpp"

namespace assay {

inline constexpr std::int64_t kMaxBundleEntries = 200'000;
inline constexpr std::int64_t kMaxBundleContentBytes = std::int64_t{8} << 30;
inline constexpr std::size_t kMaxBundlePathDepth = 16;
inline constexpr std::size_t kMaxBundlePathBytes = 1024;

// Content beyond the allowance may be at most this many times the size of the archive.
inline constexpr std::int64_t kMaxBundleExpansion = 100;
inline constexpr std::int64_t kBundleExpansionAllowance = std::int64_t{16} << 20;

using BundleContent = std::map<std::string, std::string>;  // by path

// Throws Error, from the archive's directory alone and before anything is inflated, if it is damaged, passes
// a limit, or holds a link, a repeated name or a path that leaves it.
std::unique_ptr<FileTree> open_bundle(const fs::path& path);

// The archive's bytes. They depend on `content` and the version of zlib alone, and `open_bundle` accepts
// them.
std::string write_bundle(const BundleContent& content);

}  // namespace assay

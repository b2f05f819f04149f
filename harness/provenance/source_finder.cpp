#include "harness/provenance/source_finder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/paths.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"
#include "harness/provenance/redaction.hpp"
#include "harness/provenance/source_files.hpp"

namespace assay {
namespace {

constexpr std::size_t kMostNamesakes = 20;

// This also rules out "..".
bool has_hidden_part(const fs::path& relative) {
  return std::any_of(relative.begin(), relative.end(),
                     [](const fs::path& part) { return part.native().starts_with('.'); });
}

// "a/b/c.cpp" gives "c.cpp", "b/c.cpp" and "a/b/c.cpp".
std::vector<std::string> endings_of(const std::string& path) {
  constexpr std::size_t kMostParts = 30;
  std::vector<std::string> endings;
  const auto parts = split(path, '/');
  for (auto part = parts.rbegin(); part != parts.rend() && !part->empty() && endings.size() < kMostParts;
       ++part)
    endings.push_back(endings.empty() ? *part : *part + "/" + endings.back());
  return endings;
}

bool is_commit_id(const std::optional<std::string>& text) {
  return text && (text->size() == 40 || text->size() == 64) &&
         text->find_first_not_of("0123456789abcdef") == std::string::npos;
}

}  // namespace

SourceFinder::SourceFinder(const fs::path& folder, bool redacts)
    : folder_(resolved(folder)), git_(folder_), redacts_(redacts) {}

const std::string* SourceFinder::find(const SourceFile& file, const SourceFacts& source) {
  if (!file.sha256 || contains(file.path, std::string_view("\0", 1))) return nullptr;
  const auto [entry, is_new] = texts_.try_emplace(*file.sha256);
  std::optional<std::string>& text = entry->second;
  if (is_new) {
    text = in_folder(file);
    for (const auto& commit : {source.baseline_commit, source.source_commit}) {
      if (!text && is_commit_id(commit)) text = in_commit(file, *commit);
    }
    if (!text) text = in_commit(file, "HEAD");  // what was uncommitted then may be committed now
    if (text && redacts_) text = redact(*text, Redaction{}, TextKind::source);
  }
  return text ? &*text : nullptr;
}

std::optional<std::string> SourceFinder::in_folder(const SourceFile& file) {
  const auto first_match = [&](const std::vector<std::string>& paths) -> std::optional<std::string> {
    for (const std::string& relative : paths) {
      if (has_hidden_part(relative) || !is_present(folder_ / relative)) continue;
      const fs::path real = resolved(folder_ / relative);
      if (!is_within(real, folder_) || has_hidden_part(real.lexically_relative(folder_))) continue;
      if (auto text = read_source_file(real); text && sha256(*text) == file.sha256) return text;
    }
    return std::nullopt;
  };
  auto text = first_match(endings_of(fs::path(file.path).lexically_normal()));
  return text ? text : first_match(tracked_namesakes(file, ""));
}

std::optional<std::string> SourceFinder::in_commit(const SourceFile& file, const std::string& commit) {
  for (const std::string& path : tracked_namesakes(file, commit)) {
    const std::string object = fmt::format("{}:./{}", commit, path);
    const auto bytes = parse_integer(git_.line({"cat-file", "-s", object}).value_or(""));
    if (!bytes || *bytes > kLargestSourceBytes) continue;
    std::string text = source_text_of(git_.run({"cat-file", "blob", object}).out);
    if (sha256(text) == file.sha256) return text;
  }
  return std::nullopt;
}

std::vector<std::string> SourceFinder::tracked_namesakes(const SourceFile& file, const std::string& commit) {
  const auto [entry, is_new] = tracked_.try_emplace(commit);
  if (is_new) {
    const ToolResult listing = commit.empty() ? git_.run({"ls-files", "-z", "--recurse-submodules"})
                                              : git_.run({"ls-tree", "-r", "-z", "--name-only", commit});
    if (listing.ok()) entry->second = split_at_nul(listing.out);
  }
  const std::string name = file.path.substr(file.path.rfind('/') + 1);
  std::vector<std::string> paths;
  for (const std::string& path : entry->second) {
    if (std::string_view(path).substr(path.rfind('/') + 1) == name && !has_hidden_part(path))
      paths.insert(file.path.ends_with("/" + path) ? paths.begin() : paths.end(), path);
  }
  paths.resize(std::min(paths.size(), kMostNamesakes));
  return paths;
}

}  // namespace assay

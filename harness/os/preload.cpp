#include "harness/os/preload.hpp"

#include "evidence/base/temporary_folder.hpp"

#include <fmt/format.h>

#include <mutex>

namespace assay {
namespace {

// The loader splits LD_PRELOAD at spaces and colons, and has no way to quote them.
fs::path preloadable_path(const fs::path& library) {
  constexpr std::string_view kSpecial = " :$";
  if (library.string().find_first_of(kSpecial) == std::string::npos) return library;
  static std::mutex in_use;
  const std::scoped_lock lock(in_use);
  static const TemporaryFolder folder("/tmp");
  static std::map<fs::path, fs::path> links;
  const auto [entry, is_new] = links.try_emplace(library, folder.path() / fmt::format("{}.so", links.size()));
  if (is_new) {
    fs::permissions(folder.path(), fs::perms::others_exec | fs::perms::group_exec, fs::perm_options::add);
    fs::create_symlink(library, entry->second);
  }
  return entry->second;
}

}  // namespace

void add_preload(const fs::path& library, Environment& environment) {
  std::string& preloads = environment["LD_PRELOAD"];
  preloads = preloadable_path(library).string() + (preloads.empty() ? "" : ":") + preloads;
  // A program or child built with AddressSanitizer would otherwise abort at start.
  constexpr std::string_view kAnyOrder = "verify_asan_link_order=0";
  std::string& options = environment["ASAN_OPTIONS"];
  if (!options.ends_with(kAnyOrder)) options.append(options.empty() ? "" : ":").append(kAnyOrder);
}

}  // namespace assay

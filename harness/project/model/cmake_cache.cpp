#include "harness/project/model/cmake_cache.hpp"

#include <fmt/format.h>

#include <cctype>

#include "evidence/base/paths.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

// NAME:TYPE=VALUE. A name that holds a colon is in double quotes, a value that ends in a blank in single
// ones.
void add_cache_line(std::string_view line, CMakeCache& cache) {
  const bool quoted = line.starts_with('"');
  const auto colon = line.find(':', quoted ? line.find('"', 1) : 0);
  const auto equals = line.find('=', colon);
  if (equals == std::string_view::npos) return;
  std::string_view value = line.substr(equals + 1);
  if (value.size() >= 2 && value.starts_with('\'') && value.ends_with('\'')) {
    value = value.substr(1, value.size() - 2);
  }
  const std::string name(quoted ? line.substr(1, colon - 2) : line.substr(0, colon));
  cache.entries[name] = {std::string(line.substr(colon + 1, equals - colon - 1)), std::string(value)};
}

}  // namespace

std::string CMakeCache::value(const std::string& name) const {
  const auto entry = entries.find(name);
  return entry == entries.end() ? "" : entry->second.value;
}

bool CMakeCache::is_multi_config() const { return contains(value("CMAKE_GENERATOR"), "Multi-Config"); }

bool CMakeCache::is_on(const std::string& name) const {
  std::string text = value(name);
  for (char& letter : text) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return text == "ON" || text == "TRUE" || text == "YES" || text == "Y" ||
         parse_number(text).value_or(0) != 0;
}

std::string CMakeCache::cmake_version() const {
  return fmt::format("{}.{}.{}", value("CMAKE_CACHE_MAJOR_VERSION"), value("CMAKE_CACHE_MINOR_VERSION"),
                     value("CMAKE_CACHE_PATCH_VERSION"));
}

std::optional<std::string> CMakeCache::compiler(const std::string& language) const {
  const fs::path folder = build_folder() / "CMakeFiles" / cmake_version();
  const std::string text =
      try_read_file(folder / fmt::format("CMake{}Compiler.cmake", language)).value_or("");
  const auto id = keyed_value(text, fmt::format("set(CMAKE_{}_COMPILER_ID", language));
  const auto version = keyed_value(text, fmt::format("set(CMAKE_{}_COMPILER_VERSION", language));
  if (!id || !version) return std::nullopt;
  return replace_all(replace_all(*id + " " + *version, "\"", ""), ")", "");
}

std::string CMakeCache::cmake_program() const {
  const std::string program = value("CMAKE_COMMAND");
  return is_present(program) ? program : "cmake";
}

CMakeCache parse_cmake_cache(std::string_view text) {
  CMakeCache cache;
  for (const auto& line : split_lines(text)) {
    if (!line.starts_with('#') && !line.starts_with("//")) add_cache_line(line, cache);
  }
  for (auto& [name, entry] : cache.entries) entry.advanced = cache.value(name + "-ADVANCED") == "1";
  return cache;
}

// CMake takes one pair of apostrophes off a value that they enclose.
std::string define_option(std::string_view name, std::string_view value) {
  const bool is_enclosed = value.starts_with('\'') && value.ends_with('\'');
  return fmt::format("-D{0}={2}{1}{2}", name, value, is_enclosed ? "'" : "");
}

std::optional<CMakeCache> read_cmake_cache(const fs::path& build_folder) {
  const auto text = try_read_file(build_folder / "CMakeCache.txt");
  if (!text) return std::nullopt;
  CMakeCache cache = parse_cmake_cache(*text);
  if (cache.source_folder().empty()) return std::nullopt;
  return cache;
}

}  // namespace assay

#include "harness/project/arms/variant_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "evidence/base/paths.hpp"
#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"
#include "evidence/observation/build.hpp"
#include "harness/os/environment.hpp"
#include "harness/project/arms/cmake_build.hpp"

namespace assay {
namespace {

using OptionNames = std::set<std::string>;

std::vector<std::string> languages_of(const CMakeCache& cache) {
  std::vector<std::string> languages;
  for (const char* language : {"CXX", "C"}) {
    if (cache.compiler(language)) languages.emplace_back(language);
  }
  return languages;
}

std::string compiler_option(const std::string& language) { return "CMAKE_" + language + "_COMPILER"; }

bool is_found_with_compiler(const std::string& name) {
  static const OptionNames tools{"CMAKE_ADDR2LINE", "CMAKE_AR",      "CMAKE_DLLTOOL", "CMAKE_LINKER",
                                 "CMAKE_NM",        "CMAKE_OBJCOPY", "CMAKE_OBJDUMP", "CMAKE_RANLIB",
                                 "CMAKE_READELF",   "CMAKE_STRIP"};
  const bool is_compilers_tool =
      name.starts_with("CMAKE_") && contains(name, "_COMPILER_") && !name.ends_with("_LAUNCHER");
  return tools.contains(name) || name.starts_with("OpenMP_") ||
         (is_compilers_tool && !name.ends_with("_TARGET") && !name.ends_with("_TOOLCHAIN"));
}

void set_compiler(const std::string& compiler, CMakeCache& cache, OptionNames& varied) {
  if (!find_program(compiler)) throw Error("the compiler {} was not found", printable(compiler));
  const auto languages = languages_of(cache);
  if (languages.empty())
    throw Error("the project compiles neither C nor C++, so it has no use for a compiler");
  std::erase_if(cache.entries, [](const auto& entry) { return is_found_with_compiler(entry.first); });
  for (const std::string& language : languages) {
    const bool is_main = language == languages.front();
    const auto sibling = sibling_compiler(compiler, language);
    const auto program = sibling || is_main ? find_program(sibling.value_or(compiler)) : std::nullopt;
    if (program) {
      cache.entries[compiler_option(language)] = {"FILEPATH", *program};
      varied.insert(compiler_option(language));
    } else if (is_main) {
      throw Error("the project needs the compiler {}, which was not found", printable(*sibling));
    } else {
      announce(fmt::format("no C compiler was found beside {}, so C sources keep the build's own", compiler));
    }
  }
}

// Each compiler refuses the other language's standard.
bool suits_language(const std::string& flag, const std::string& language) {
  if (flag.starts_with("-stdlib=")) return language == "CXX";
  return !flag.starts_with("-std=") || contains(flag, "++") == (language == "CXX");
}

// Where a user would put them, so that they reach the link line and the project's own checks as well.
void add_variant_flags(const std::string& flags, CMakeCache& cache, OptionNames& varied) {
  for (const std::string& language : languages_of(cache)) {
    auto words = split_shell_words(flags);
    std::erase_if(words, [&](const std::string& flag) { return !suits_language(flag, language); });
    const std::string name = "CMAKE_" + language + "_FLAGS";
    cache.entries[name] = {"STRING", std::string(trim(cache.value(name) + " " + quote_shell_words(words)))};
    varied.insert(name);
  }
  cache.entries[kLastFlagsOption] = {"STRING", join(overridable_flags(flags), " ")};
  varied.insert(kLastFlagsOption);
}

void set_option(const std::string& typed_name, const std::string& value, CMakeCache& cache,
                OptionNames& varied) {
  const auto parts = split(typed_name, ':');
  const std::string& name = parts.front();
  if (name == "CMAKE_BUILD_TYPE" && cache.is_multi_config())
    throw Error(
        "a multi-config build ignores CMAKE_BUILD_TYPE; configure one with `-G Ninja` to rank build types");
  CacheEntry& entry = cache.entries[name];
  if (parts.size() > 1) entry.type = parts[1];
  if (entry.type.empty() || !entry.is_setting()) entry.type = "UNINITIALIZED";
  entry.value = value;
  varied.insert(name);
}

// A compiler that is named as an option needs the same care.
void take_compiler_from_options(VariantSettings& settings) {
  for (const char* language : {"CXX", "C"}) {
    const auto named = settings.options.find(compiler_option(language));
    if (named != settings.options.end() && !settings.compiler)
      settings.compiler = settings.options.extract(named).mapped();
  }
}

// A toolchain file's choice beats the cache's, and does not show there.
std::optional<std::string> compiler_in_use(const CMakeCache& cache, const std::string& language) {
  const fs::path file =
      cache.build_folder() / "CMakeFiles" / cache.cmake_version() / ("CMake" + language + "Compiler.cmake");
  const auto line = keyed_value(try_read_file(file).value_or(""), "set(" + compiler_option(language));
  const auto pieces = split(line.value_or(""), '"');
  return pieces.size() == 3 ? std::optional(pieces[1]) : std::nullopt;
}

}  // namespace

std::optional<std::string> sibling_compiler(const std::string& compiler, std::string_view language) {
  // A name that is part of another comes after it.
  constexpr std::array kFamilies{std::pair("clang++", "clang"), std::pair("g++", "gcc"),
                                 std::pair("icpx", "icx"),      std::pair("icpc", "icc"),
                                 std::pair("nvc++", "nvc"),     std::pair("c++", "cc")};
  const std::size_t start = compiler.rfind('/') + 1;
  for (const auto& [of_cxx, of_c] : kFamilies) {
    for (const std::string_view name : {of_cxx, of_c}) {
      const std::size_t at = compiler.find(name, start);
      if (at == std::string::npos || (at > start && compiler[at - 1] != '-')) continue;
      return std::string(compiler).replace(at, name.size(), language == "CXX" ? of_cxx : of_c);
    }
  }
  return std::nullopt;
}

std::vector<std::string> overridable_flags(const std::string& flags) {
  std::vector<std::string> kept;
  bool is_argument = false;
  for (std::string& flag : split_shell_words(flags)) {
    const bool takes_argument = flag == "-mllvm" || flag.starts_with("-X");
    const bool is_of_kind = std::ranges::any_of(std::array{"-O", "-f", "-m", "-D", "-U", "-std="},
                                                [&](const char* start) { return flag.starts_with(start); });
    const bool is_plain = flag.find_first_of(" \t\n\"'\\;$#<>,") == std::string::npos;
    if (is_of_kind && is_plain && !is_argument && !takes_argument && flag != "-D" && flag != "-U" &&
        !flag.starts_with("-fplugin") && !flag.starts_with("-fuse-ld"))
      kept.push_back(std::move(flag));
    is_argument = takes_argument && !is_argument;
  }
  return kept;
}

CMakeCache with_settings(CMakeCache cache, VariantSettings settings) {
  OptionNames varied;
  take_compiler_from_options(settings);
  if (settings.compiler) set_compiler(*settings.compiler, cache, varied);
  for (const auto& [name, value] : settings.options) set_option(name, value, cache, varied);
  if (!trim(settings.flags).empty()) add_variant_flags(settings.flags, cache, varied);
  if (!varied.empty()) cache.entries[kVariedOptions] = {"STRING", join({varied.begin(), varied.end()}, ";")};
  return cache;
}

std::vector<std::string> varied_settings(const CMakeCache& varied) {
  std::vector<std::string> settings;
  for (const std::string& name : split(varied.value(kVariedOptions), ';')) {
    if (!name.empty()) settings.push_back(name + "=" + varied.value(name));
  }
  return settings;
}

std::optional<std::string> overridden_setting(const CMakeCache& varied, const CMakeCache& configured) {
  const auto names = split(varied.value(kVariedOptions), ';');
  for (const std::string& language : languages_of(configured)) {
    const auto used = compiler_in_use(configured, language);
    if (std::ranges::count(names, compiler_option(language)) > 0 && used &&
        resolved(*used) != resolved(varied.value(compiler_option(language))))
      return fmt::format("The project or its toolchain file insists on the compiler {}.", *used);
  }
  for (const std::string& name : names) {
    const std::string wanted(trim(varied.value(name)));
    // Paths move to the copy, and a project may add to its flags.
    if (!configured.entries.contains(name) || contains(wanted, "/") || contains(name, "_FLAGS")) continue;
    if (trim(configured.value(name)) != wanted && !configured.value(name).ends_with("/" + wanted))
      return fmt::format("The project forces its own value on {}.", name);
  }
  return std::nullopt;
}

}  // namespace assay

#pragma once

#include "evidence/base/json/fields.hpp"
#include "evidence/observation/hashed_file.hpp"

namespace assay {

enum class ProgramFormat { dynamic_elf, static_elf, script, other };
constexpr auto names_of(ProgramFormat) { return enum_names("dynamic_elf", "static_elf", "script", "other"); }

// From least to most.
enum class SymbolSource { none, symbol_table, debug_file, debug_info };
constexpr auto names_of(SymbolSource) {
  return enum_names("none", "symbol_table", "debug_file", "debug_info");
}

enum class FlagSource { cmake, debug_info };
constexpr auto names_of(FlagSource) { return enum_names("cmake_file_api", "debug_info"); }

// Among the options of a variant that Assay built: the names of those that make it one, between semicolons.
inline constexpr const char* kVariedOptions = "ASSAY_VARIED_OPTIONS";

// Flags that some targets share. In them, ${SOURCE} and ${BUILD} stand for this arm's own folders.
struct BuildLine {
  std::vector<std::string> targets;
  std::string step;
  std::string flags;

  void describe(auto& field) {
    field("targets", targets,
          symbol_text("The CMake targets that use these flags; empty if that is not known."));
    field("step", step, generated_text("The language that is compiled (C, CXX), or `link`."));
    field("flags", flags, "The flags, quoted as for a shell.");
  }
};

struct Library : HashedFile {
  std::optional<std::string> code_sha256;

  void describe(auto& field) {
    HashedFile::describe(field);
    field("code_sha256", code_sha256,
          generated_text("As for the program; only for libraries of the build folder."));
  }
};

struct Dependency {
  std::string name;
  std::optional<std::string> version;
  std::optional<HashedFile> archive;

  void describe(auto& field) {
    field("name", name,
          symbol_text("A package that CMake found or fetched, or a static library that is linked."));
    field("version", version, "Its version, or the commit that was fetched.");
    field("archive", archive, "The static library, or the downloaded source archive.");
  }
};

// The program that one arm ran.
struct BuildFacts {
  std::string executable;
  std::string executable_sha256;
  std::int64_t executable_bytes = 0;
  std::optional<ProgramFormat> format;
  std::optional<HashedFile> interpreter;
  std::optional<std::string> build_id;
  std::optional<std::string> code_sha256;
  std::optional<SymbolSource> symbols;
  std::optional<HashedFile> debug_file;
  std::vector<std::string> instrumentation;
  std::optional<std::string> compiler;
  std::optional<std::string> cmake;
  std::optional<std::string> generator;
  std::optional<std::string> configuration;
  std::optional<std::string> target;
  std::optional<std::string> flags;
  std::optional<FlagSource> flags_from;
  std::vector<BuildLine> lines;
  std::map<std::string, std::string> configure_options;
  std::vector<Library> libraries;
  std::vector<Dependency> dependencies;

  void describe(auto& field) {
    field("executable", executable, "The program's path.");
    field("executable_sha256", executable_sha256, generated_text("SHA-256 of the program."));
    field("executable_bytes", executable_bytes, "Its size in bytes.");
    field("format", format, "What kind of file it is.");
    field("interpreter", interpreter, "The program that runs it, if it is a script.");
    field("build_id", build_id, generated_text("The linker's build id, in hexadecimal."));
    field(
        "code_sha256", code_sha256,
        generated_text("SHA-256 of its code, data and imports, without debug information and search paths."));
    field("symbols", symbols, "The best source of names for its addresses.");
    field("debug_file", debug_file, "The separate file that holds its debug information.");
    field("instrumentation", instrumentation, "The sanitisers and coverage counters that are built in.");
    field("compiler", compiler, symbol_text("The compiler and its version."));
    field("cmake", cmake, symbol_text("The version of CMake that configured the build."));
    field("generator", generator, symbol_text("CMake's generator."));
    field("configuration", configuration, "The build type, such as Release; empty if none was set.");
    field("target", target, symbol_text("The CMake target that the program is."));
    field("flags", flags, "The flags that most of its own sources were really compiled with.");
    field("flags_from", flags_from, "Where the flags were read.");
    field("lines", lines, "Each distinct compile and link line of the program and the targets it links.");
    field("configure_options", configure_options, "The options in CMake's cache.");
    field("libraries", libraries, "The shared libraries that it loads.");
    field("dependencies", dependencies, "Packages and static libraries.");
  }
};

}  // namespace assay

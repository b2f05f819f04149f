#pragma once

#include <cstdint>

#include "evidence/base/json/fields.hpp"

namespace assay {

// The best source of names that a module had.
enum class NameSource { debug_info, symbol_table, exported_names, none };
constexpr auto names_of(NameSource) {
  return enum_names("debug_info", "symbol_table", "exported_names", "none");
}

struct ProfileModule {
  std::string path;
  std::optional<std::string> build_id;
  NameSource symbols = NameSource::none;

  void describe(auto& field) {
    field("path", path, "The executable or library.");
    field("build_id", build_id, generated_text("Its GNU build id, in hexadecimal."));
    field("symbols", symbols, "Where its names came from; none if the file was gone or had changed.");
  }
};

// Why debug information that was built could not be read.
enum class DebugGap { dwo_file, dwp_file, compression };
constexpr auto names_of(DebugGap) { return enum_names("dwo_file", "dwp_file", "compression"); }

// One source line of one function. An inlined call has a frame of its own.
struct ProfileFrame {
  std::string function;
  std::optional<int> module;
  std::optional<std::string> file;
  std::optional<int> line;
  bool inlined = false;
  bool named = true;
  std::optional<std::string> parameters;
  std::optional<DebugGap> debug_gap;

  bool operator==(const ProfileFrame&) const = default;

  void describe(auto& field) {
    field("function", function,
          symbol_text("The demangled name, module+0xoffset where there is none, or a state in brackets."));
    field("module", module, "An index into modules; absent for generated code and for states.");
    field("file", file, "The source file; absent without debug information.");
    field("line", line,
          "The line in that file: of the sample in the innermost frame, of the call in others.");
    field("inlined", inlined, "Whether the function was inlined into the next frame.");
    field("named", named, "False if no symbol covers the address.");
    field("parameters", parameters,
          "Its parameter list, if the profile holds several overloads of the name.");
    field("debug_gap", debug_gap,
          "What kept its debug information from being read, so that inlined calls may be missing.");
  }
};

struct ProfileStack {
  std::vector<int> frames;
  bool complete = true;

  bool operator==(const ProfileStack&) const = default;

  void describe(auto& field) {
    field("frames", frames, "Indexes into frames, innermost first.");
    field("complete", complete, "False if callers may be missing.");
  }
};

// The distinct stacks of a profile of any kind, with names.
struct CallStacks {
  std::vector<ProfileModule> modules;
  std::vector<ProfileFrame> frames;
  std::vector<ProfileStack> stacks;

  void describe(auto& field) {
    field("modules", modules, "The files whose code appears in a stack.");
    field("frames", frames, "The distinct frames.");
    field("stacks", stacks, "The distinct stacks.");
  }
};

}  // namespace assay

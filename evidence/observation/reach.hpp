#pragma once

// What differs between the arms' machine code, and which cases reach it. A case that runs no changed function
// in the candidate, and is given the same words and files, does the same in the baseline. Only what differs
// is listed, so the size follows the change and the number of cases.

#include <cstdint>

#include "evidence/base/json/fields.hpp"

namespace assay {

// Why a case is measured although it may run no changed function. The comment says what the subject is.
enum class DoubtKind {
  no_baseline,     // none: the case is new, or is no comparison of arms that Assay has built
  budget,          // an absolute limit, which only a measurement can check
  invocation,      // what differs: "command", "environment", "setup", "cleanup", "test", ...
  file,            // a file or folder that the case uses, or looks for, and that differs
  flags,           // a compiler or linker option that one arm has
  libraries,       // a library that one arm loads, or that differs
  loader,          // what runs or is read with no call from the program, such as a list of initialisers
  not_comparable,  // why the code cannot be compared function by function
  placement,       // none: the layouts are as built, and addresses differ
  trace_failed,    // why the case's run tells nothing
  claim,           // none: a gain is claimed, which only a measurement can show
};
constexpr auto names_of(DoubtKind) {
  return enum_names("no_baseline", "budget", "invocation", "file", "flags", "libraries", "loader",
                    "not_comparable", "placement", "trace_failed", "claim");
}

struct Doubt {
  DoubtKind kind = DoubtKind::no_baseline;
  std::string subject;

  bool operator==(const Doubt&) const = default;

  void describe(auto& field) {
    field("kind", kind, "What is in doubt.");
    field("subject", subject, "The file, option or cause; may be empty.");
  }
};

// A program or shared library of the project.
struct ComparedImage {
  std::string path;
  std::optional<std::string> baseline_sha256;
  std::string candidate_sha256;
  std::int64_t functions = 0;
  std::vector<Doubt> doubts;

  void describe(auto& field) {
    field("path", path, "The candidate's file.");
    field("baseline_sha256", baseline_sha256,
          generated_text("SHA-256 of the baseline's file; absent if it has none."));
    field("candidate_sha256", candidate_sha256, generated_text("SHA-256 of the candidate's file."));
    field("functions", functions, "How many functions the candidate's has.");
    field("doubts", doubts, "They hold for every case that loads it.");
  }
};

enum class CodeChange { code, data, added, removed };
constexpr auto names_of(CodeChange) { return enum_names("code", "data", "added", "removed"); }

// A function of the machine code, with all that was inlined into it.
struct ChangedFunction {
  std::string name;
  int image = 0;
  CodeChange change = CodeChange::code;
  std::optional<std::string> data;

  void describe(auto& field) {
    field("name", name, symbol_text("Its name, demangled."));
    field("image", image, "The index of its program or library in `images`.");
    field("change", change, "Whether its own code differs or data that it refers to, or one arm lacks it.");
    field("data", data, symbol_text("The variable, table or constant that differs, if it has a name."));
  }
};

// A function of the source whose lines were edited, and whose edit changed machine code.
struct EditedFunction {
  std::string name;
  std::optional<std::string> file;
  std::optional<int> line;
  std::vector<int> compiled_into;

  bool operator==(const EditedFunction&) const = default;

  void describe(auto& field) {
    field("name", name, symbol_text("Its name, demangled."));
    field("file", file, "Its source file, from the top of the repository.");
    field("line", line, "Its first edited line in the candidate.");
    field("compiled_into", compiled_into,
          "The indices in `changed` of itself and the functions that it was inlined into.");
  }
};

// How it is known what a case reaches.
enum class ReachBasis {
  unknown,    // it did not run to its end; `reached` holds what was seen until then
  same_code,  // it did not run: none of its images has a change, and no file that it could read differs
  run,        // it ran once as written, with a trap on every function
  cache,      // it did so earlier, and every function and file that it used then is still the same
};
constexpr auto names_of(ReachBasis) { return enum_names("unknown", "same_code", "run", "cache"); }

struct CaseReach {
  std::string name;
  ReachBasis basis = ReachBasis::unknown;
  std::vector<int> images;
  std::optional<std::int64_t> functions;
  std::optional<std::int64_t> files;
  std::vector<int> reached;
  std::vector<Doubt> doubts;

  void describe(auto& field) {
    field("name", name, symbol_text("The name of the case's record."));
    field("basis", basis, "How it is known what the case reaches.");
    field("images", images, "The indices in `images` of the programs and libraries that it loads.");
    field("functions", functions, "How many of their functions it ran; absent if it did not run.");
    field("files", files, "How many files and folders of the project it used, which were compared.");
    field("reached", reached, "The indices in `changed` of the functions that it ran.");
    field("doubts", doubts, "What else may make its arms differ.");
  }
};

struct ReachFacts {
  std::vector<ComparedImage> images;
  std::vector<ChangedFunction> changed;
  std::vector<EditedFunction> edited;
  std::vector<CaseReach> cases;

  void describe(auto& field) {
    field("images", images, "The project's programs and libraries that the cases load.");
    field("changed", changed, "The functions in them that differ between the arms.");
    field("edited", edited, "The functions of the source whose edits made them differ.");
    field("cases", cases, "What each case reaches.");
  }
};

}  // namespace assay

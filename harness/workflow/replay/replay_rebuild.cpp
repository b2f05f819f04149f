#include "harness/workflow/replay/replay_rebuild.hpp"

#include <algorithm>

#include "evidence/base/paths.hpp"
#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/installation.hpp"
#include "harness/project/arms/checkout.hpp"
#include "harness/project/arms/cmake_build.hpp"
#include "harness/project/arms/mirrored_options.hpp"
#include "harness/project/model/revision.hpp"
#include "harness/provenance/redaction.hpp"

namespace assay {
namespace {

// A secret was not stored, and a tool or folder of the other machine may not be here. CMake then chooses for
// itself.
bool can_be_set_here(const std::string& value) {
  if (contains(value, "${SECRET}") || contains(value, "${HOST}")) return false;
  const bool is_one_path = value.starts_with('/') && value.find_first_of("; ") == std::string::npos;
  return !is_one_path || is_present(value);
}

bool is_varied(const BuildFacts& recorded, const std::string& name) {
  const auto varied = recorded.configure_options.find(kVariedOptions);
  return varied != recorded.configure_options.end() &&
         std::ranges::count(split(varied->second, ';'), name) > 0;
}

// Such as ccache, which this machine may lack, and which leaves the program as it is.
bool is_launcher(const std::string& name) {
  return name.starts_with("CMAKE_") &&
         (name.ends_with("_COMPILER_LAUNCHER") || name.ends_with("_LINKER_LAUNCHER"));
}

// Absent if it cannot be set. A variant's compiler may lie elsewhere on this machine.
std::optional<std::string> value_here(const Rebuild& rebuild, const std::string& name,
                                      const std::string& stored) {
  if (is_launcher(name) && !is_varied(*rebuild.recorded, name)) return std::nullopt;
  const Redaction::Folders own{rebuild.source(), rebuild.build()};
  std::string value = restore_paths(stored, {.main = own, .baseline = own});
  const bool is_in_rebuild = value.starts_with(rebuild.folder.native());
  if (is_in_rebuild || can_be_set_here(value)) return value;
  if (!name.ends_with("_COMPILER") || !is_varied(*rebuild.recorded, name)) return std::nullopt;
  return find_program(fs::path(value).filename());
}

// CMAKE_CXX_FLAGS_DEBUG says nothing about a Release build, and would only crowd the line that the user
// approves.
bool is_for_other_configuration(const std::string& name, std::string configuration) {
  for (char& c : configuration) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return name.starts_with("CMAKE_") && contains(name, "_FLAGS_") && !name.ends_with("_" + configuration);
}

Command configure_line(const Rebuild& rebuild) {
  const BuildFacts& recorded = *rebuild.recorded;
  Command command{"cmake", "-S", rebuild.source(), "-B", rebuild.build()};
  if (recorded.generator && (!contains(*recorded.generator, "Ninja") || find_program("ninja"))) {
    command.push_back("-G" + *recorded.generator);
  }
  std::map<std::string, std::string> options = recorded.configure_options;
  if (recorded.configuration) options.emplace("CMAKE_BUILD_TYPE", *recorded.configuration);
  for (const auto& [name, stored] : options) {
    if (is_for_other_configuration(name, recorded.configuration.value_or(""))) continue;
    if (const auto value = value_here(rebuild, name, stored)) command.push_back(define_option(name, *value));
  }
  // Wherever the original found Assay's package, this machine need not have it there.
  const fs::path package = own_executable().parent_path().parent_path() / "lib" / "cmake" / "Assay";
  if (is_present(package / "AssayConfig.cmake"))
    command.push_back(define_option("Assay_DIR:PATH", package.native()));
  if (rebuild.is_relinkable) std::ranges::move(relinkable_options(), std::back_inserter(command));
  return command;
}

Command build_line(const Rebuild& rebuild) {
  Command command{"cmake", "--build", rebuild.build()};
  std::ranges::move(parallel_options(), std::back_inserter(command));
  const std::string configuration = rebuild.recorded->configuration.value_or("");
  if (!configuration.empty()) command.insert(command.end(), {"--config", configuration});
  if (rebuild.targets.contains("")) return command;
  for (const auto& target : rebuild.targets) command.insert(command.end(), {"--target", target});
  return command;
}

// Every line, since each is code that will be compiled and run.
void add_patch_steps(const std::string& patch, std::vector<std::string>& steps) {
  steps.emplace_back("apply the stored patch:");
  for (const auto& line : split_lines(patch)) steps.push_back("  | " + replace_all(line, "\t", "    "));
}

// For a path that comes from the record.
bool stays_in_checkout(const fs::path& recorded) {
  const fs::path path = recorded.lexically_normal();
  return !path.empty() && !path.is_absolute() && *path.begin() != ".." && *path.begin() != ".git";
}

void require_plain_harness(const HarnessFacts& harness) {
  for (const auto& file : harness.files) {
    if (!stays_in_checkout(file.path))
      throw Error("the harness file {} lies outside the project", printable(file.path));
  }
}

}  // namespace

fs::path recorded_project_folder(const SourceFacts& source) {
  if (!source.project_folder) return {};
  if (!stays_in_checkout(*source.project_folder))
    throw Error("its project folder {} lies outside the repository", printable(*source.project_folder));
  return fs::path(restore_paths(*source.project_folder, {})).lexically_normal();
}

Rebuild rebuild_of(const fs::path& user_source, const SourceFacts& source, const std::string& commit) {
  const bool is_hash =
      commit.size() >= 40 && commit.find_first_not_of("0123456789abcdef") == std::string::npos;
  if (!is_hash)
    throw Error("the record's commit '{}' is not a commit's hash", abbreviate(printable(commit), 70));
  Rebuild rebuild{resolved(require_repository(user_source)), recorded_project_folder(source), commit};
  if (!Git(rebuild.repository).commit_of(commit)) {
    throw Error("{} does not have the commit {}; fetch the branch that holds it", user_source.string(),
                commit);
  }
  // Release 0.1 stored no such folder, so the user names it.
  if (rebuild.project.empty() && resolved(user_source) != rebuild.repository)
    rebuild.project = resolved(user_source).lexically_relative(rebuild.repository);
  return rebuild;
}

void require_varied_options(const Rebuild& rebuild) {
  for (const auto& [name, stored] : rebuild.recorded->configure_options) {
    if (!is_varied(*rebuild.recorded, name) || value_here(rebuild, name, stored)) continue;
    throw Error("it was built with {}={}, which {}, and without that it would be another variant",
                printable(name), printable(stored),
                contains(stored, "${SECRET}") ? "was not stored" : "this machine lacks");
  }
}

std::vector<std::string> steps_of(const Rebuild& rebuild) {
  std::vector<std::string> steps{fmt::format(
      "check out {} into {}", commit_title(Git(rebuild.repository), rebuild.commit), rebuild.top().string())};
  if (rebuild.patch) add_patch_steps(*rebuild.patch, steps);
  if (rebuild.harness) {
    require_plain_harness(*rebuild.harness);
    for (const auto& file : rebuild.harness->files)
      steps.push_back("copy the candidate's " + file.path + " over it");
  }
  if (rebuild.recorded)
    steps.insert(steps.end(),
                 {quote_shell_words(configure_line(rebuild)), quote_shell_words(build_line(rebuild))});
  return steps;
}

void carry_out(const Rebuild& rebuild) {
  const std::string name = "commit " + rebuild.commit.substr(0, 10);
  announce("rebuilding " + name);
  fs::create_directories(rebuild.folder);
  check_out(rebuild.repository, rebuild.commit, rebuild.top());
  if (rebuild.patch) Git(rebuild.top()).output({"apply", "--index", "--whitespace=nowarn"}, *rebuild.patch);
  if (rebuild.harness) lay_harness_over(*rebuild.harness, rebuild.harness_top, rebuild.top());
  if (!rebuild.recorded) return;
  if (!is_present(rebuild.source() / "CMakeLists.txt")) {
    throw Error("{} has no {}; name the folder of the project's CMakeLists.txt with --source", name,
                printable((rebuild.project / "CMakeLists.txt").string()));
  }
  request_build_model(rebuild.build());
  run_cmake(configure_line(rebuild), "configure " + name);
  run_cmake(build_line(rebuild), "build " + name);
}

}  // namespace assay

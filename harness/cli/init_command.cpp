#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"
#include "harness/cli/subcommand.hpp"
#include "harness/os/installation.hpp"
#include "harness/project/model/git.hpp"
#include "harness/starter/proposal.hpp"

namespace assay {
namespace {

StartRequest start_request_of(const Arguments& arguments) {
  StartRequest request{.preset = arguments.preset,
                       .archive_url = arguments.value("--url"),
                       .archive_sha256 = arguments.value("--sha256")};
  if (const auto name = arguments.value("--ci")) {
    request.ci = enum_named<WantedCi>(*name);
    if (!request.ci) throw Error("--ci: '{}' is not one of {}", printable(*name), all_names<WantedCi>());
  }
  const auto& url = request.archive_url;
  const auto& digest = request.archive_sha256;
  if (url.has_value() != digest.has_value()) throw Error("--url and --sha256 go together");
  if (url && !contains(*url, "://")) throw Error("--url: '{}' is no URL", printable(*url));
  if (digest &&
      (digest->size() != 64 || digest->find_first_not_of("0123456789abcdefABCDEF") != std::string::npos))
    throw Error("--sha256 takes the 64 hexadecimal digits from the archive's .sha256 file");
  return request;
}

std::string path_from_here(const fs::path& path) {
  return printable(is_within(path, resolved(".")) ? path.lexically_relative(resolved(".")).string()
                                                  : path.string());
}

std::string first_few(const std::vector<std::string>& names) {
  constexpr std::ptrdiff_t kMostNamed = 6;
  const auto shown = std::min(std::ssize(names), kMostNamed);
  const std::string more =
      shown < std::ssize(names) ? fmt::format(" and {} more", std::ssize(names) - shown) : "";
  return printable(join({names.begin(), names.begin() + shown}, ", ")) + more;
}

void print_survey(const ProjectSurvey& survey) {
  fmt::print("Found {} and {}.\n", counted(std::ssize(survey.benchmarks), "benchmark program"),
             counted(std::ssize(survey.tests), "test"));
  for (const FoundBenchmark& benchmark : survey.benchmarks) {
    fmt::print("  {}: {}, in {}{}\n", benchmark.target, benchmark.library,
               printable(benchmark.source.string()), benchmark.is_registered ? "; registered" : "");
  }
  if (!survey.tests.empty()) fmt::print("  tests: {}\n", first_few(survey.tests));
  if (!survey.registrations.empty()) fmt::print("Registered already: {}\n", first_few(survey.registrations));
  if (!survey.options_off.empty())
    fmt::print("These options are off, and may hold more: {}\n", first_few(survey.options_off));
  if (survey.build_type.empty() || survey.build_type == "Debug")
    fmt::print("This build may not be optimised. Measure one with -DCMAKE_BUILD_TYPE=Release.\n");
}

void print_indented(const std::string& text) {
  for (const std::string& line : split_lines(text)) fmt::print("{}{}\n", line.empty() ? "" : "    ", line);
}

void print_proposal(const ProjectSurvey& survey, const Proposal& proposal) {
  if (proposal.cmake_lines) {
    fmt::print("\nAdd to the end of {}:\n\n", path_from_here(survey.source_folder / "CMakeLists.txt"));
    print_indented(proposal.cmake_lines->content);
  }
  std::vector<std::string> unshown;
  for (const ProposedFile& file : proposal.ci_files) {
    if (file.is_shown) {
      fmt::print("\nAdd as {}:\n\n", path_from_here(file.path));
      print_indented(file.content);
    } else {
      unshown.push_back(path_from_here(file.path));
    }
  }
  if (!proposal.cmake_lines && proposal.ci_files.empty()) return;
  fmt::print("\nNothing was written. --write makes the files");
  fmt::print("{}.\n", unshown.empty() ? "" : ", and those that go with them:\n  " + join(unshown, " and "));
}

void write_unless_present(const ProposedFile& file) {
  if (fs::exists(fs::symlink_status(file.path))) {
    const bool is_same = try_read_file(file.path) == file.content;
    fmt::print("Kept {}, which {}.\n", path_from_here(file.path),
               is_same ? "is as proposed" : "differs from the proposal; remove it to get that");
    return;
  }
  fs::create_directories(file.path.parent_path());
  write_file_atomically(file.path, file.content);
  const auto ignored =
      Git(file.path.parent_path())
          .line({"ls-files", "--others", "--ignored", "--exclude-standard", "--", file.path.filename()});
  fmt::print("Wrote {}.{}\n", path_from_here(file.path),
             ignored ? " The project has git ignore it, so add it with `git add --force`." : "");
}

void write_proposal(const Proposal& proposal) {
  fmt::print("\n");
  if (proposal.cmake_lines) write_unless_present(*proposal.cmake_lines);
  for (const ProposedFile& file : proposal.ci_files) write_unless_present(file);
}

void print_next_steps(const ProjectSurvey& survey, const Proposal& proposal, const Arguments& arguments) {
  const std::string build = printable(quote_shell_words({arguments.value("--build").value_or("build")}));
  const std::string package = own_executable().parent_path().parent_path() / "lib/cmake/Assay";
  fmt::print("\nNext:\n");
  if (proposal.cmake_lines && arguments.has("--write")) {
    fmt::print("- Add to the end of {}: include({})\n",
               path_from_here(survey.source_folder / "CMakeLists.txt"),
               proposal.cmake_lines->path.filename().string());
  }
  fmt::print("- Gate your uncommitted changes:\n");
  if (survey.registrations.empty())
    fmt::print("    cmake {} {}\n", printable(quote_shell_words({"-DAssay_DIR=" + package})), build);
  fmt::print(
      "    cmake --build {0} --config {1}\n    ASSAY_BASELINE=HEAD ctest --test-dir {0} -C {1} -L perf "
      "--output-on-failure\n",
      build, printable(survey.build_type.empty() ? "Release" : survey.build_type));
  if (!survey.repository) fmt::print("- That, and a gate in CI, need a git repository, which this is not.\n");
  if (proposal.ci_files.empty()) return;
  if (!arguments.has("--url")) {
    fmt::print(
        "- Put Assay's archive where CI can download it, and fill in its URL and SHA-256, or give them\n"
        "  to this command as --url and --sha256.\n");
  }
  fmt::print("- Add the packages and CMake options that your project needs to {}.\n",
             path_from_here(proposal.ci_files.front().path));
  fmt::print("- {}\n", proposal.ci == WantedCi::github
                           ? "Make `performance` a required check."
                           : "Add to .gitlab-ci.yml: include: [.gitlab/assay.yml]");
}

int run_init(const Arguments& arguments) {
  const StartRequest request = start_request_of(arguments);
  const ProjectSurvey survey =
      survey_project(arguments.value("--build").value_or("build"), arguments.value("--config").value_or(""));
  print_survey(survey);
  const Proposal proposal = propose(survey, request);
  if (!proposal.cmake_lines && survey.registrations.empty()) {
    fmt::print(
        "\nThere is nothing to propose{}. Any program can be a workload:\n\n"
        "    assay_add_workload(NAME example COMMAND {} ARGUMENT...)\n",
        arguments.has("--write") ? ", so nothing was written" : "",
        survey.programs.empty() ? "PROGRAM" : survey.programs.front());
    return 0;
  }
  arguments.has("--write") ? write_proposal(proposal) : print_proposal(survey, proposal);
  print_next_steps(survey, proposal, arguments);
  return 0;
}

}  // namespace

Subcommand init_command() {
  return {"init",
          "Find a build's benchmarks and tests, and propose the CMake lines and the CI workflow",
          "",
          {{"--build", "BUILD", "A configured build folder; it need not be built (build)", false, "-B"},
           {"--config", "NAME", "The configuration of a multi-config build (Release)"},
           with_choices({"--ci", "NAME", "github, gitlab or none; by default as the repository suggests"},
                        all_names<WantedCi>()),
           {"--url", "URL", "Where CI downloads Assay's archive from"},
           {"--sha256", "HEX", "That archive's SHA-256"},
           {"--write", "", "Make the proposed files; none that exists is changed"}},
          run_init};
}

}  // namespace assay

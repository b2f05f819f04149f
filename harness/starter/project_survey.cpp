#include "harness/starter/project_survey.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "evidence/base/paths.hpp"
#include "evidence/base/text.hpp"
#include "harness/project/arms/cmake_build.hpp"
#include "harness/project/model/ctest_listing.hpp"
#include "harness/project/model/file_kinds.hpp"
#include "harness/project/model/git.hpp"
#include "harness/workflow/ctest/ctest_manifest.hpp"

namespace assay {
namespace {

std::string in_capitals(std::string text) {
  for (char& c : text) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return text;
}

// `folder` is below the project's source or build folder, and relative to it.
bool is_vendored(const fs::path& folder, const fs::path& source_folder) {
  constexpr std::string_view kNames =
      " .. 3RDPARTY _DEPS DEPS EXTERN EXTERNAL EXTERNALS SUBPROJECTS THIRD-PARTY THIRD_PARTY THIRDPARTY "
      "VENDOR ";
  fs::path so_far = source_folder;
  for (const fs::path& name : folder) {
    if (name == "." || name.empty()) continue;
    so_far /= name;
    if (contains(kNames, " " + in_capitals(name) + " ") || is_present(so_far / ".git")) return true;
  }
  return false;
}

// Without comments and blanks. A `/*` in a text is rare enough to be told by the lack of its end.
std::string bare_code(std::string_view text) {
  std::string code;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    const auto comment_end = rest.starts_with("/*") ? rest.find("*/", 2) : std::string_view::npos;
    if (rest.starts_with("//")) {
      at += std::min(rest.find('\n'), rest.size());
    } else if (comment_end != std::string_view::npos) {
      at += comment_end + 1;
    } else if (std::isspace(static_cast<unsigned char>(rest[0])) == 0) {
      code += rest[0];
    }
  }
  return code;
}

std::optional<std::string> library_used_in(const fs::path& file) {
  const std::string code = bare_code(try_read_file(file).value_or(""));
  const auto has_any = [&](std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return contains(code, part); });
  };
  // A library's own header, where a target lists it, defines what others use.
  if (has_any({"#defineBENCHMARK(", "#defineANKERL_NANOBENCH_VERSION"})) return std::nullopt;
  if (has_any({"benchmark::State", "benchmark/benchmark.h"}) &&
      has_any({"BENCHMARK(", "BENCHMARK_", "RegisterBenchmark("}))
    return "Google Benchmark";
  if (has_any({"BENCHMARK(\"", "BENCHMARK_ADVANCED("}) || (has_any({"TEST_CASE"}) && has_any({"BENCHMARK("})))
    return "Catch2";
  if (has_any({"nanobench"}) && has_any({".run(", "->run("})) return "nanobench";
  return std::nullopt;
}

std::optional<FoundBenchmark> benchmark_in(const ModelTarget& program, const BuildModel& model,
                                           const fs::path& source_folder) {
  for (const ModelTarget& part : model.with_libraries(program)) {
    // A linker leaves out those members of an archive that only register something.
    if (part.name != program.name && part.type != "OBJECT_LIBRARY") continue;
    for (const fs::path& file : part.sources) {
      if (auto library = is_code(file) ? library_used_in(file) : std::nullopt)
        return FoundBenchmark{program.name, std::move(*library), file.lexically_relative(source_folder)};
    }
  }
  return std::nullopt;
}

// Gives the files of the benchmarks.
std::set<fs::path> add_programs(const CMakeCache& cache, const BuildModel& model, ProjectSurvey& survey) {
  std::set<fs::path> benchmark_files;
  for (const ModelTarget& target : model.linked_targets()) {
    const bool is_fetched = cache.build_folder() != cache.source_folder() &&
                            is_within(target.source_folder, cache.build_folder()) &&
                            !is_within(cache.source_folder(), cache.build_folder());
    if (target.type != "EXECUTABLE" || is_fetched ||
        is_vendored(target.folder.lexically_relative(cache.build_folder()), cache.source_folder()))
      continue;
    if (auto benchmark = benchmark_in(target, model, cache.source_folder())) {
      survey.benchmarks.push_back(std::move(*benchmark));
      benchmark_files.insert(*target.artifact);
    } else {
      survey.programs.push_back(target.name);
    }
  }
  return benchmark_files;
}

void add_tests(const CMakeCache& cache, const std::string& configuration,
               const std::set<fs::path>& benchmark_files, ProjectSurvey& survey) {
  for (const ListedTest& test : list_ctest_tests(cache, configuration)) {
    const fs::path folder = fs::path(test.working_directory).lexically_normal();
    const bool is_foreign =
        is_within(folder, cache.build_folder()) &&
        is_vendored(folder.lexically_relative(cache.build_folder()), cache.source_folder());
    if (is_foreign || test.is_disabled || !test.fixtures_cleanup.empty() ||
        benchmark_files.contains(test.command.at(0)))
      continue;
    const auto unbuilt = undiscovered_target(test);
    survey.tests.push_back(unbuilt ? "those of " + *unbuilt : test.name);
  }
}

void add_registrations(const CMakeCache& cache, ProjectSurvey& survey) {
  for (const auto& [name, manifests] : manifests_by_name(cache.build_folder())) {
    survey.registrations.push_back(name);
    const auto words = read_manifest(manifests.front());
    for (FoundBenchmark& benchmark : survey.benchmarks)
      benchmark.is_registered |= std::ranges::count(words, benchmark.target) > 0;
  }
}

void add_options(const CMakeCache& cache, ProjectSurvey& survey) {
  for (const auto& [name, entry] : cache.entries) {
    const std::string word = in_capitals(name);
    const auto starts = [&](const char* start) { return word.starts_with(start); };
    const bool is_of_library =
        std::ranges::any_of(std::array{"ASSAY_", "BENCHMARK_", "CATCH_", "CMAKE_", "FETCHCONTENT_", "GMOCK_",
                                       "GTEST_", "INSTALL_"},
                            starts);
    const bool is_about_them = contains(word, "BENCH") || word.ends_with("TEST") || word.ends_with("TESTS") ||
                               word.ends_with("TESTING");
    if (entry.type == "BOOL" && is_about_them && !is_of_library)
      (cache.is_on(name) ? survey.options_on : survey.options_off).push_back(name);
  }
}

void add_repository_facts(ProjectSurvey& survey) {
  const Git git(survey.source_folder);
  survey.repository = git.top();
  survey.origin_url = git.line({"config", "--get", "remote.origin.url"}).value_or("");
  constexpr std::string_view kOrigin = "refs/remotes/origin/";
  const auto known = git.line({"symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"});
  if (known && known->starts_with(kOrigin)) {
    survey.default_branch = known->substr(kOrigin.size());
  } else if (!git.commit_of("refs/heads/main")) {
    survey.default_branch = git.commit_of("refs/heads/master")
                                ? "master"
                                : git.line({"symbolic-ref", "--quiet", "--short", "HEAD"}).value_or("main");
  }
}

}  // namespace

ProjectSurvey survey_project(const fs::path& build_folder, const std::string& configuration) {
  const CMakeCache cache = require_build_folder(build_folder);
  ProjectSurvey survey{.source_folder = resolved(cache.source_folder()),
                       .build_type = choose_configuration(cache, configuration)};
  const auto benchmark_files = add_programs(cache, require_build_model(cache, survey.build_type), survey);
  add_tests(cache, survey.build_type, benchmark_files, survey);
  add_registrations(cache, survey);
  add_options(cache, survey);
  add_repository_facts(survey);
  return survey;
}

}  // namespace assay

#pragma once

#include <vector>

#include "evidence/base/files.hpp"

namespace assay {

struct FoundBenchmark {
  std::string target;
  std::string library;  // "Google Benchmark", "Catch2" or "nanobench"
  fs::path source;      // the first that shows it, from the project's folder
  bool is_registered = false;
};

// What a project has that could be measured. What belongs to the libraries that it vendors or fetches is left
// out.
struct ProjectSurvey {
  fs::path source_folder;
  std::optional<fs::path> repository;  // its top
  std::string default_branch = "main";
  std::string origin_url;
  std::string build_type;

  std::vector<FoundBenchmark> benchmarks;
  std::vector<std::string> tests;     // but for those that run a benchmark
  std::vector<std::string> programs;  // the other executable targets
  std::vector<std::string> registrations;

  // The project's options that are named after benchmarks or tests.
  std::vector<std::string> options_on;
  std::vector<std::string> options_off;
};

// The build need not have been built. If CMake has not described it yet, it is configured again. Throws
// Error.
ProjectSurvey survey_project(const fs::path& build_folder, const std::string& configuration);

}  // namespace assay

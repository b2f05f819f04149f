#pragma once

#include "evidence/base/json/fields.hpp"
#include "harness/starter/project_survey.hpp"

namespace assay {

enum class WantedCi { github, gitlab, none };
constexpr auto names_of(WantedCi) { return enum_names("github", "gitlab", "none"); }

struct StartRequest {
  std::optional<WantedCi> ci;  // by default, as the repository suggests
  std::optional<std::string> preset;
  std::optional<std::string> archive_url;
  std::optional<std::string> archive_sha256;
};

struct ProposedFile {
  fs::path path;
  std::string content;
  bool is_shown = true;  // if not, it is the same for every project
};

struct Proposal {
  std::optional<ProposedFile> cmake_lines;  // absent if there is nothing more to register
  WantedCi ci = WantedCi::none;
  std::vector<ProposedFile> ci_files;
};

// A project with nothing to measure, or outside a repository, gets no CI files.
Proposal propose(const ProjectSurvey& survey, const StartRequest& request);

}  // namespace assay

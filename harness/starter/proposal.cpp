#include "harness/starter/proposal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "evidence/base/json/value.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

// An option may switch a target off. The gate then reports its cases as removed.
std::string registration_lines(const ProjectSurvey& survey) {
  std::string lines;
  for (const FoundBenchmark& benchmark : survey.benchmarks) {
    if (!benchmark.is_registered)
      lines += fmt::format("  if(TARGET {0})\n    assay_add_benchmarks({0})\n  endif()\n", benchmark.target);
  }
  if (survey.benchmarks.empty() && survey.registrations.empty() && !survey.tests.empty()) {
    lines =
        "  # Narrow this to tests that run for 50 ms or more. Add CONCURRENT if two copies of each may run "
        "at once.\n"
        "  assay_add_tests(REGEX \".\")\n";
  }
  return lines;
}

// A JSON text is a YAML one too.
std::string yaml_text(const std::string& text) {
  return std::string(trim(json::write(valid_utf8(text), json::Layout::compact)));
}

std::string ci_template(const std::string& name, const StartRequest& request) {
  const std::map<std::string_view, std::string_view> templates{
#include "ci_templates.inc"
  };
  std::string text(templates.at(name));
  if (request.archive_url) text = replace_all(text, "URL-OF-THE-ARCHIVE", yaml_text(*request.archive_url));
  if (request.archive_sha256)
    text = replace_all(text, "SHA256-OF-THE-ARCHIVE", yaml_text(*request.archive_sha256));
  return text;
}

// The action's inputs, which are also the options of `assay ci gate`.
std::map<std::string, std::string> gate_settings(const ProjectSurvey& survey, const StartRequest& request) {
  std::map<std::string, std::string> settings;
  const fs::path source = survey.source_folder.lexically_relative(*survey.repository);
  if (source != ".") settings["source"] = source;
  if (request.preset) settings["preset"] = *request.preset;
  // They may be off by default, and some projects build their benchmarks only with their tests.
  std::vector<std::string> options;
  options.reserve(survey.options_on.size());
  for (const std::string& name : survey.options_on) options.push_back("-D" + name + "=ON");
  if (!options.empty()) settings["cmake-options"] = quote_shell_words(options);
  return settings;
}

bool has_submodules(const ProjectSurvey& survey) { return is_present(*survey.repository / ".gitmodules"); }

std::vector<ProposedFile> github_files(const ProjectSurvey& survey, const StartRequest& request) {
  std::string workflow = replace_all(ci_template("github.yml", request), "branches: [main]",
                                     "branches: [" + yaml_text(survey.default_branch) + "]");
  const std::string last_of_checkout = "          persist-credentials: false\n";
  if (has_submodules(survey))
    workflow =
        replace_all(workflow, last_of_checkout, last_of_checkout + "          submodules: recursive\n");
  for (const auto& [name, value] : gate_settings(survey, request))
    workflow += fmt::format("          {}: {}\n", name, yaml_text(value));
  const fs::path folder = *survey.repository / ".github";
  return {{folder / "workflows/assay.yml", workflow},
          {folder / "workflows/assay-comment.yml", ci_template("github-comment.yml", request), false},
          {folder / "actions/assay/action.yml", ci_template("action.yml", {}), false}};
}

std::vector<ProposedFile> gitlab_files(const ProjectSurvey& survey, const StartRequest& request) {
  std::string jobs = ci_template("gitlab.yml", request);
  const std::string depth = "    GIT_DEPTH: \"0\"\n";
  if (has_submodules(survey))
    jobs = replace_all(jobs, depth, depth + "    GIT_SUBMODULE_STRATEGY: recursive\n");
  const auto settings = gate_settings(survey, request);
  const auto add_options = [&](const std::string& step) {
    const std::string plain = "$ASSAY_PREFIX/bin/assay ci " + step;
    std::string line = plain;
    for (const auto& [name, value] : settings) {
      if (step == "gate" || name == "source") line += " " + quote_shell_words({"--" + name, value});
    }
    if (line != plain) jobs = replace_all(jobs, plain, yaml_text(line));
  };
  add_options("prepare");
  add_options("gate");
  return {{*survey.repository / ".gitlab/assay.yml", jobs}};
}

WantedCi likely_ci(const ProjectSurvey& survey) {
  if (contains(survey.origin_url, "github")) return WantedCi::github;
  const bool is_on_gitlab =
      contains(survey.origin_url, "gitlab") || is_present(*survey.repository / ".gitlab-ci.yml");
  return is_on_gitlab ? WantedCi::gitlab : WantedCi::github;
}

}  // namespace

Proposal propose(const ProjectSurvey& survey, const StartRequest& request) {
  Proposal proposal;
  if (const std::string lines = registration_lines(survey); !lines.empty()) {
    proposal.cmake_lines = {
        survey.source_folder / "AssayWorkloads.cmake",
        "find_package(Assay QUIET)\nif(Assay_FOUND)\n  enable_testing()\n" + lines + "endif()\n"};
  }
  if (!survey.repository || (!proposal.cmake_lines && survey.registrations.empty())) return proposal;
  proposal.ci = request.ci.value_or(likely_ci(survey));
  if (proposal.ci == WantedCi::github) proposal.ci_files = github_files(survey, request);
  if (proposal.ci == WantedCi::gitlab) proposal.ci_files = gitlab_files(survey, request);
  return proposal;
}

}  // namespace assay

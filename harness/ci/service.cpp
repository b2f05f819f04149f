#include "harness/ci/service.hpp"

#include <algorithm>
#include <array>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"

namespace assay {

CiService ci_service() {
  if (environment_variable("GITHUB_ACTIONS") == "true") return CiService::github;
  if (environment_variable("GITLAB_CI") == "true") return CiService::gitlab;
  throw Error(
      "`assay ci` runs in a job of GitHub Actions or GitLab CI. Elsewhere a gate is: "
      "ASSAY_BASELINE=origin/main... ctest --test-dir build -L perf");
}

std::string service_variable(const char* name) {
  if (auto value = environment_variable(name)) return *value;
  throw Error("{} is not set", name);
}

std::optional<std::string> text_at(const json::Value& object, std::string_view path) {
  const json::Value* value = &object;
  for (const std::string& key : split(path, '.')) {
    const bool is_first_item = key == "0" && value->is_array() && !value->as_array().empty();
    value = is_first_item ? &value->as_array().front() : value->find(key);
    if (value == nullptr) return std::nullopt;
  }
  if (value->is_integer()) return std::to_string(value->as_integer());
  return value->is_string() ? std::optional(value->as_string()) : std::nullopt;
}

GithubEvent::GithubEvent()
    : name_(service_variable("GITHUB_EVENT_NAME")),
      payload_(json::parse_lenient(read_file(service_variable("GITHUB_EVENT_PATH")))) {}

std::optional<std::string> GithubEvent::find(std::string_view path) const { return text_at(payload_, path); }

std::string GithubEvent::at(std::string_view path) const {
  if (auto text = find(path)) return *text;
  throw Error("the {} event has no {}", printable(name_), path);
}

std::optional<std::string> run_page_url() {
  if (ci_service() == CiService::gitlab) return environment_variable("CI_PIPELINE_URL");
  const auto server = environment_variable("GITHUB_SERVER_URL");
  const auto repository = environment_variable("GITHUB_REPOSITORY");
  const auto run = environment_variable("GITHUB_RUN_ID");
  if (!server || !repository || !run) return std::nullopt;
  return fmt::format("{}/{}/actions/runs/{}", *server, *repository, *run);
}

Environment without_service_access(Environment environment) {
  constexpr std::array kTokens{kCiTokenVariable,
                               "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
                               "ACTIONS_RUNTIME_TOKEN",
                               "CI_DEPENDENCY_PROXY_PASSWORD",
                               "CI_DEPLOY_PASSWORD",
                               "CI_JOB_JWT",
                               "CI_JOB_JWT_V1",
                               "CI_JOB_JWT_V2",
                               "CI_JOB_TOKEN",
                               "CI_REGISTRY_PASSWORD",
                               "CI_REPOSITORY_URL",
                               "GH_ENTERPRISE_TOKEN",
                               "GH_TOKEN",
                               "GITHUB_TOKEN",
                               "GITLAB_TOKEN"};
  constexpr std::size_t kShortestToken = 8;  // anything shorter would match by chance
  std::vector<std::string> tokens;
  for (const char* name : kTokens) {
    const auto removed = environment.extract(name);
    if (removed && removed.mapped().size() >= kShortestToken) tokens.push_back(removed.mapped());
  }
  std::erase_if(environment, [&](const auto& variable) {
    return std::ranges::any_of(tokens, [&](const auto& token) { return contains(variable.second, token); });
  });
  for (const char* name :
       {"GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY"})
    environment.erase(name);
  return environment;
}

}  // namespace assay

#include "harness/ci/job_change.hpp"

#include "evidence/base/text.hpp"
#include "harness/ci/rest_api.hpp"
#include "harness/ci/service.hpp"

namespace assay {
namespace {

// Both services write zeros for "none".
std::optional<std::string> commit_named(const std::optional<std::string>& id) {
  if (!id || id->find_first_not_of('0') == std::string::npos) return std::nullopt;
  if ((id->size() != 40 && id->size() != 64) ||
      id->find_first_not_of("0123456789abcdef") != std::string::npos)
    throw Error("the service names the commit '{}', which is no commit's id", abbreviate(printable(*id), 80));
  return id;
}

std::string required_commit(const std::string& id) {
  if (auto commit = commit_named(id)) return *commit;
  throw Error("the event names no commit, so there is nothing to gate");
}

RemoteBranch branch_named(const std::string& name) { return {.ref = "refs/heads/" + name}; }

JobChange github_change() {
  const GithubEvent event;
  const std::string commit = required_commit(service_variable("GITHUB_SHA"));
  if (event.name() == "pull_request") {
    return {.head = required_commit(event.at("pull_request.head.sha")),
            .trial_merge = commit,
            .target_commit = required_commit(event.at("pull_request.base.sha")),
            .target_branch = branch_named(event.at("pull_request.base.ref"))};
  }
  if (event.name() == "merge_group")
    return {.head = commit, .target_commit = required_commit(event.at("merge_group.base_sha"))};
  if (event.name() != "push" && event.name() != "schedule" && event.name() != "workflow_dispatch") {
    throw Error(
        "nothing is built on {}, where a fork's code could get a token that can write. Gate on pull_request, "
        "merge_group, push, schedule or workflow_dispatch",
        printable(event.name()));
  }
  const std::string ref = service_variable("GITHUB_REF");
  if (!ref.starts_with("refs/heads/") || event.name() == "schedule") return {.head = commit};
  const RemoteBranch main = branch_named(event.at("repository.default_branch"));
  if (ref != main.ref && environment_variable("GITHUB_REF_PROTECTED") != "true")
    return {.head = commit, .target_branch = main};
  return {.head = commit,
          .before = commit_named(event.find("before")),
          .first_pushed = commit_named(event.find("commits.0.id"))};
}

// A branch pipeline is not told its merge request's target. Older GitLabs do not let a job's token ask.
std::optional<std::string> ask_for_target(const std::string& project, const std::string& number) {
  try {
    RestApi api = RestApi::gitlab("JOB-TOKEN", service_variable("CI_JOB_TOKEN"));
    return text_at(
        api.get(fmt::format("/projects/{}/merge_requests/{}", url_encoded(project), url_encoded(number))),
        "target_branch");
  } catch (const Error& error) {
    fmt::print("The merge request's target is not known: {}\n", error.what());
    return std::nullopt;
  }
}

std::string gitlab_remote(const std::string& project) {
  return fmt::format("{}/{}.git", service_variable("CI_SERVER_URL"), project);
}

JobChange gitlab_change() {
  JobChange change{.head = required_commit(service_variable("CI_COMMIT_SHA"))};
  if (environment_variable("CI_MERGE_REQUEST_IID")) {
    // The first is set where the merge with the target is checked out.
    const auto merged_into = environment_variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA");
    change.target_commit =
        required_commit(merged_into ? *merged_into : service_variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"));
    if (const auto target = environment_variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")) {
      change.target_branch = branch_named(*target);
      const auto project = environment_variable("CI_MERGE_REQUEST_PROJECT_PATH");
      if (project && project != environment_variable("CI_PROJECT_PATH"))
        change.target_branch->remote = gitlab_remote(*project);
    }
    return change;
  }
  const auto branch = environment_variable("CI_COMMIT_BRANCH");
  if (!branch) return change;

  const std::string main = service_variable("CI_DEFAULT_BRANCH");
  // "group/project!12,other/project!3"
  const auto request = split(split(environment_variable("CI_OPEN_MERGE_REQUESTS").value_or(""), ',')[0], '!');
  const bool has_request = request.size() == 2;
  const bool is_in_fork = has_request && request[0] != service_variable("CI_PROJECT_PATH");
  if (!is_in_fork && (branch == main || environment_variable("CI_COMMIT_REF_PROTECTED") == "true")) {
    change.before = commit_named(environment_variable("CI_COMMIT_BEFORE_SHA"));
    return change;
  }
  const auto target = has_request ? ask_for_target(request[0], request[1]) : std::nullopt;
  change.is_target_assumed = !target;
  change.target_branch = branch_named(target.value_or(main));
  if (is_in_fork) {
    change.target_branch->remote = gitlab_remote(request[0]);
    if (!target) change.target_branch->ref = "HEAD";
  }
  return change;
}

}  // namespace

JobChange change_of_job() { return ci_service() == CiService::github ? github_change() : gitlab_change(); }

}  // namespace assay

#include "harness/ci/discussion.hpp"

#include "harness/ci/service.hpp"

namespace assay {
namespace {

std::nullopt_t no_discussion(std::string_view reason) {
  fmt::print("No comment is made, since {}.\n", reason);
  return std::nullopt;
}

// With several, such as one for each of two targets, it cannot be told which was gated.
std::optional<std::string> number_of_only(const json::Array& requests, std::string_view key) {
  if (requests.size() == 1) return text_at(requests[0], key);
  return no_discussion(requests.empty() ? "no open request ends in the commit that was measured"
                                        : "several open requests end in the commit that was measured");
}

// The event of a fork's run names no pull request.
json::Array pull_requests_of_run(RestApi& api, const std::string& repository, const GithubEvent& event) {
  const std::string branch = event.at("workflow_run.head_branch");
  const std::string head = event.at("workflow_run.head_repository.owner.login") + ":" + branch;
  json::Array requests = api.get_all_pages(repository + "/pulls?state=open&head=" + url_encoded(head));
  std::erase_if(requests, [&](const json::Value& request) {
    return text_at(request, "head.ref") != branch ||
           text_at(request, "head.repo.id") != event.at("workflow_run.head_repository.id");
  });
  return requests;
}

std::optional<Discussion> github_discussion(const std::string& token) {
  const GithubEvent event;
  const bool follows_run = event.name() == "workflow_run";
  if ((follows_run ? event.at("workflow_run.event") : event.name()) != "pull_request")
    return no_discussion("no pull request was gated");
  const std::string conclusion = event.find("workflow_run.conclusion").value_or("");
  if (conclusion == "cancelled" || conclusion == "skipped" || conclusion == "action_required")
    return no_discussion("the gate did not run to its end");

  RestApi api = RestApi::github(token);
  const std::string repository = "/repos/" + service_variable("GITHUB_REPOSITORY");
  const std::string commit = event.at(follows_run ? "workflow_run.head_sha" : "pull_request.head.sha");
  json::Array requests =
      follows_run
          ? pull_requests_of_run(api, repository, event)
          : json::Array{api.get(repository + "/pulls/" + url_encoded(event.at("pull_request.number")))};
  std::erase_if(requests, [&](const json::Value& request) { return text_at(request, "head.sha") != commit; });
  const auto number = number_of_only(requests, "number");
  if (!number) return std::nullopt;
  return Discussion{
      .api = std::move(api),
      .comments_path = repository + "/issues/" + url_encoded(*number) + "/comments",
      .comment_path = repository + "/issues/comments/",
      .change_method = "PATCH",
      .author_id_path = "user.id",
      .commit = commit,
      .run_url = follows_run ? event.find("workflow_run.html_url") : run_page_url(),
      .is_from_fork = text_at(requests[0], "head.repo.id") != text_at(requests[0], "base.repo.id")};
}

std::optional<Discussion> gitlab_discussion(const std::string& token) {
  const auto known_number = environment_variable("CI_MERGE_REQUEST_IID");
  const auto branch = environment_variable("CI_COMMIT_BRANCH");
  if (!known_number && !branch) return no_discussion("no merge request was gated");
  if (branch && branch == environment_variable("CI_DEFAULT_BRANCH"))
    return no_discussion("this is the default branch");

  RestApi api = RestApi::gitlab("PRIVATE-TOKEN", token);
  const std::string project =
      service_variable(known_number ? "CI_MERGE_REQUEST_PROJECT_ID" : "CI_PROJECT_ID");
  const std::string path = "/projects/" + url_encoded(project) + "/merge_requests";
  // The first is set where the merge with the target is checked out.
  const std::string commit =
      environment_variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA").value_or(service_variable("CI_COMMIT_SHA"));
  // A merge request is often opened after its branch's pipeline has started, so the variables lack it.
  json::Array requests =
      known_number ? json::Array{api.get(path + "/" + url_encoded(*known_number))}
                   : api.get_all_pages(path + "?state=opened&source_branch=" + url_encoded(*branch));
  std::erase_if(requests, [&](const json::Value& request) {
    return text_at(request, "sha") != commit ||
           (!known_number && text_at(request, "source_project_id") != project);
  });
  const auto number = number_of_only(requests, "iid");
  if (!number) return std::nullopt;
  const std::string notes = path + "/" + url_encoded(*number) + "/notes";
  return Discussion{.api = std::move(api),
                    .comments_path = notes,
                    .comment_path = notes + "/",
                    .change_method = "PUT",
                    .author_id_path = "author.id",
                    .commit = commit,
                    .run_url = run_page_url(),
                    .is_from_fork = text_at(requests[0], "source_project_id") != project};
}

}  // namespace

std::optional<Discussion> find_discussion(const std::string& token) {
  return ci_service() == CiService::github ? github_discussion(token) : gitlab_discussion(token);
}

}  // namespace assay

#include "harness/ci/checkout_access.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "evidence/base/json/base64.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/text.hpp"
#include "harness/ci/service.hpp"

namespace assay {
namespace {

struct GitSetting {
  std::string file;
  std::string key;
  std::string value;
};

// Those of the repository itself, and of the files that it includes.
std::vector<GitSetting> own_settings(const Git& git, const std::string& key_pattern) {
  // "file:PATH", and then "KEY\nVALUE".
  const auto entries = split_at_nul(
      git.run({"config", "--local", "--includes", "--show-origin", "-z", "--get-regexp", key_pattern}).out);
  std::vector<GitSetting> settings;
  for (std::size_t i = 0; i + 1 < entries.size(); i += 2) {
    const auto line_end = entries[i + 1].find('\n');
    if (line_end == std::string::npos) continue;
    settings.push_back({entries[i].substr(entries[i].find(':') + 1), entries[i + 1].substr(0, line_end),
                        entries[i + 1].substr(line_end + 1)});
  }
  return settings;
}

// actions/checkout keeps its token in such a header.
std::vector<GitSetting> kept_headers(const Git& git) {
  auto headers = own_settings(git, "^http\\..*\\.extraheader$");
  std::erase_if(headers, [](const GitSetting& header) {
    return !header.value.starts_with("AUTHORIZATION:") && !header.value.starts_with("Authorization:");
  });
  return headers;
}

// GitLab's runner keeps its token in the remote's URL, or in a rule that rewrites URLs.
bool remove_job_token(const Git& git) {
  const auto token = environment_variable("CI_JOB_TOKEN");
  if (!token) return false;
  const std::string login = "gitlab-ci-token:" + *token + "@";
  bool was_kept = false;
  for (const auto& [file, key, value] : own_settings(git, "url")) {
    if (!contains(key + value, login)) continue;
    was_kept = true;
    // Their messages would quote the token. A section that has several rules is gone after the first.
    git.run(contains(key, login)
                ? Git::Words{"config", "--file", file, "--remove-section", key.substr(0, key.rfind('.'))}
                : Git::Words{"config", "--file", file, key, replace_all(value, login, "")});
  }
  return was_kept;
}

bool remove_from_one_repository(const Git& git) {
  const auto headers = kept_headers(git);
  for (const GitSetting& header : headers)
    git.run({"config", "--file", header.file, "--unset-all", header.key});
  return remove_job_token(git) || !headers.empty();
}

}  // namespace

Git with_service_credentials(const Git& git) {
  const bool is_github = ci_service() == CiService::github;
  const auto token = environment_variable(is_github ? kCiTokenVariable : "CI_JOB_TOKEN");
  const auto server = environment_variable(is_github ? "GITHUB_SERVER_URL" : "CI_SERVER_URL");
  if (!token || !server || !kept_headers(git).empty()) return git;
  const std::string login = to_base64((is_github ? "x-access-token:" : "gitlab-ci-token:") + *token);
  // Unlike GIT_CONFIG_COUNT, every version of git reads this.
  const auto earlier = environment_variable("GIT_CONFIG_PARAMETERS");
  const std::string settings = fmt::format("{}'http.{}/.extraheader=Authorization: Basic {}'",
                                           earlier ? *earlier + " " : "", *server, login);
  ::setenv("GIT_CONFIG_PARAMETERS", settings.c_str(), 1);
  return Git(git.folder());
}

bool remove_kept_credentials(const Git& git) {
  bool was_kept = remove_from_one_repository(git);
  if (!is_present(git.folder() / ".gitmodules")) return was_kept;
  for (const auto& folder :
       split_lines(git.run({"submodule", "--quiet", "foreach", "--recursive", "pwd"}).out))
    was_kept |= remove_from_one_repository(Git(folder));
  return was_kept;
}

}  // namespace assay

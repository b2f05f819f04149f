#pragma once

// What a CI service tells its jobs.

#include "evidence/base/json/value.hpp"
#include "harness/os/environment.hpp"

namespace assay {

enum class CiService { github, gitlab };

// Holds the token with which `assay ci` may fetch from GitHub, and comment on either service.
inline constexpr const char* kCiTokenVariable = "ASSAY_CI_TOKEN";

// Throws Error outside a job of either.
CiService ci_service();

// Throws Error if it is unset or empty.
std::string service_variable(const char* name);

// What started a GitHub workflow.
class GithubEvent {
 public:
  GithubEvent();

  const std::string& name() const { return name_; }

  // The text or whole number at a path such as "pull_request.head.sha", in which 0 is a list's first item.
  std::optional<std::string> find(std::string_view path) const;
  // Throws Error if there is none.
  std::string at(std::string_view path) const;

 private:
  std::string name_;
  json::Value payload_;
};

// The same look-up in any answer of a service.
std::optional<std::string> text_at(const json::Value& object, std::string_view path);

// The page of this workflow run or pipeline, if the service names it.
std::optional<std::string> run_page_url();

// For programs that have no business with the service: without its tokens, any variable that holds one, and
// the names of the files through which a step steers later ones.
Environment without_service_access(Environment environment);

}  // namespace assay

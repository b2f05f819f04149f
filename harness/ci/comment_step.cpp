#include <thread>

#include "evidence/base/text.hpp"
#include "evidence/report/markdown_text.hpp"
#include "harness/ci/check_summary.hpp"
#include "harness/ci/discussion.hpp"
#include "harness/ci/service.hpp"
#include "harness/ci/steps.hpp"

namespace assay {
namespace {

// Absent for the token of a GitHub workflow or app, which is no user's.
std::optional<std::string> own_user_id(RestApi& api) {
  try {
    return text_at(api.get("/user"), "id");
  } catch (const ApiError& error) {
    if (error.status != 403 || ci_service() != CiService::github) throw;
    return std::nullopt;
  }
}

// Anyone can write the marker, so the author counts too.
std::optional<json::Value> own_comment(Discussion& discussion, const std::string& marker) {
  std::vector<json::Value> marked = discussion.api.get_all_pages(discussion.comments_path);
  std::erase_if(marked, [&](const auto& comment) {
    return !text_at(comment, "body").value_or("").starts_with(marker);
  });
  if (marked.empty()) return std::nullopt;
  const auto user = own_user_id(discussion.api);
  for (json::Value& comment : marked) {
    if (user ? text_at(comment, discussion.author_id_path) == user : text_at(comment, "user.type") == "Bot")
      return std::move(comment);
  }
  return std::nullopt;
}

std::string comment_footer(const Discussion& discussion) {
  std::string footer = "Commit " + markdown_code(discussion.commit.substr(0, 10)) + ".";
  if (discussion.run_url) footer += fmt::format(" [Log and evidence](<{}>).", *discussion.run_url);
  if (discussion.is_from_fork) footer += " The fork's own code made this evidence, so it is no proof.";
  return footer;
}

void put_comment(const std::string& check_name, const WorkFolder& work, const std::string& token) {
  auto discussion = find_discussion(token);
  if (!discussion) return;
  const std::string marker = fmt::format("<!-- assay: {} -->", check_name);
  // GitLab carries out a line that starts with a slash, such as /merge.
  const std::string text = replace_all(
      marker + "\n\n" + valid_utf8(trim(check_summary(work, comment_footer(*discussion)))), "\n/", "\n /");
  const json::Value body = json::Object{{"body", text}};
  if (const auto earlier = own_comment(*discussion, marker)) {
    const std::string path = discussion->comment_path + url_encoded(text_at(*earlier, "id").value_or(""));
    if (text_at(*earlier, "body") != text) discussion->api.send(discussion->change_method, path, body);
    fmt::print("The comment is up to date.\n");
  } else {
    discussion->api.send("POST", discussion->comments_path, body);
    fmt::print("The comment was made.\n");
  }
}

// From the start each time, since a request that failed may still have made the comment.
void put_comment_patiently(const std::string& check_name, const WorkFolder& work, const std::string& token) {
  constexpr int kMostAttempts = 3;
  for (int attempt = 1;; ++attempt) {
    try {
      return put_comment(check_name, work, token);
    } catch (const ApiError& error) {
      if (!error.is_transient() || attempt == kMostAttempts) throw;
      fmt::print("Trying again: {}\n", error.what());
      std::this_thread::sleep_for(std::chrono::seconds(attempt));
    }
  }
}

std::string_view remedy_for(const ApiError& error) {
  if (error.status != 401 && error.status != 403 && error.status != 404) return "";
  return ci_service() == CiService::github
             ? " The job needs `pull-requests: write`."
             : " The token needs the scope `api`, and at least the role Reporter.";
}

}  // namespace

int keep_comment(const std::string& check_name, const WorkFolder& work, JobLog& log) {
  const auto warn = [&](const char* cause, std::string_view remedy) {
    log.add({JobNote::Level::warning,
             fmt::format("The comment could not be posted: {}.{} The verdict stands.", trim(cause), remedy)});
  };
  try {
    put_comment_patiently(check_name, work, service_variable(kCiTokenVariable));
  } catch (const ApiError& error) {
    warn(error.what(), remedy_for(error));
  } catch (const std::exception& error) {
    warn(error.what(), "");
  }
  return 0;
}

}  // namespace assay

#include "harness/ci/rest_api.hpp"

#include <algorithm>
#include <cctype>
#include <ctime>
#include <thread>

#include "evidence/base/temporary_folder.hpp"
#include "evidence/base/text.hpp"
#include "harness/ci/service.hpp"
#include "harness/os/tool.hpp"

namespace assay {
namespace {

std::string checked_token(const std::string& token) {
  const std::string_view word = trim(token);  // a pasted one may end in a line break
  if (!std::ranges::all_of(word, [](unsigned char c) { return std::isgraph(c) != 0; }))
    throw Error("the token holds a blank or a control character");
  return std::string(word);
}

std::string curl_setting(std::string_view name, std::string_view value) {
  return fmt::format("{} = \"{}\"\n", name, replace_all(replace_all(value, "\\", "\\\\"), "\"", "\\\""));
}

// A proxy's answer, or an interim one, may come before the last.
std::map<std::string, std::string> last_headers_in(std::string_view text) {
  std::map<std::string, std::string> headers;
  for (const std::string& line : split_lines(text)) {
    if (line.starts_with("HTTP/")) headers.clear();
    const auto colon = line.find(':');
    if (colon == std::string::npos) continue;
    std::string name = line.substr(0, colon);
    for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    headers[name] += trim(std::string_view(line).substr(colon + 1));
  }
  return headers;
}

}  // namespace

std::string url_encoded(std::string_view text) {
  std::string encoded;
  for (const unsigned char c : text) {
    const bool is_plain = std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.' || c == '~';
    encoded += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", unsigned{c});
  }
  return encoded;
}

std::string RestApi::Reply::header(const std::string& name) const {
  return headers.contains(name) ? headers.at(name) : "";
}

std::string RestApi::Reply::message() const {
  try {
    const json::Value answer = json::parse_lenient(body);
    return abbreviate(printable(text_at(answer, "message").value_or(text_at(answer, "error").value_or(""))),
                      200);
  } catch (const Error&) {
    return "";  // a proxy's page
  }
}

// In the order that GitHub prescribes. GitLab sends Retry-After, or nothing.
std::optional<std::chrono::seconds> RestApi::Reply::rate_limit_wait() const {
  using std::chrono::seconds;
  if (status != 403 && status != 429) return std::nullopt;
  if (const auto after = parse_integer(header("retry-after")))
    return seconds(std::max<std::int64_t>(*after, 0));
  const auto reset = parse_integer(header("x-ratelimit-reset"));
  if (reset && header("x-ratelimit-remaining") == "0") {
    const std::int64_t now = std::time(nullptr);
    return seconds(std::max(*reset, now) - now) + seconds(1);
  }
  return status == 429 || contains(message(), "rate limit") ? std::optional(seconds(60)) : std::nullopt;
}

RestApi::RestApi(std::string root, std::vector<std::string> headers)
    : root_(std::move(root)), headers_(std::move(headers)) {
  if (!root_.starts_with("https://") && !root_.starts_with("http://"))
    throw Error("the API's address, '{}', is no URL", printable(root_));
  while (root_.ends_with('/')) root_.pop_back();
}

RestApi RestApi::github(const std::string& token) {
  return {service_variable("GITHUB_API_URL"),
          {"Authorization: Bearer " + checked_token(token), "Accept: application/vnd.github+json"}};
}

RestApi RestApi::gitlab(const std::string& token_header, const std::string& token) {
  return {service_variable("CI_API_V4_URL"), {token_header + ": " + checked_token(token)}};
}

RestApi::Reply RestApi::exchange(const std::string& method, const std::string& path,
                                 const std::string& body) const {
  const TemporaryFolder folder;
  std::string settings = curl_setting("url", root_ + path) + curl_setting("request", method);
  for (const std::string& header : headers_) settings += curl_setting("header", header);
  if (!body.empty()) {
    write_file_atomically(folder.path() / "request", body);
    settings +=
        curl_setting("data-binary", "@request") + curl_setting("header", "Content-Type: application/json");
  }
  // --disable leaves out the user's .curlrc, which could ask for a trace or for redirects.
  const ToolResult result = run_tool({"curl", "--disable", "--silent", "--show-error", "--globoff",
                                      "--max-time", "30", "--user-agent", "assay", "--dump-header", "headers",
                                      "--output", "answer", "--write-out", "%{http_code}", "--config", "-"},
                                     {.directory = folder.path(),
                                      .environment = without_service_access(current_environment()),
                                      .input = std::move(settings)});
  if (!result.ok())
    throw ApiError(0, fmt::format("{} {} failed: {}", method, path, printable(trim(result.err))));
  return {static_cast<int>(parse_integer(result.out).value_or(0)),
          last_headers_in(try_read_file(folder.path() / "headers").value_or("")),
          try_read_file(folder.path() / "answer").value_or("")};
}

RestApi::Reply RestApi::request(const std::string& method, const std::string& path, const std::string& body) {
  constexpr int kMostAttempts = 4;
  for (int attempt = 1;; ++attempt) {
    Reply reply = exchange(method, path, body);
    if (reply.status / 100 == 2) return reply;
    const auto wait = reply.rate_limit_wait();
    if (!wait) {
      throw ApiError(reply.status, fmt::format("{} {} was answered with {} {}", method, path, reply.status,
                                               reply.message()));
    }
    if (*wait > patience_ || attempt == kMostAttempts)
      throw ApiError(429, fmt::format("the API's rate limit holds for another {} s", wait->count()));
    fmt::print("Waiting {} s for the API's rate limit.\n", wait->count());
    std::this_thread::sleep_for(*wait);
    patience_ -= *wait;
  }
}

json::Value RestApi::get(const std::string& path) { return json::parse_lenient(request("GET", path).body); }

json::Array RestApi::get_all_pages(const std::string& path) {
  constexpr int kMostPages = 100;
  json::Array all;
  for (int page = 1; page <= kMostPages; ++page) {
    const Reply reply =
        request("GET", fmt::format("{}{}per_page=100&page={}", path, contains(path, "?") ? "&" : "?", page));
    const json::Value items = json::parse_lenient(reply.body);
    all.insert(all.end(), items.as_array().begin(), items.as_array().end());
    if (!contains(reply.header("link"), "rel=\"next\"") && reply.header("x-next-page").empty()) return all;
  }
  throw Error("{} has more than {} pages", path, kMostPages);
}

void RestApi::send(const std::string& method, const std::string& path, const json::Value& body) {
  request(method, path, json::write(body, json::Layout::compact));
}

}  // namespace assay

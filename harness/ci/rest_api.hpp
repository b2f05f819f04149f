#pragma once

#include <chrono>
#include <map>
#include <optional>

#include "evidence/base/error.hpp"
#include "evidence/base/json/value.hpp"

namespace assay {

class ApiError : public Error {
 public:
  ApiError(int code, const std::string& message) : Error("{}", message), status(code) {}

  // Whether the request may succeed if it is made again. It may also have had its effect.
  bool is_transient() const { return status == 0 || status >= 500; }

  int status;  // 0 if there was no answer
};

// GitHub's or GitLab's REST API, through the `curl` program. The token goes to curl's standard input, and to
// no address but those under the root: neither a redirect nor a link is followed. A rate limit is waited for,
// up to 90 s in all. Each request throws ApiError unless it succeeds.
class RestApi {
 public:
  // At the address in the service's own variable. Each throws Error if that is not set.
  static RestApi github(const std::string& token);
  static RestApi gitlab(const std::string& token_header, const std::string& token);

  // `path` starts with a slash, and may have a query.
  json::Value get(const std::string& path);
  json::Array get_all_pages(const std::string& path);
  void send(const std::string& method, const std::string& path, const json::Value& body);

 private:
  struct Reply {
    int status = 0;
    std::map<std::string, std::string> headers;  // by their names in lower case
    std::string body;

    std::string header(const std::string& name) const;
    std::string message() const;
    std::optional<std::chrono::seconds> rate_limit_wait() const;
  };

  RestApi(std::string root, std::vector<std::string> headers);

  Reply exchange(const std::string& method, const std::string& path, const std::string& body) const;
  Reply request(const std::string& method, const std::string& path, const std::string& body = {});

  std::string root_;
  std::vector<std::string> headers_;
  std::chrono::seconds patience_{90};
};

// Makes any text one part of a path, or one value of a query.
std::string url_encoded(std::string_view text);

}  // namespace assay

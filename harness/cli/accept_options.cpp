#include "harness/cli/accept_options.hpp"

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/environment.hpp"

namespace assay {

std::vector<Option> with_accept_options(std::vector<Option> own) {
  own.push_back({"--accept", "TEXT",
                 "'CASE LIMIT REASON': lets those cases be that much slower, or be removed (ASSAY_ACCEPT)",
                 true});
  own.push_back({"--no-trailers", "", "Let no commit's Assay-Accept trailer count (ASSAY_TRAILERS=0)"});
  return own;
}

AcceptRequest accept_request_of(const Arguments& arguments) {
  const std::string trailers = environment_variable("ASSAY_TRAILERS").value_or("1");
  if (trailers != "0" && trailers != "1")
    throw Error("ASSAY_TRAILERS is '{}'; set it to 1 or 0", abbreviate(printable(trailers), 40));
  AcceptRequest request{arguments.values("--accept"), trailers == "1" && !arguments.has("--no-trailers")};
  const std::string lines = replace_all(environment_variable("ASSAY_ACCEPT").value_or(""), "\r", "\n");
  for (std::string& line : split_lines(lines)) {
    if (!trim(line).empty()) request.options.push_back(std::move(line));
  }
  return request;
}

}  // namespace assay

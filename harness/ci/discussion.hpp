#pragma once

#include "harness/ci/rest_api.hpp"

namespace assay {

// The comments of one pull request or merge request.
struct Discussion {
  RestApi api;
  std::string comments_path;   // lists them, and takes a new one
  std::string comment_path;    // with an id after it, changes one
  std::string change_method;   // PATCH or PUT
  std::string author_id_path;  // within a comment

  std::string commit;  // that was measured
  std::optional<std::string> run_url;
  bool is_from_fork = false;
};

// That of the change which this job, or the workflow run that started it, has gated. It follows from the
// service's event and API alone, never from evidence. Absent, with a line in the log, if there is none, or if
// the change has moved on to another commit. Throws Error.
std::optional<Discussion> find_discussion(const std::string& token);

}  // namespace assay

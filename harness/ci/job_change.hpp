#pragma once

#include <optional>
#include <string>

namespace assay {

// A branch of `remote`, which is a remote's name or a URL.
struct RemoteBranch {
  std::string remote = "origin";
  std::string ref;  // refs/heads/NAME, or HEAD for the default branch
};

// The change that a job is to gate, in terms that do not depend on the service.
struct JobChange {
  // What must be checked out: the change's last commit, or the service's merge of it into its target.
  std::string head;
  std::optional<std::string> trial_merge;

  // A change that is proposed has one or both of these. The commit may be an old one of the branch.
  std::optional<std::string> target_commit;
  std::optional<RemoteBranch> target_branch;
  bool is_target_assumed = false;

  // A push to a default or protected branch has whichever of these the service knows.
  std::optional<std::string> before;
  std::optional<std::string> first_pushed;

  bool is_proposed() const { return target_commit || target_branch; }
};

// Throws Error for an event under which a fork's code could run with a token that can write.
JobChange change_of_job();

}  // namespace assay

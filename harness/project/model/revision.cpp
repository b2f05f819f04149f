#include "harness/project/model/revision.hpp"

#include "evidence/base/error.hpp"
#include "evidence/base/suggestion.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

constexpr std::string_view kShallowRemedy =
    "This is a shallow clone: run `git fetch --unshallow`, or in CI set `fetch-depth: 0` (GitHub) or "
    "`GIT_DEPTH: 0` (GitLab).";

// A clone of one branch, as CI makes, needs the full refspec to learn of another.
std::string fetch_remedy(const Git& git, const std::string& revision) {
  for (const auto& remote : split_lines(git.run({"remote"}).out)) {
    if (!revision.starts_with(remote + "/")) continue;
    const std::string name = revision.substr(0, revision.find_first_of("~^@"));
    return fmt::format("Fetch it with `git fetch {} {}:refs/remotes/{}`.", remote,
                       name.substr(remote.size() + 1), name);
  }
  return "Give a commit, branch or tag that `git rev-parse` knows, or a CMake build folder.";
}

std::string require_commit(const Git& git, const std::string& revision) {
  if (auto commit = git.commit_of(revision)) return *commit;
  const auto names = split_lines(git.run({"for-each-ref", "--format=%(refname:short)"}).out);
  const std::string hint = git.commit_of("origin/" + revision) ? " Did you mean origin/" + revision + "?"
                                                               : did_you_mean(revision, names);
  throw Error("unknown revision '{}' in {}.{} {}{}", printable(revision), git.folder().string(), hint,
              fetch_remedy(git, revision), is_shallow(git) ? fmt::format(" {}", kShallowRemedy) : "");
}

}  // namespace

bool is_shallow(const Git& git) { return git.line({"rev-parse", "--is-shallow-repository"}) == "true"; }

fs::path require_repository(const fs::path& source) {
  const Git git(source);
  if (auto top = git.top()) return *top;
  throw Error(
      "cannot look up a revision, since git finds no repository at {}: {}\nName a CMake build folder as "
      "the baseline instead.",
      source.string(), trim(git.run({"rev-parse", "--show-toplevel"}).err));
}

std::string resolve_revision(const Git& git, const std::string& text) {
  const auto dots = text.find("...");
  if (dots == std::string::npos) return require_commit(git, text);

  const std::string left = dots == 0 ? "HEAD" : text.substr(0, dots);
  const std::string right = dots + 3 == text.size() ? "HEAD" : text.substr(dots + 3);
  if (auto base = git.line({"merge-base", require_commit(git, left), require_commit(git, right)}))
    return *base;
  throw Error("{} and {} have no merge base. {}", printable(left), printable(right),
              is_shallow(git) ? kShallowRemedy : "Their histories are unrelated: name one revision.");
}

std::string commit_title(const Git& git, const std::string& commit) {
  const auto subject = git.line({"log", "-1", "--no-show-signature", "--format=%s", commit, "--"});
  return commit.substr(0, 10) + " " + abbreviate(printable(subject.value_or("")), 60);
}

}  // namespace assay

#include "harness/workflow/accept/commit_trailers.hpp"

#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/record/trailer.hpp"
#include "harness/project/model/revision.hpp"
#include "harness/workflow/accept/commit_message.hpp"
#include "harness/workflow/accept/reverted_commits.hpp"

namespace assay {
namespace {

class CommitRange {
 public:
  CommitRange(const Git& git, std::string baseline, std::string head)
      : git_(git), baseline_(std::move(baseline)), head_(std::move(head)), is_shallow_(is_shallow(git)) {}

  Review read(bool off) {
    if (!is_shallow_ && !git_.line({"merge-base", baseline_, head_})) return {};
    Review review{off                        ? Review::Trailers::off
                  : is_cut(head_, baseline_) ? Review::Trailers::partly_read
                                             : Review::Trailers::read};
    const auto commits = commits_with_mention(head_, "^" + baseline_);
    if (!commits.empty()) reverted_ = reverted_commits(git_, baseline_, head_);
    for (const std::string& commit : commits) add_commit(commit, off, review);
    return review;
  }

 private:
  using Cause = IgnoredTrailer::Cause;

  // Of those that `limit` leaves of the tip's history, the oldest first. Their trailers are in `by_commit_`
  // from then on.
  std::vector<std::string> commits_with_mention(const std::string& tip, const std::string& limit) {
    std::vector<std::string> commits;
    for (const std::string& entry : split_at_nul(git_.output(
             {"log", "-z", "--reverse", "--topo-order", "--no-show-signature", "--no-notes",
              "--encoding=UTF-8", "--regexp-ignore-case", "--extended-regexp",
              fmt::format("--grep={}", kMentionOfTrailer), "--format=%H%n%B", limit, tip, "--"}))) {
      const std::string& commit = commits.emplace_back(entry.substr(0, entry.find('\n')));
      if (!by_commit_.contains(commit))
        by_commit_[commit] = trailers_in_message(git_, std::string_view(entry).substr(commit.size() + 1));
    }
    return commits;
  }

  // Whether the clone lacks some of the commits that `tip` has and `other` has not.
  bool is_cut(const std::string& tip, const std::string& other) const {
    return is_shallow_ && !git_.output({"rev-list", "--max-parents=0", tip, "^" + other, "--"}).empty();
  }

  bool baseline_has(const std::string& value, const std::string& limit) {
    return std::ranges::any_of(commits_with_mention(baseline_, limit), [&](const std::string& other) {
      return std::ranges::count(by_commit_.at(other).values, value) > 0;
    });
  }

  // When its author wrote it, in seconds; absent unless the commit changes no file.
  std::optional<std::int64_t> time_if_empty(const std::string& commit) const {
    if (!git_.run({"diff-tree", "--quiet", commit + "^", commit, "--"}).ok()) return std::nullopt;
    return parse_integer(
        git_.line({"log", "-1", "--no-show-signature", "--format=%at", commit, "--"}).value_or(""));
  }

  // A squash, a rebase or a cherry-pick brings a commit into the baseline under another name, while a branch
  // that was begun on it still has the original. Rebasing that branch drops the original, unless it is empty.
  bool baseline_has_copy(const std::string& commit, const std::string& value) {
    if (baseline_has(value, "^" + commit)) return true;
    const auto written_at = time_if_empty(commit);
    return written_at && baseline_has(value, fmt::format("--max-age={}", *written_at + 1));
  }

  std::optional<Cause> why_ignored(const std::string& commit, const std::string& value) {
    if (reverted_.contains(commit)) return Cause::reverted;
    if (baseline_has_copy(commit, value)) return Cause::in_baseline;
    // The commit may lie in the part of the baseline's history that is missing.
    return is_cut(baseline_, commit) ? std::optional(Cause::shallow_clone) : std::nullopt;
  }

  Acceptance parse_trailer(const std::string& commit, const std::string& value) const {
    try {
      Acceptance acceptance = parse_acceptance(value);
      acceptance.commit = commit;
      return acceptance;
    } catch (const Error& error) {
      throw Error(
          "commit {0} has a malformed trailer: {1}.\n  {2}: {3}\nWrite it as `{2}: decode 15% checks every "
          "index`, with `removed` in place of the limit for a removed case.\nReword the commit with `git "
          "{4}`. "
          "If it cannot be changed, set ASSAY_TRAILERS=0 for this run, and give what is to be accepted in "
          "ASSAY_ACCEPT.",
          commit_title(git_, commit), error.what(), kTrailerKey, abbreviate(printable(value), 300),
          commit == head_ ? "commit --amend" : "rebase -i " + commit.substr(0, 10) + "~");
    }
  }

  void add_commit(const std::string& commit, bool off, Review& review) {
    const MessageTrailers& found = by_commit_.at(commit);
    for (const std::string& value : found.values) {
      if (const auto cause = off ? Cause::turned_off : why_ignored(commit, value)) {
        review.ignored_trailers.push_back({commit, fmt::format("{}: {}", kTrailerKey, value), *cause});
      } else {
        review.acceptances.push_back(parse_trailer(commit, value));
      }
    }
    for (const std::string& line : found.misplaced)
      review.ignored_trailers.push_back({commit, line, off ? Cause::turned_off : Cause::misplaced});
  }

  const Git& git_;
  std::string baseline_;
  std::string head_;
  bool is_shallow_;
  std::set<std::string> reverted_;
  std::map<std::string, MessageTrailers> by_commit_;
};

}  // namespace

Review read_commit_trailers(const Git& git, const std::string& baseline, bool off) {
  const auto head = git.commit_of("HEAD");
  if (!head || !git.commit_of(baseline)) return {};  // a baseline's folder may be of another repository
  return CommitRange(git, baseline, *head).read(off);
}

}  // namespace assay

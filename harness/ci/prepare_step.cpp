#include "evidence/base/error.hpp"
#include "evidence/base/json/codec.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/remove_tree.hpp"
#include "evidence/base/text.hpp"
#include "harness/ci/checkout_access.hpp"
#include "harness/ci/job_change.hpp"
#include "harness/ci/steps.hpp"
#include "harness/project/model/revision.hpp"

namespace assay {
namespace {

Git::Words fetch_words(const Git::Words& what) {
  Git::Words words{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"};
  words.insert(words.end(), what.begin(), what.end());
  return words;
}

// In a shallow clone git may name a wrong merge base, and cannot tell which commits, and so which trailers,
// are the change's own.
void complete_history(const Git& git, const std::string& head) {
  if (git.line({"rev-parse", "--is-shallow-repository"}) != "true") return;
  fmt::print("Fetching the history of this shallow checkout.\n");
  git.output(fetch_words({"--unshallow", "origin", head}));
}

bool has_or_fetches(const Git& git, const std::string& commit) {
  return git.commit_of(commit) || git.run(fetch_words({"origin", commit})).ok();
}

std::string base_by_event(const Git& git, const JobChange& change, const std::string& head) {
  // The event may name an older commit of the target than the one that was merged into.
  if (head != change.head) return resolve_revision(git, head + "^1");
  if (!git.commit_of(*change.target_commit)) git.output(fetch_words({"origin", *change.target_commit}));
  return resolve_revision(git, *change.target_commit + "..." + head);
}

// With a base that is too old, the target's own commits would count as the change's, and their trailers too.
std::string base_of_proposal(const Git& git, const JobChange& change, const std::string& head) {
  if (!change.target_branch) return base_by_event(git, change, head);
  const Git::Words fetch = fetch_words({"--", change.target_branch->remote, change.target_branch->ref});
  if (!change.target_commit) {
    git.output(fetch);
    return resolve_revision(git, "FETCH_HEAD..." + head);
  }
  std::string by_event = base_by_event(git, change, head);
  if (change.target_branch->remote == "origin") {
    git.output(fetch);
  } else if (!git.run(fetch).ok()) {  // a fork's token may have no access to the original
    fmt::print("The target branch cannot be fetched, so the baseline is the one that the service names.\n");
    return by_event;
  }
  const auto by_branch = git.line({"merge-base", "FETCH_HEAD", head});
  const auto has = [&](const std::string& commit) {
    return git.run({"merge-base", "--is-ancestor", commit, *by_branch}).ok();
  };
  // A job may be run again after the merge, when the target has the change itself.
  return by_branch && has(by_event) && !has(change.head) ? *by_branch : by_event;
}

// What the branch held before the push, as far as it still holds that. Absent if that is not known.
std::optional<std::string> start_of_push(const Git& git, const JobChange& change) {
  if (change.before && has_or_fetches(git, *change.before)) {
    const auto common = git.line({"merge-base", *change.before, change.head});
    if (common && common != change.head) return common;
  }
  return change.first_pushed ? git.commit_of(*change.first_pushed + "^") : std::nullopt;
}

ChosenBaseline choose_baseline(const Git& git, const JobChange& change, const std::string& head) {
  ChosenBaseline chosen{
      .choice = BaselineChoice::of_change, .candidate = head, .only_affected = change.is_proposed()};
  if (const auto named = environment_variable("ASSAY_BASELINE")) {
    git.output(fetch_words({"origin", "+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*"}));
    chosen.commit = resolve_revision(git, *named);
  } else if (change.is_proposed()) {
    chosen.commit = base_of_proposal(git, change, head);
    if (change.is_target_assumed) chosen.choice = BaselineChoice::assumed_target;
  } else if (const auto start = start_of_push(git, change)) {
    chosen.commit = start;
  } else {
    chosen.commit = git.commit_of(head + "^");
    chosen.choice = chosen.commit ? BaselineChoice::last_commit : BaselineChoice::none;
  }
  return chosen;
}

// Building the baseline would fetch these itself, but by then there are no credentials. It reports what fails
// here.
void fetch_parts_of(const Git& git, const std::string& baseline) {
  // ":MODE MODE OLD NEW STATUS", and then the path.
  const auto changes = split_at_nul(git.run({"diff-tree", "-r", "-z", baseline, "HEAD"}).out);
  for (std::size_t i = 0; i + 1 < changes.size(); i += 2) {
    const fs::path path = git.folder() / changes[i + 1];
    if (changes[i].starts_with(":160000 ") && is_present(path / ".git"))
      has_or_fetches(Git(path), split(changes[i], ' ').at(2));
  }
  if (is_present(git.folder() / ".git/lfs/objects")) git.run({"lfs", "fetch", "origin", baseline});
}

}  // namespace

int prepare_checkout(const fs::path& source, const WorkFolder& work, JobLog& log) {
  // A runner may keep its folders between jobs.
  for (const fs::path& earlier : {work.baseline_file(), work.junit_file(), work.shards(), work.result()})
    remove_tree(earlier);
  const JobChange change = change_of_job();
  const auto top = Git(source).top();
  if (!top) {
    throw Error("a gate needs a git checkout at {}: {}", printable(source.string()),
                trim(Git(source).run({"rev-parse", "--show-toplevel"}).err));
  }
  const Git git = with_service_credentials(Git(*top));
  const std::string head = resolve_revision(git, "HEAD");
  if (head != change.head && head != change.trial_merge) {
    throw Error("this job is about commit {}, but {} is checked out", change.head.substr(0, 10),
                commit_title(git, head));
  }

  complete_history(git, head);
  const ChosenBaseline chosen = choose_baseline(git, change, head);
  if (chosen.commit) fetch_parts_of(git, *chosen.commit);
  if (remove_kept_credentials(git)) {
    log.add({JobNote::Level::notice,
             "The token was taken out of the checkout's git settings, so that no build can read it."});
  }
  fmt::print("Candidate: {}\nBaseline:  {}\n", commit_title(git, head),
             chosen.commit ? commit_title(git, *chosen.commit) : "none, since this is the first commit");
  write_file_atomically(work.baseline_file(), json::write(json::encode(chosen)));
  return 0;
}

}  // namespace assay

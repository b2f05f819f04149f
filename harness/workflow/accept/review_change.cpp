#include "harness/workflow/accept/review_change.hpp"

#include <algorithm>

#include "evidence/base/paths.hpp"
#include "evidence/base/text.hpp"
#include "evidence/record/acceptances.hpp"
#include "evidence/record/trailer.hpp"
#include "harness/project/model/revision.hpp"
#include "harness/workflow/accept/commit_message.hpp"
#include "harness/workflow/accept/commit_trailers.hpp"
#include "harness/workflow/accept/trailer_setting.hpp"

namespace assay {
namespace {

std::vector<Acceptance> acceptances_of_options(const AcceptRequest& request) {
  std::vector<Acceptance> acceptances;
  for (const std::string& text : request.options) {
    try {
      acceptances.push_back(parse_acceptance(after_trailer_key(text).value_or(text)));
    } catch (const Error& error) {
      throw Error(
          "cannot accept '{}': {}.\nWrite it as --accept 'decode 15% checks every index', or the same as a "
          "line of ASSAY_ACCEPT.",
          abbreviate(printable(text), 300), error.what());
    }
  }
  return acceptances;
}

// The baseline's setting holds too, so that a change cannot turn trailers on for itself. Its `checkout` has
// the objects that a partial clone lacks.
Review review_commits(const AcceptRequest& request, const fs::path& top, const std::string& baseline,
                      const fs::path& checkout) {
  const Git git(top);
  const bool allowed_now = tree_allows_trailers(top);
  auto allowed_before = commit_allows_trailers(git, baseline);
  if (!allowed_before) allowed_before = commit_allows_trailers(Git(checkout), baseline);
  Review review =
      read_commit_trailers(git, baseline, !request.reads_trailers || !allowed_now || allowed_before != true);
  if (allowed_now && allowed_before != true && review.trailers)
    review.weakened_gates.push_back(
        {WeakenedGate::Kind::trailers_turned_on, std::string(kProjectSettingsFile)});
  return review;
}

// As the names of records are, so that the two still match.
std::string redacted_pattern(const std::string& pattern, const Redaction& redaction) {
  const std::string name = pattern_as_name(pattern);
  const std::string hidden = redact(name, redaction, TextKind::symbol);
  if (hidden == name) return pattern;
  return name == pattern ? hidden : pattern_for_name(hidden);
}

void redact_review(Review& review, const Redaction& redaction) {
  constexpr std::size_t kLongestText = 500;
  const auto hide = [&](std::string& text) {
    text = abbreviate(valid_utf8(redact(text, redaction)), kLongestText);
  };
  for (Acceptance& acceptance : review.acceptances) {
    acceptance.pattern = redacted_pattern(acceptance.pattern, redaction);
    hide(acceptance.reason);
  }
  for (IgnoredTrailer& ignored : review.ignored_trailers) hide(ignored.line);
  for (WeakenedGate& gate : review.weakened_gates) {
    gate.subject = redact(gate.subject, redaction, TextKind::symbol);
    if (gate.before) hide(*gate.before);
    if (gate.after) hide(*gate.after);
  }
}

// Absent for a build folder, and for what building the arms will refuse with a remedy.
std::optional<std::string> commit_named(const Git& git, const std::string& against) {
  try {
    if (is_present(git.folder() / against) || is_present(against)) return std::nullopt;
    return resolve_revision(git, against);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

void check_acceptances(const AcceptRequest& request, const BaselineRequest& arms) {
  acceptances_of_options(request);
  const auto top = Git(require_build_folder(arms.build_folder).source_folder()).top();
  const auto commit = top ? commit_named(Git(*top), arms.against) : std::nullopt;
  if (commit) review_commits(request, *top, *commit, *top);
}

std::optional<Review> review_change(const AcceptRequest& request, const std::optional<Baseline>& baseline,
                                    const Redaction& redaction, std::vector<WeakenedGate> weakened) {
  const bool has_commit = baseline && baseline->commit;
  Review review;
  if (has_commit) {
    review = review_commits(request, baseline->user_folders.value().top, *baseline->commit,
                            baseline->folders.reference.top);
  }
  std::ranges::move(acceptances_of_options(request), std::back_inserter(review.acceptances));
  std::ranges::move(weakened, std::back_inserter(review.weakened_gates));
  if (review.acceptances.size() > kMostAcceptances) {
    throw Error(
        "{} trailers and options accept something, and at most {} may. Choose a later baseline, or set "
        "ASSAY_TRAILERS=0",
        review.acceptances.size(), kMostAcceptances);
  }
  if (!review.has_news() && (!has_commit || review.trailers == Review::Trailers::read)) return std::nullopt;
  redact_review(review, redaction);
  return review;
}

}  // namespace assay

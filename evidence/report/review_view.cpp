#include "evidence/report/review_view.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/shell_words.hpp"
#include "evidence/base/suggestion.hpp"
#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/record/acceptances.hpp"
#include "evidence/record/trailer.hpp"

namespace assay {
namespace {

std::string commit_phrase(const std::string& commit) { return "commit " + valid_utf8(commit.substr(0, 10)); }

std::string origin_of(const Acceptance& acceptance) {
  return acceptance.commit ? commit_phrase(*acceptance.commit) : "an option";
}

ReviewNote weakened_note(const WeakenedGate& gate) {
  if (gate.kind == WeakenedGate::Kind::trailers_turned_on)
    return {gate.subject, "turns trailers back on. They count from the next change."};
  if (gate.kind == WeakenedGate::Kind::laid_over_baseline) {
    return {gate.subject,
            "has changed, and is laid over the baseline as HARNESS, so its tolerances and budgets were not "
            "compared with the old ones."};
  }
  const std::string keyword = gate.keyword.value_or("");
  if (gate.before && gate.after)
    return {gate.subject, fmt::format("{} goes from {} to {}", keyword, *gate.before, *gate.after)};
  const std::string value = gate.before.value_or(gate.after.value_or(""));
  return {gate.subject,
          fmt::format("{} is {}", trim(keyword + " " + value), gate.before ? "dropped" : "added")};
}

// Where higher is better, the limit is on the inverse of the ratio.
std::string change_against_limit(const SuiteCase& row) {
  if (!row.worsening) return "";
  std::string change = format_change(row.ratio->estimate);
  if (row.worsening == row.ratio->estimate) return change;
  if (row.ratio->estimate <= 0) return change + ", a fall that no percentage covers";
  return fmt::format("{}, which counts as {}", change, format_change(*row.worsening));
}

bool exceeds_acceptance(const SuiteCase& row) {
  return row.accepted && row.verdict != Verdict::pass && row.worsening > 1 + row.accepted->limit.value_or(0);
}

struct CoveredCase {
  std::string name;
  std::string change;
  bool needs_acceptance = true;
};

// An acceptance, with its cases, the worst first.
struct AcceptedGroup {
  AcceptedCase first;
  std::vector<CoveredCase> cases;
};

void add_to_group(const AcceptedCase& accepted, CoveredCase covered, std::vector<AcceptedGroup>& groups) {
  auto group = std::ranges::find_if(groups, [&](const AcceptedGroup& each) {
    return static_cast<const Acceptance&>(each.first) == static_cast<const Acceptance&>(accepted);
  });
  if (group == groups.end()) group = groups.insert(group, AcceptedGroup{accepted});
  if (std::ranges::count(group->cases, covered.name, &CoveredCase::name) == 0)
    group->cases.push_back(std::move(covered));
}

// It counts the cases as a report's headline does, for which one within its usual tolerance has just passed.
std::string cases_of_group(const AcceptedGroup& group) {
  constexpr std::int64_t kMostNamed = 5;
  std::vector<std::string> named;
  std::int64_t in_need = 0;
  for (const CoveredCase& each : group.cases) {
    if (each.needs_acceptance && ++in_need <= kMostNamed)
      named.emplace_back(trim(each.name + " " + each.change));
  }
  const std::int64_t others = std::ssize(group.cases) - in_need;
  if (in_need == 0) return fmt::format("its {} read within their usual tolerance", counted(others, "case"));
  return fmt::format("{}: {}{}{}", counted(in_need, "case"), join(named, ", "),
                     in_need > kMostNamed ? ", …" : "",
                     others > 0 ? fmt::format("; {} more within the usual tolerance", others) : "");
}

ReviewNote accepted_note(const AcceptedGroup& group) {
  const AcceptedCase& first = group.first;
  if (group.cases.size() > 1)
    return {written_pattern(first.pattern),
            fmt::format("{} ({})", acceptance_phrase(first), cases_of_group(group))};
  const std::string change = group.cases[0].change.empty() ? "" : "reads " + group.cases[0].change + "; ";
  const std::string usual = first.usual_max_slowdown
                                ? "its tolerance of " + written_limit(first.usual_max_slowdown) + " goes "
                                : "";
  return {first.name, change + usual + acceptance_phrase(first)};
}

std::vector<ReviewNote> accepted_notes(const Suite& suite, const Review& review) {
  std::vector<AcceptedGroup> groups;
  for (const SuiteCase& row : suite.cases) {
    if (!row.accepted || exceeds_acceptance(row)) continue;
    const bool is_needed =
        !row.worsening || *row.worsening > 1 + row.accepted->usual_max_slowdown.value_or(0);
    add_to_group(*row.accepted, {row.accepted->name, change_against_limit(row), is_needed}, groups);
  }
  for (const AcceptedCase& each : review.accepted) {
    if (each.is_of_removal()) add_to_group(each, {each.name}, groups);
  }
  std::vector<ReviewNote> notes;
  std::ranges::transform(groups, std::back_inserter(notes), accepted_note);
  return notes;
}

std::vector<ReviewNote> exceeded_notes(const Suite& suite) {
  std::vector<ReviewNote> notes;
  for (const SuiteCase& row : suite.cases) {
    if (!exceeds_acceptance(row)) continue;
    notes.push_back({row.name, fmt::format("reads {}, but is accepted only {}", change_against_limit(row),
                                           acceptance_phrase(*row.accepted))});
  }
  return notes;
}

// People leave out a program's name in front, and a family's arguments behind.
std::string hint_at_names(const std::string& pattern, const Suite& suite) {
  const auto known = accounted_cases(suite);
  const std::vector<std::string> names(known.begin(), known.end());
  for (const std::string& wider : {pattern + "/*", "*/" + pattern, "*/" + pattern + "/*"}) {
    if (std::ranges::any_of(names, [&](const std::string& name) { return pattern_matches(wider, name); }))
      return " Did you mean " + written_pattern(wider) + "?";
  }
  return did_you_mean(pattern_as_name(pattern), names);
}

ReviewNote unused_note(const UnusedAcceptance& unused, const Suite& suite) {
  using Cause = UnusedAcceptance::Cause;
  const std::string why = unused.cause == Cause::no_case
                              ? "matches no case." + hint_at_names(unused.pattern, suite)
                          : unused.cause == Cause::no_removed_case
                              ? "matches no case that was removed."
                              : "raises no tolerance: its cases allow as much already, claim a "
                                "gain, or are in one arm only.";
  return {written_pattern(unused.pattern) + " " + written_limit(unused.limit),
          fmt::format("from {} {}", origin_of(unused), why)};
}

ReviewNote ignored_note(const IgnoredTrailer& ignored) {
  constexpr std::array<std::string_view, names_of(IgnoredTrailer::Cause{}).size()> kWhy{
      "is no trailer to git. Spell it Assay-Accept: and put it, unindented, in a last paragraph of its own.",
      "does not count, since trailers are turned off.",
      "does not count, since the baseline has a commit with the same trailer. A further slowdown needs a "
      "reason "
      "of its own.",
      "does not count, since this shallow clone cannot show that the baseline lacks that commit. Fetch the "
      "whole history.",
      "does not count, since a later commit reverts this one."};
  return {ignored.line, fmt::format("in {} {}", commit_phrase(ignored.commit),
                                    kWhy[static_cast<std::size_t>(ignored.cause)])};
}

void add_topic(ReviewTopic topic, std::size_t most, ReviewView& view) {
  if (topic.notes.empty()) return;
  if (const std::size_t all = topic.notes.size(); all > most) {
    topic.notes.resize(most);
    topic.notes.push_back({"", fmt::format("and {} more, in suite.json", all - most)});
  }
  view.topics.push_back(std::move(topic));
}

WayToAccept way_of_suite(const Suite& suite, const Review& review) {
  WayToAccept way = suite.cases.empty() ? WayToAccept::trailer : WayToAccept::none;
  for (const SuiteCase& row : suite.cases) way = std::max(way, row.way_to_accept);
  const bool trailers_count = review.trailers && review.trailers != Review::Trailers::off;
  return suite.review && !trailers_count ? std::min(way, WayToAccept::option) : way;
}

// One for each case, of which the first is the worst.
std::vector<Acceptance> acceptances_to_pass(const Suite& suite) {
  std::set<std::string_view> failing_anyway;  // by another of their records, such as a heap budget's
  for (const SuiteCase& row : suite.cases) {
    if (row.verdict >= Verdict::regression && !row.limit_to_pass) failing_anyway.insert(row.name);
  }
  std::vector<Acceptance> needed;
  std::map<std::string_view, std::size_t> places;
  for (const SuiteCase& row : suite.cases) {
    if (!row.limit_to_pass || failing_anyway.contains(row.name)) continue;
    const auto [place, is_new] = places.emplace(row.name, needed.size());
    if (is_new) needed.push_back({pattern_for_name(row.name), std::nullopt, "the slowdown is intended"});
    needed[place->second].limit = std::max(needed[place->second].limit, row.limit_to_pass);
  }
  for (const std::string& name : unaccepted_removals(suite))
    needed.push_back({pattern_for_name(name), std::nullopt, "the removal is intended"});
  return needed;
}

void add_lines_to_paste(const Suite& suite, const Review& review, std::size_t most, ReviewView& view) {
  const WayToAccept way = way_of_suite(suite, review);
  const std::vector<Acceptance> needed = acceptances_to_pass(suite);
  if (way == WayToAccept::none || needed.empty()) return;
  for (std::size_t i = 0; i < std::min(needed.size(), most); ++i) {
    const std::string text = acceptance_text(needed[i]);
    view.lines_to_paste.push_back(way == WayToAccept::trailer ? fmt::format("{}: {}", kTrailerKey, text)
                                                              : quote_shell_words({"--accept", text}));
  }
  view.before_lines =
      way == WayToAccept::trailer
          ? "If this is intended, end a commit message of the change with this, and say why:"
          : "If this is intended, give this option (under ctest, in ASSAY_OPTIONS), and say why:";
  std::vector<std::string> after;
  if (needed.size() > most) {
    after.push_back(fmt::format("`assay report --full` has {} more. In a name, * stands for any text.",
                                needed.size() - most));
  }
  if (way == WayToAccept::trailer && review.trailers == Review::Trailers::partly_read)
    after.emplace_back("This clone is shallow, so a trailer may go unseen. Fetch the whole history.");
  view.after_lines = join(after, " ");
}

template <class Row>
std::vector<ReviewNote> notes_of_rows(const std::vector<Row>& rows, const auto& note_of) {
  std::vector<ReviewNote> notes;
  std::ranges::transform(rows, std::back_inserter(notes), note_of);
  return notes;
}

}  // namespace

bool is_accepted_slowdown(const Record& record) {
  return record.verdict == Verdict::pass && record.accepted &&
         suite_case_of(record, "").worsening > 1 + record.accepted->usual_max_slowdown.value_or(0);
}

std::string acceptance_phrase(const Acceptance& acceptance) {
  return fmt::format("{}, by {}: {}",
                     acceptance.limit ? "up to " + written_limit(acceptance.limit) : "removed",
                     origin_of(acceptance), acceptance.reason);
}

ReviewView review_view_of(const Suite& suite, std::size_t most) {
  const Review review = suite.review.value_or(Review{});
  ReviewView view;
  add_topic({"weakened", "This change weakens the gate", notes_of_rows(review.weakened_gates, weakened_note)},
            most, view);
  add_topic({"exceeded", "Beyond what is accepted", exceeded_notes(suite)}, most, view);
  add_topic({"accepted", "Accepted for this change", accepted_notes(suite, review)}, most, view);
  auto idle = notes_of_rows(review.unused, [&](const auto& each) { return unused_note(each, suite); });
  std::ranges::transform(review.ignored_trailers, std::back_inserter(idle), ignored_note);
  add_topic({"ignored", "These accept nothing", std::move(idle)}, most, view);
  add_lines_to_paste(suite, review, most, view);
  return view;
}

ReviewView review_view_of(const Report& report, std::size_t most) {
  std::vector<SuiteCase> rows;
  rows.reserve(report.cases.size());
  for (const Evidence& evidence : report.cases) rows.push_back(suite_case_of(evidence.record, ""));
  return review_view_of(make_suite(report.listing(), std::move(rows)), most);
}

}  // namespace assay

#include "evidence/record/trailer.hpp"

#include <fnmatch.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "evidence/base/error.hpp"
#include "evidence/base/temporary_folder.hpp"
#include "evidence/base/text.hpp"
#include "harness/workflow/accept/commit_message.hpp"
#include "harness/workflow/accept/commit_trailers.hpp"
#include "harness/workflow/accept/trailer_setting.hpp"

namespace assay {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

rc::Gen<std::string> texts_of(std::vector<std::string> pieces) {
  return rc::gen::map(rc::gen::scale(0.12, rc::gen::container<std::vector<std::string>>(
                                               rc::gen::elementOf(std::move(pieces)))),
                      [](const std::vector<std::string>& chosen) { return join(chosen, ""); });
}

rc::Gen<std::string> awkward_texts() {
  return texts_of({"a",       "x41", "<",      ">",        "*",    "?",    "+",
                   "(",       ")",   "[",      "]",        ";",    ",",    "/",
                   " ",       "\t",  "\n",     "\r",       "\\",   "\"",   "'",
                   "“",       "”",   "‘",      "#",        ":",    "%",    "5%",
                   "removed", "ü",   "\u00a0", "\xc2\x85", "\x7f", "\xff", std::string(1, '\0')});
}

std::string suggested_for(const std::string& name) {
  return acceptance_text({pattern_for_name(name), 0.15, "it is so"});
}

RC_GTEST_PROP(Trailer, TheOneSuggestedForANameMatchesThatNameAlone, ()) {
  const std::string name = *rc::gen::nonEmpty(awkward_texts());
  const std::string text = suggested_for(name);
  RC_ASSERT(printable(text) == text);
  const Acceptance read = parse_acceptance(text);
  RC_ASSERT((read == Acceptance{pattern_for_name(name), 0.15, "it is so"}));
  RC_ASSERT(pattern_matches(read.pattern, name));
  const std::size_t cut = *rc::gen::inRange<std::size_t>(0, name.size());
  for (const std::string& other : {*awkward_texts(), name + "a", name.substr(0, cut) + name.substr(cut + 1),
                                   name.substr(0, cut) + "a" + name.substr(cut + 1)})
    RC_ASSERT(pattern_matches(read.pattern, other) == (valid_utf8(other) == valid_utf8(name)));
}

RC_GTEST_PROP(Trailer, GitHandsSuggestedOnesOverUnchanged, ()) {
  const std::string text = suggested_for(*rc::gen::nonEmpty(awkward_texts()));
  const MessageTrailers found = trailers_in_message(Git("/"), "Subject\n\nAssay-Accept: " + text + "\n");
  RC_ASSERT(found.values == std::vector{text});
  RC_ASSERT(found.misplaced.empty());
}

RC_GTEST_PROP(Trailer, AnyTextIsRefusedOrReadsTheSameOnceWrittenAgain, ()) {
  try {
    const Acceptance read = parse_acceptance(*awkward_texts() + " 7.5% why");
    const Acceptance again = parse_acceptance(acceptance_text(read));
    RC_ASSERT(again.pattern == read.pattern && again.limit == read.limit);
  } catch (const Error& error) {
    RC_ASSERT(printable(error.what()) == error.what());
  }
}

RC_GTEST_PROP(Trailer, PatternsMatchAsFnmatchDoes, ()) {
  const std::string pattern = *rc::gen::scale(0.5, texts_of({"a", "b", "*", "*", "?", "\\*", "\\\\"}));
  const std::string name = *rc::gen::scale(0.5, texts_of({"a", "a", "b", "*", "\\"}));
  RC_ASSERT(pattern_matches(pattern, name) == (::fnmatch(pattern.c_str(), name.c_str(), 0) == 0));
}

TEST(Trailer, IsReadAsPeopleTypeIt) {
  const Acceptance expected{"sort<int, 8>/*", 0.025, "checks  every index"};
  for (const char* text :
       {R"("sort<int, 8>/*" 2.5% checks  every index)", "'sort<int, 8>/*'\t+2.5 %  checks  every index ",
        "“sort<int, 8>/*” 2.5% checks  every index", R"(sort<int,\ 8>/* 2.5% checks  every index)"})
    EXPECT_EQ(parse_acceptance(text), expected) << text;
  EXPECT_EQ(parse_acceptance("\u00a0old\u00a0Removed unused"), (Acceptance{"old", std::nullopt, "unused"}));
  EXPECT_TRUE(pattern_matches(parse_acceptance("a[0]/? 1% x").pattern, "a[0]/ü"));
}

TEST(Trailer, AMalformedOneSaysWhy) {
  for (const auto& [text, cause] : {std::pair("", "names no case"),
                                    {"decode", "no limit"},
                                    {"decode 15%", "no reason"},
                                    {"decode removed", "no reason"},
                                    {"decode 15 why", "'15', is neither"},
                                    {"decode -5% why", "'-5%'"},
                                    {"decode 1,5% why", "'1,5%'"},
                                    {"decode inf% why", "'inf%'"},
                                    {"decode nan% why", "'nan%'"},
                                    {"gzip -9 15% why", "needs quotes"},
                                    {"15% why not", "'why'"},
                                    {"\"decode 15% why", "closing \""},
                                    {"'it's' 15% why", "a space must follow"}}) {
    EXPECT_THAT([text = text] { parse_acceptance(text); }, ThrowsMessage<Error>(HasSubstr(cause))) << text;
  }
}

MessageTrailers in_message(const std::string& message) {
  return trailers_in_message(Git("/"), replace_all(message, "@", "Assay-Accept: a 5% why"));
}

TEST(Message, HasItsTrailerWhereGitOrASquashPutsIt) {
  for (const char* message :
       {"S\n\n@\n", "S\r\n\r\nBody\r\n\r\n@\r\n", "S\n\nassay-ACCEPT : a 5% why",
        "S\n\nAssay-Accept: a\n  5%\n\twhy\n", "S\n\n@\nSigned-off-by: N\n",
        "S\n\n@\n(cherry picked from commit 1a2b)\n", "S\n\n@\n\n# Conflicts:\n#\tf\n",
        "S\n\n@\n\nCo-authored-by: N\n",
        "S (#1)\r\n\r\n* One\r\n\r\nAssay-Accept: a 5%\r\n  why\r\n\r\n* Two\r\n",
        "S (#1)\n\n* One\n\n* Two\n\nAssay-Accept: a 5%\n  why\n\n---------\n\nCo-authored-by: N\n",
        ("Squashed commit of the following:\n\ncommit 1a\n\n    One\n    \n    Assay-Accept: a 5%\n      "
         "why\n\ncommit 2b\n\n    Two\n"),
        "S (#1)\n\n* One\n\n@\n\n* Two\n\nBody\n\n---------\n\nCo-authored-by: N\n",
        "S (#1)\n\nDescription\n\n@\n\n---------\n\nCo-authored-by: N\n",
        ("Squashed commit of the following:\n\ncommit 1a\nAuthor: N\n\n    One\n    \n  "
         "  @\n\ncommit 2b\nAuthor: N\n\n    Two\n")}) {
    EXPECT_THAT(in_message(message).values, ElementsAre("a 5% why")) << message;
    EXPECT_THAT(in_message(message).misplaced, IsEmpty()) << message;
  }
}

TEST(Message, ALineThatOnlyLooksLikeOneIsReportedAndCountsForNothing) {
  for (const char* message :
       {"@\n", "S\n@\n", "S. @\n", "S\n\nBody\n@\n", "S\n\n@\nand more words\n", "S\n\n@\n\nMore words.\n",
        "S\n\n    @\n", "S\n\n> @\n", "S\n\n* @\n", "S\n\n```\n@\n```\n", "S\n\n# @\n",
        "S\n\nWe considered\n\n@\n\n* but did not\n", "S\n\n@\n\n---\n\nMore words.\n",
        "S\n\n* One\n\n```\nT\n\n@\n\n* more\n```\n", "S\n\nAssay-Accepts: a 5% why\n",
        "S\n\nAssay_Accept: a 5% why\n", "S\n\nAssay-Accept a 5% why\n", "S\n\n**Assay-Accept**: a 5% why\n",
        "Revert\n\ncommit 1a\nAuthor: N\n\n    One\n    \n    @\n"}) {
    EXPECT_THAT(in_message(message).values, IsEmpty()) << message;
    EXPECT_EQ(in_message(message).misplaced.size(), 1U) << message;
  }
  EXPECT_THAT(in_message("Explain the Assay-Accept trailer\n").misplaced, IsEmpty());
}

class Commits : public testing::Test {
 protected:
  Commits() {
    run({"init", "-q", "--initial-branch=main"});
    start = commit("Start");
  }

  void run(Git::Words words) const {
    words.insert(words.begin(), {"-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c",
                                 "commit.gpgSign=false"});
    git.output(words);
  }

  std::string commit(const std::string& subject, const std::string& accepted = "") const {
    run({"add", "--all"});
    run({"commit", "-q", "--allow-empty", "-m",
         subject + (accepted.empty() ? "" : "\n\nAssay-Accept: " + accepted)});
    return *git.commit_of("HEAD");
  }

  TemporaryFolder folder;
  Git git{folder.path()};
  std::string start;
};

TEST_F(Commits, OnlyThoseThatTheBaselineLacksCount) {
  commit("Old", "old 5% x");
  run({"checkout", "-q", "-b", "side"});
  const std::string on_side = commit("Side", "side 6% y");
  run({"checkout", "-q", "main"});
  const std::string main = commit("Main", "main 7% z");
  run({"checkout", "-q", "side"});
  const Acceptance own{"side", 0.06, "y", on_side};
  EXPECT_THAT(read_commit_trailers(git, main, false).acceptances, ElementsAre(own));

  run({"checkout", "-q", "--detach", main});
  run({"merge", "-q", "--no-ff", "side", "-m", "Merge\n\nAssay-Accept: merge removed w"});
  const std::string merge = *git.commit_of("HEAD");
  EXPECT_THAT(read_commit_trailers(git, main, false).acceptances,
              ElementsAre(own, Acceptance{"merge", {}, "w", merge}));
  EXPECT_FALSE(read_commit_trailers(git, merge, false).has_news());
}

TEST_F(Commits, ATrailerIsSpentOnceTheBaselineHasACopyOfIt) {
  run({"checkout", "-q", "-b", "side"});
  write_file_atomically(folder.path() / "file", "slow");
  const std::string original = commit("Side", "a 6% y");
  run({"checkout", "-q", "main"});
  run({"merge", "--squash", "side"});
  run({"commit", "-q", "--no-edit"});
  const std::string squashed = *git.commit_of("HEAD");
  EXPECT_THAT(read_commit_trailers(git, start, false).acceptances,
              ElementsAre(Acceptance{"a", 0.06, "y", squashed}));

  run({"checkout", "-q", "side"});
  const Review review = read_commit_trailers(git, squashed, false);
  EXPECT_THAT(review.acceptances, IsEmpty());
  EXPECT_THAT(review.ignored_trailers, ElementsAre(IgnoredTrailer{original, "Assay-Accept: a 6% y",
                                                                  IgnoredTrailer::Cause::in_baseline}));
}

TEST_F(Commits, AnEmptyCommitThatOutlivesItsSquashIsSpentButOneWrittenLaterIsNot) {
  const std::string squashed = commit("Squashed", "a 6% y");
  run({"commit", "-q", "--allow-empty", "--date=2001-01-01T00:00:00Z", "-m",
       "Rebased\n\nAssay-Accept: a 6% y"});
  EXPECT_THAT(read_commit_trailers(git, squashed, false).acceptances, IsEmpty());
  const std::string later = commit("Slower again", "a 6% y");
  EXPECT_THAT(read_commit_trailers(git, squashed, false).acceptances,
              ElementsAre(Acceptance{"a", 0.06, "y", later}));
}

TEST_F(Commits, ARevertedCommitAcceptsNothingUntilItsRevertIsReverted) {
  write_file_atomically(folder.path() / "file", "slow");
  commit("Slow", "a 6% y");
  for (const std::size_t counting : {0U, 1U, 0U}) {
    run({"revert", "--no-edit", "HEAD"});
    const Review review = read_commit_trailers(git, start, false);
    EXPECT_EQ(review.acceptances.size(), counting);
    EXPECT_EQ(review.ignored_trailers.size(), 1 - counting);
    for (const auto& each : review.ignored_trailers) EXPECT_EQ(each.cause, IgnoredTrailer::Cause::reverted);
  }
}

TEST_F(Commits, ARevertIsKnownAfterARebaseAndUndoesAWholeMerge) {
  run({"checkout", "-q", "-b", "side"});
  write_file_atomically(folder.path() / "file", "slow");
  commit("Slow", "a 6% y");
  run({"checkout", "-q", "-b", "merged", start});
  run({"merge", "-q", "--no-ff", "side", "-m", "Merge"});
  run({"revert", "--no-edit", "-m", "1", "HEAD"});
  EXPECT_THAT(read_commit_trailers(git, start, false).acceptances, IsEmpty());

  run({"checkout", "-q", "main"});
  const std::string main = commit("Main");
  run({"checkout", "-q", "side"});
  run({"revert", "--no-edit", "HEAD"});
  run({"rebase", "-q", "main"});
  const Review review = read_commit_trailers(git, main, false);
  EXPECT_THAT(review.acceptances, IsEmpty());
  EXPECT_EQ(review.ignored_trailers.size(), 1U);
}

TEST_F(Commits, AShallowCloneRevivesNoOldTrailer) {
  const std::string old = commit("Old", "old 50% x");
  commit("Between");
  const std::string baseline = commit("Baseline");
  run({"merge", "-q", "--no-ff", "-m", "Merge",
       *git.line({"-c", "user.name=T", "-c", "user.email=t@example.invalid", "commit-tree", "-p", old, "-m",
                  "Side", "HEAD^{tree}"})});
  const std::string head = commit("New", "new 5% y");
  write_file_atomically(folder.path() / ".git/shallow", baseline + "\n");
  const Review review = read_commit_trailers(git, baseline, false);
  EXPECT_EQ(review.trailers, Review::Trailers::partly_read);
  EXPECT_THAT(review.acceptances, ElementsAre(Acceptance{"new", 0.05, "y", head}));
  EXPECT_THAT(review.ignored_trailers, ElementsAre(IgnoredTrailer{old, "Assay-Accept: old 50% x",
                                                                  IgnoredTrailer::Cause::shallow_clone}));
}

TEST_F(Commits, AnUnrelatedBaselineHasNoneBetween) {
  run({"checkout", "-q", "--orphan", "other"});
  commit("Other", "a 5% x");
  EXPECT_FALSE(read_commit_trailers(git, start, false).has_news());
}

TEST_F(Commits, AMalformedTrailerNamesItsCommitUnlessTrailersAreOff) {
  const std::string bad = commit("Check more", "a 5 x");
  commit("Later");
  EXPECT_THAT(
      [&] { read_commit_trailers(git, start, false); },
      ThrowsMessage<Error>(testing::AllOf(HasSubstr(bad.substr(0, 10) + " Check more"),
                                          HasSubstr("git rebase -i"), HasSubstr("ASSAY_TRAILERS=0"))));
  EXPECT_EQ(read_commit_trailers(git, start, true).ignored_trailers.at(0).cause,
            IgnoredTrailer::Cause::turned_off);
}

TEST_F(Commits, TheSettingIsReadFromACommitAndFromTheTree) {
  const fs::path file = folder.path() / kProjectSettingsFile;
  write_file_atomically(file, "[accept]\r\n\tTrailers = off\r\n");
  EXPECT_FALSE(tree_allows_trailers(folder.path()));
  EXPECT_EQ(commit_allows_trailers(git, commit("Off")), false);
  EXPECT_EQ(commit_allows_trailers(git, start), true);
  for (const char* text :
       {"[accept]\ntrailer = false\n", "[accept]\ntrailers = never\n", "[accept\n", "trailers = false\n"}) {
    write_file_atomically(file, text);
    EXPECT_THROW(tree_allows_trailers(folder.path()), Error) << text;
  }
  EXPECT_EQ(commit_allows_trailers(git, commit("Malformed")), std::nullopt);
}

}  // namespace
}  // namespace assay

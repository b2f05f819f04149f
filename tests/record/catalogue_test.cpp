#include "evidence/record/catalogue/catalogue.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "evidence/observation/versions.hpp"
#include "evidence/record/catalogue/stored_numbers.hpp"

namespace assay {
namespace {

std::string filled(std::string_view text, const Figures& figures = {},
                   const Edition& edition = kNewestEdition) {
  return fill_template(text, figures.json(), stored_number_formats(edition), [](std::string_view id) {
    if (id != "pair") throw Error("no such template");
    return "{a} and {b}";
  });
}

TEST(Template, FormatsEachKindOfFigure) {
  const Figures figures{{"n", 3}, {"x", 1536.0}, {"ratio", 1.0123}, {"path", "src/a\tb.cpp"}};
  EXPECT_EQ(filled("{n|of process}, {x|ns}, {x|bytes}, {x|.1f}, {ratio|change}", figures),
            "3 processes, 1.54 µs, 1.50 KiB, 1536.0, +1.23%");
  EXPECT_EQ(filled("{path|file|printable} {path|cut 4} \\{{n}\\}", figures), "a\\x09b.cpp src… {3}");
}

TEST(Template, BranchesOnPresenceAndText) {
  const Figures figures{{"zero", 0}, {"no", false}, {"absent", std::optional<int>()}, {"kind", "b"}};
  EXPECT_EQ(filled("{zero?y|n}{no?y|n}{absent?y|n}{absent?y}", figures), "ynn");
  EXPECT_EQ(filled("{kind=a:1|b:{zero?2|3}|*:4}{absent=a:1|*:5}{kind=c:6}", figures), "25");
}

TEST(Template, ShortensLists) {
  const Figures figures{{"list", std::vector<std::string>{"a", "b", "c"}},
                        {"pairs", std::vector{Figures{{"a", 1}, {"b", 2}}, Figures{{"a", 3}, {"b", 4}}}}};
  EXPECT_EQ(filled("{list|most 2|join , }; {list|first 2}; {list|first 3}", figures),
            "a, b, and 1 more; a, b and others; a, b, c");
  EXPECT_EQ(filled("{pairs|say pair|join /}", figures), "1 and 2/3 and 4");
}

TEST(Template, RefusesWhatDoesNotFit) {
  for (const char* text :
       {"{n", "{missing}", "{n|bogus}", "{n|cut 3}", "{text|ns}", "{text=a}", "{|say other}"})
    EXPECT_THROW(filled(text, {{"n", 1}, {"text", "t"}}), Error) << text;
}

RC_GTEST_PROP(Template, NeverReadsAFigureAsATemplate, ()) {
  const auto text = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("{}|?=\\:ax*")));
  RC_ASSERT(filled("<{x?{x}|none}>", {{"x", text}}) == "<" + text + ">");
}

RC_GTEST_PROP(Template, AnyTextIsFilledOrRefused, ()) {
  const auto text = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("{{}}|?=\\:xg* ")));
  try {
    const std::string result = filled(text, {{"x", 7}});
    RC_ASSERT(result.size() <= text.size());
  } catch (const Error&) {
    RC_ASSERT(text.find('{') != std::string::npos);
  }
}

TEST(Catalogue, EachEditionKeepsItsOwnWordsAndNumbers) {
  const Words words("third", was(2, "second"), was(1, "first"));
  EXPECT_THAT((std::array{words.in_edition(1), words.in_edition(2), words.in_edition(3)}),
              testing::ElementsAre("first", "second", "third"));
  EXPECT_EQ(filled("{n|of call}", {{"n", 1234567}}, all_editions().front()), "1234567 calls");
  EXPECT_EQ(filled("{n|of call}", {{"n", 1234567}}), "1,234,567 calls");
}

TEST(Catalogue, NoNameIsUsedTwice) {
  std::set<std::string_view> names;
  for (const LimitationTopic& topic : limitation_topics()) {
    for (const LimitationRow& row : topic.rows) EXPECT_TRUE(names.insert(row.code).second) << row.code;
  }
  for (const auto rows : {conclusion_sentences(), method_sentences()}) {
    for (const SentenceRow& row : rows) EXPECT_TRUE(names.insert(row.id).second) << row.id;
  }
}

TEST(Editions, AreFoundByTheirMethods) {
  EXPECT_EQ(edition_named({"splitmix64-blocks/1", "paired/1", "rules/1", "plain/1"}).number, 1);
  EXPECT_EQ(edition_named(kNewestEdition.methods()).number, kNewestEdition.number);

  Methods later = kNewestEdition.methods();
  later.text = "plain/99";
  EXPECT_THROW(edition_named(later), NewerEvidence);

  Methods mixed = kNewestEdition.methods();
  mixed.statistics = "paired/1";
  EXPECT_THAT([&] { edition_named(mixed); }, testing::ThrowsMessage<Error>(testing::HasSubstr("no Assay")));
}

}  // namespace
}  // namespace assay

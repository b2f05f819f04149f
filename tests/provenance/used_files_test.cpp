#include "harness/project/model/used_files.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

TEST(MakeRules, RecipesAndCommentsAreLeftOut) {
  EXPECT_EQ(words_of_make_rules("# note\na.o: a.c \\\n  b.h\n\tcc -c other.c\n"),
            (std::vector<std::string>{"a.o:", "a.c", "b.h"}));
}

TEST(MakeRules, EscapedNamesComeBackWhole) {
  EXPECT_TRUE(rc::check([] {
    const auto name =
        rc::gen::nonEmpty(rc::gen::container<std::string>(rc::gen::element('a', '/', ' ', '#', '$')));
    std::vector<std::string> expected{"x.o:"};
    std::string rule = "x.o:";
    for (const auto& each : *rc::gen::container<std::vector<std::string>>(name)) {
      rule += *rc::gen::arbitrary<bool>() ? " " : " \\\n ";
      rule += replace_all(replace_all(replace_all(each, " ", "\\ "), "#", "\\#"), "$", "$$");
      expected.push_back(each);
    }
    RC_ASSERT(words_of_make_rules(rule + "\n") == expected);
  }));
}

}  // namespace
}  // namespace assay

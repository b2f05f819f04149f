#include "evidence/import/catch2_xml.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

std::string any_text(const std::vector<std::string>& pieces) {
  return join(*rc::gen::resize(6, rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces))),
              "");
}

// A random run of nested sections and benchmarks, with the program's output wherever Catch2 lets it in.
struct MadeUpRun {
  std::string xml;
  std::vector<std::pair<std::string, int>> means;  // by name; each also has that many samples
  std::size_t whole_length = 0;                    // without the output at the end

  MadeUpRun() {
    const std::string root = *rc::gen::element("Catch", "Catch2TestRun");
    print();
    xml += "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<" + root + " name=\"bench\">\n";
    for (int left = *rc::gen::inRange(1, 3); left > 0; --left) add_scope("TestCase", "", 0);
    xml += "</" + root + ">";
    whole_length = xml.size();
    print();
  }

  void print() {
    xml += any_text({"a", " ", "\n", "<", ">", "&", "&b;", "]]>", "\"", "<int>", "</b>", "<?", "<![CDATA[",
                     "\x1b", "\xff", "\uFFFF", std::string(1, '\0')});
  }

  std::string open(const std::string& element) {
    std::string name = "n" + any_text({"a", " ", "/", "<", ">", "&", "\"", "'", "é", "<mean/>"});
    const std::string escaped =
        replace_all(replace_all(replace_all(name, "&", "&amp;"), "<", "&lt;"), "\"", "&quot;");
    xml += "<" + element + " name=\"" + escaped + "\"";
    return name;
  }

  void add_benchmark(const std::string& scope) {
    const int mean = *rc::gen::inRange(1, 1000);
    means.emplace_back(scope + open("BenchmarkResults"), mean);
    print();
    xml += fmt::format(" samples=\"{}\" resamples=\"9\">\n<!-- All values in nano seconds -->", mean);
    print();
    xml += fmt::format(R"(<mean value="{}" lowerBound="0" upperBound="1e+03" ci="0.95"/>)", mean);
    xml += "<standardDeviation value=\"1\"/>\n</BenchmarkResults>";
  }

  void add_scope(const std::string& element, std::string scope, int depth) {
    scope += open(element) + "/";
    xml += ">\n";
    for (int left = *rc::gen::inRange(0, 3); left > 0; --left) {
      print();
      depth < 3 && *rc::gen::arbitrary<bool>() ? add_scope("Section", scope, depth + 1)
                                               : add_benchmark(scope);
    }
    xml += depth == 0 ? "<OverallResult success=\"true\"/>" : "<OverallResults failures=\"0\"/>";
    xml += "</" + element + ">\n";
  }
};

RC_GTEST_PROP(Catch2Xml, ReadsEveryBenchmarkWhateverTheProgramPrints, ()) {
  const MadeUpRun run;
  std::vector<std::pair<std::string, int>> means;
  for (const Catch2Case& each : read_catch2_xml(run.xml).cases) {
    RC_ASSERT(each.spread && each.spread->samples == each.mean_ns && !each.failure);
    means.emplace_back(each.name, *each.mean_ns);
  }
  RC_ASSERT(means == run.means);
}

RC_GTEST_PROP(Catch2Xml, RefusesEveryFileThatIsCutShort, ()) {
  const MadeUpRun run;
  const std::size_t length = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, run.whole_length));
  const std::string start = run.xml.substr(0, length);
  try {
    read_catch2_xml(start);
  } catch (const Error& error) {
    RC_SUCCEED_IF(contains(error.what(), fmt::format("at line {},", std::ranges::count(start, '\n') + 1)));
  }
  RC_FAIL(start);
}

std::string repeated(std::string_view text, std::size_t count) {
  return replace_all(std::string(count, '*'), "*", text);
}

std::string in_test_case(const std::string& content) {
  return "<Catch><TestCase name=\"t\">" + content + "</TestCase></Catch>";
}

void expect_limit(const std::function<std::string(std::size_t)>& make, std::size_t most, const char* words) {
  EXPECT_NO_THROW(read_catch2_xml(make(most)));
  EXPECT_THAT([&] { read_catch2_xml(make(most + 1)); },
              testing::ThrowsMessage<Error>(testing::HasSubstr(words)));
}

TEST(Catch2Xml, HasTheLimitsThatTheManualStates) {
  expect_limit(
      [](auto n) { return in_test_case(repeated("<Failure>", n - 2) + repeated("</Failure>", n - 2)); }, 256,
      "deeper than the limit of 256");
  expect_limit([](auto n) { return in_test_case("<Section name=\"" + repeated("s", n - 2) + "\"/>"); }, 4096,
               "longer than the limit of 4096");
  expect_limit([](auto n) { return in_test_case(repeated("<BenchmarkResults name=\"\"/>", n)); }, 50'000,
               "more cases than the limit of 50000");
  EXPECT_THAT([] { read_catch2_xml(std::string((64 << 20) + 1, ' ')); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("limit of 64 MiB")));
}

}  // namespace
}  // namespace assay

// Compares programs that this machine's compiler and linkers have made.

#include <gmock/gmock.h>

#include <random>

#include "evidence/base/text.hpp"
#include "harness/project/changes/link_survey.hpp"

namespace assay {
namespace {

// Each uses one kind of data, in which VALUE stands. Clang gives a thread_local a function of its own, and
// drops a handler around puts, so neither is used.
constexpr std::array kKinds{
    "int fN(int x) { return x * VALUE; }",
    "static const int tN[] = {3, VALUE, 8, 1}; int fN(int x) { return tN[x & 3]; }",
    "int fN(int x) { static int count = VALUE; return count += x; }",
    "char zN[VALUE]; int fN(int x) { return ++zN[x]; }",
    "__thread int lN = VALUE; int fN(int x) { return lN += x; }",
    "int fN(int x) { return puts(&\"text VALUE\"[x]); }",
    "int fN(int x) { return L\"wide VALUE\"[x]; }",
    "int fN(int x) { return x * VALUE.25; }",
    "const char* pN[] = {\"shared\", \"own VALUE\"}; int fN(int x) { return puts(pN[x]); }",
    "int fN(int x) { if (x == 7) complain(VALUE); return x; }",
    "struct EN { int x; }; struct ENvVALUE {}; int fN(int x) { try { return print(\"shared\") + x; } catch "
    "(ENvVALUE) { return 1; } }",
};

// Clang keeps the caught types of a whole source in one table, so all that catch change together.
bool shares_its_data([[maybe_unused]] std::size_t kind) {
#ifdef __clang__
  return kind + 1 == kKinds.size();
#else
  return false;
#endif
}

struct Function {
  std::size_t kind = 0;
  int value = 0;
};

std::string source_of(const std::map<int, Function>& functions) {
  std::string text =
      "extern \"C\" {\nint puts(const char*);\n[[gnu::cold, gnu::noinline]] void complain(int x) { "
      "puts(&\"no\"[x]); }\nint (*volatile print)(const char*) = puts;\n";
  for (const auto& [number, function] : functions) {
    text += replace_all(replace_all(kKinds.at(function.kind), "VALUE", std::to_string(function.value)), "N",
                        std::to_string(number)) +
            "\n";
  }
  return text + "}\nint main() {}\n";
}

class Program {
 public:
  explicit Program(const std::string& source) {
    write_file_atomically(folder_.path() / "p.cpp", source);
    run({COMPILER, "-O2", "-ffunction-sections", "-fdata-sections", "-c", "p.cpp"});
  }

  // Absent if that linker is not installed.
  std::optional<CodeGraph> link(const std::string& linker, const Command& more = {}) const {
    if (!find_program("ld." + linker)) return std::nullopt;
    LinkRecipe recipe{
        folder_.path(), {COMPILER, "-fuse-ld=" + linker, "p.o", "-o", "p"}, folder_.path() / "p"};
    run(recipe.command);
    recipe.command.insert(recipe.command.end(), more.begin(), more.end());
    const LinkSurvey survey(recipe, folder_.path() / "survey");
    const ProjectFolders own{folder_.path(), folder_.path(), folder_.path()};
    const ArmFolders folders(Baseline{.folders = {own, own}});
    return survey.read(run_tool(survey.call().command, survey.call().options), {recipe.output, folders},
                       folders);
  }

 private:
  void run(const Command& command) const {
    const ToolResult result = run_tool(command, {.directory = folder_.path()});
    if (!result.ok()) throw Error("{}", result.err);
  }

  TemporaryFolder folder_;
};

// Additions and removals renumber every label and static variable after them, and move every address.
TEST(LinkedCode, FindsExactlyTheEditsAmongRandomFunctionsWithEveryLinker) {
  std::mt19937 random(1);
  std::map<int, Function> before;
  std::map<int, Function> now;
  std::set<std::string> expected;
  for (int number = 0; number < 300; ++number) {
    const Function function{random() % kKinds.size(), 1001 + 2 * number};
    const auto fate = random() % 6;
    if (fate != 0) before[number] = function;
    if (fate != 1) now[number] = {function.kind, function.value + (fate == 2 ? 1000 : 0)};
    if (fate <= 2 || shares_its_data(function.kind)) expected.insert("f" + std::to_string(number));
  }
  const Program baseline(source_of(before));
  const Program candidate(source_of(now));
  ASSERT_TRUE(find_program("ld.bfd"));
  for (const std::string linker : {"bfd", "gold", "lld", "mold"}) {
    const auto old_code = baseline.link(linker);
    const auto code = candidate.link(linker);
    if (!old_code || !code) continue;
    std::set<std::string> found;
    for (const auto& difference : differing_functions(Fingerprints(*old_code), Fingerprints(*code)))
      found.insert(
          (difference.change == CodeChange::removed ? old_code : code)->sections[difference.section].symbol);
    EXPECT_THAT(found, testing::ContainerEq(expected)) << linker;
  }
}

TEST(LinkedCode, RefusesALinkThatItsObjectsDoNotExplain) {
  const Program program("int spare() { return 1; } int main() {}");
  for (const auto& [option, cause] :
       {std::pair("-flto", "link time"), std::pair("-Wl,-T,own.ld", "script"),
        std::pair("-Wl,--gc-sections", "other code"), std::pair("absent.o", "failed")}) {
    const auto link = [&, more = option] { program.link("bfd", {more}); };
    EXPECT_THAT(link, testing::ThrowsMessage<Error>(testing::HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace assay

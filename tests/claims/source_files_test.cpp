// Which version of a source file a profile is tied to, and where a report may look for it.
#include "harness/provenance/source_files.hpp"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include "evidence/base/sha256.hpp"
#include "evidence/base/temporary_folder.hpp"
#include "harness/provenance/redaction.hpp"
#include "harness/provenance/source_finder.hpp"

namespace assay {
namespace {

class SourceFiles : public testing::Test {
 protected:
  std::string write(const std::string& name, const std::string& text, int minutes_ago = 0) {
    const fs::path path = folder_.path() / name;
    fs::create_directories(path.parent_path());
    write_file_atomically(path, text);
    fs::last_write_time(path, fs::file_time_type::clock::now() - std::chrono::minutes(minutes_ago));
    return path;
  }

  static CpuProfile sampled(const std::string& program, const std::string& source) {
    CpuProfile profile;
    profile.modules = {{program}};
    profile.frames = {{"work", 0, source, 1}};
    return profile;
  }

  static SourceFile described(const Observations& observations, Arm arm) {
    return observations.arms[arm].cpu_profile->sources->at(0);
  }

  bool is_found(const std::string& path, const std::string& text) {
    return SourceFinder(folder_.path() / "project", false).find({path, sha256(text)}, {}) != nullptr;
  }

  TemporaryFolder folder_;
};

TEST_F(SourceFiles, HaveADigestAndTheirTextOnlyOnRequest) {
  Observations observations;
  observations.arms.subject.cpu_profile = sampled(write("a", "", 5), write("a.cpp", "one\r\ntwo\r\n", 10));
  describe_sampled_sources(observations, false);
  EXPECT_EQ(described(observations, Arm::subject).sha256, sha256("one\ntwo\n"));
  EXPECT_FALSE(described(observations, Arm::subject).text);
  describe_sampled_sources(observations, true);
  EXPECT_EQ(described(observations, Arm::subject).text, "one\ntwo\n");
}

TEST_F(SourceFiles, ThatWereEditedAfterTheBuildHaveNeither) {
  Observations observations;
  observations.main().build = {.executable = write("a", "", 5)};
  observations.arms.subject.cpu_profile = sampled(write("relinked/a", "", 1), write("a.cpp", "edited", 3));
  describe_sampled_sources(observations, true);
  const SourceFile file = described(observations, Arm::subject);
  EXPECT_EQ(file.doubt, SourceDoubt::newer_than_program);
  EXPECT_FALSE(file.sha256 || file.text);
}

TEST_F(SourceFiles, AreNotBelievedForAProgramThatWasCopiedAsideAfterTheEdit) {
  Observations observations;
  observations.workload.baseline.command = Command{"old"};
  const std::string source = write("a.cpp", "edited", 10);
  observations.arms.reference.cpu_profile = sampled(write("old", "", 8), source);
  observations.arms.subject.cpu_profile = sampled(write("new", "", 6), source);
  describe_sampled_sources(observations, false);
  EXPECT_EQ(described(observations, Arm::reference).doubt, SourceDoubt::shared_by_arms);
  EXPECT_EQ(described(observations, Arm::subject).sha256, sha256("edited"));
}

TEST_F(SourceFiles, AreFoundWhereverTheProjectNowLiesButOnlyInTheRightVersion) {
  write("project/src/a.cpp", "text");
  for (const char* path : {"${SOURCE}/src/a.cpp", "/home/x/p/src/a.cpp", "${BUILD}/../src/a.cpp"})
    EXPECT_TRUE(is_found(path, "text")) << path;
  EXPECT_FALSE(is_found("${SOURCE}/src/a.cpp", "older text"));
}

TEST_F(SourceFiles, AreNeverLookedForOutsideTheFolderNorAmongHiddenOrSpecialFiles) {
  const std::string outside = write("private.txt", "text");
  write("project/.env", "text");
  write("project/.git/config", "text");
  fs::create_symlink(outside, folder_.path() / "project/link.cpp");
  fs::create_symlink(".env", folder_.path() / "project/inner.cpp");
  fs::create_directory_symlink(folder_.path(), folder_.path() / "project/up");
  ASSERT_EQ(::mkfifo((folder_.path() / "project/pipe.cpp").c_str(), 0600), 0);
  for (const std::string& path : std::vector<std::string>{
           outside, "../private.txt", "${SOURCE}/../private.txt", "x//" + outside, "up/private.txt", ".env",
           ".git/config", "link.cpp", "inner.cpp", "pipe.cpp", "", "/", std::string(9000, 'a')})
    EXPECT_FALSE(is_found(path, "text")) << path;
}

TEST(StoredSource, LosesItsSecretsAndKeepsItsLines) {
  const Redaction redaction{.secret_values = {"first-line-of-key\nsecond-line-of-key"}};
  EXPECT_EQ(
      redact("auto k = R\"(first-line-of-key\nsecond-line-of-key)\";\n\nconst char* kApiKey = \"a\\\"b\";\n"
             "#define DB_PASSWORD \"hunter2\"\nput({\"token\", \"abc\"});\ntoken = next(\"word\");\n",
             redaction, TextKind::source),
      "auto k = R\"(${SECRET}\n${SECRET})\";\n\nconst char* kApiKey = \"${SECRET}\";\n"
      "#define DB_PASSWORD \"${SECRET}\"\nput({\"token\", \"${SECRET}\"});\ntoken = next(\"word\");\n");
}

}  // namespace
}  // namespace assay

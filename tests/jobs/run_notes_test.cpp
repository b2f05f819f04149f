#include "harness/provenance/run_notes.hpp"

#include <gtest/gtest.h>

#include "evidence/base/sha256.hpp"
#include "evidence/base/temporary_folder.hpp"
#include "harness/provenance/build.hpp"

namespace assay {
namespace {

TEST(RunNotes, AnswerEachQuestionOnceUnlessJsonCannotHoldTheAnswer) {
  const TemporaryFolder folder;
  const auto ask = [&](const std::vector<std::string>& question, const std::string& truth) {
    return RunNotes(folder.path()).answer<std::string>(question, [&] { return truth; });
  };
  EXPECT_EQ(ask({"a", "bc"}, "first"), "first");
  EXPECT_EQ(ask({"a", "bc"}, "second"), "first");
  EXPECT_EQ(ask({"ab", "c"}, "third"), "third");
  EXPECT_EQ(ask({"path"}, "/caf\xe9"), "/caf\xe9");
  EXPECT_EQ(ask({"path"}, "/caf\xe9"), "/caf\xe9");
}

TEST(RunNotes, DoNotHideAProgramThatChangesDuringTheRun) {
  const TemporaryFolder folder;
  const RunNotes notes(folder.path());
  for (const char* script : {"#!/bin/sh\necho 1\n", "#!/bin/sh\necho 2\n"}) {
    write_file_atomically(folder.path() / "program", script);
    EXPECT_EQ(describe_build({folder.path() / "program"}, notes).executable_sha256, sha256(script));
  }
}

}  // namespace
}  // namespace assay

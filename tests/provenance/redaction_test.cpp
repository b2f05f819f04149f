#include "harness/provenance/redaction.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "evidence/base/text.hpp"
#include "harness/provenance/text_redactor.hpp"

namespace assay {
namespace {

PrivateFacts facts_of_user(const std::string& name) {
  return {.folders = {{"/home/" + name, "${HOME}"},
                      {"/home/" + name + "/app", "${SOURCE}"},
                      {"/home/" + name + "/app/build", "${BUILD}"}},
          .secrets = KnownSecrets({"hunter2!"}),
          .user_names = {name},
          .host_names = {"kestrel.example.org", "kestrel"}};
}

TEST(Redaction, RewritesPathsWhereverTheyStart) {
  const std::map<std::string, std::string> cases{
      {"/home/mark/app/build/bench", "${BUILD}/bench"},
      {"/home/mark/app/builder.cpp", "${SOURCE}/builder.cpp"},
      {"/home/mark/app-old/x", "${HOME}/app-old/x"},
      {"-I/home/mark/app -Wl,-rpath,/home/mark/lib:/home/mark", "-I${SOURCE} -Wl,-rpath,${HOME}/lib:${HOME}"},
      {"--in=/home/mark/a 'file:///home/mark/b'", "--in=${HOME}/a 'file://${HOME}/b'"},
      {"not in /home/mark/app.", "not in ${SOURCE}."},
      {"\x1b[01m/home/mark/app/a.cpp:3", "\x1b[01m${SOURCE}/a.cpp:3"},
      {"/mnt/home/mark/app", "/mnt/home/${USER}/app"},
      {"/home/marker/app", "/home/marker/app"}};
  for (const auto& [text, expected] : cases) EXPECT_EQ(redact_text(text, facts_of_user("mark")), expected);
}

TEST(Redaction, HidesNamesAndCredentials) {
  const std::map<std::string, std::string> cases{
      {"mark@kestrel: denied", "${USER}@${HOST}: denied"},
      {"running as mark on kestrel.example.org", "running as ${USER} on ${HOST}"},
      {"/tmp/pytest-of-mark/a", "/tmp/pytest-of-${USER}/a"},
      {"https://bot:t0ken@example.org/a@b.git", "https://example.org/a@b.git"},
      {"--word=hunter2!x", "--word=${SECRET}x"}};
  for (const auto& [text, expected] : cases) EXPECT_EQ(redact_text(text, facts_of_user("mark")), expected);
}

TEST(Redaction, LeavesOrdinaryWordsAlone) {
  for (const char* text : {"benchmark", "--mark-all", "gc::mark", "${SOURCE}/gc/mark.cpp"}) {
    EXPECT_EQ(redact_text(text, facts_of_user("mark")), text);
  }
  EXPECT_EQ(redact_text("mark", facts_of_user("mark"), TextKind::symbol), "mark");
  EXPECT_EQ(redact_text("the test of /srv/test/a", facts_of_user("test")), "the test of /srv/test/a");
  EXPECT_EQ(redact_text("square root in /home/root/a", facts_of_user("root")), "square root in ${HOME}/a");
  EXPECT_EQ(redact_text("-O2 12.2 pin 2", {.secrets = KnownSecrets({"2"})}), "-O2 12.2 pin ${SECRET}");
}

TEST(Redaction, ReachesTracesAndSparesDigests) {
  const Redaction redaction{
      .main = {"/nowhere/app"}, .baseline = {"/nowhere/old"}, .secret_values = {"abcd"}};
  Observations observations;
  observations.workload.main.command = {"/nowhere/app/run", "abcd"};
  observations.workload.main.inputs = {{"/nowhere/app/in", "00abcd00"}};
  observations.arms.reference.cpu_profile.emplace().frames = {
      {.function = "f", .file = "/nowhere/old/f.cpp"}};
  redact(observations, redaction);

  EXPECT_EQ(observations.workload.main.command, (Command{"${SOURCE}/run", "${SECRET}"}));
  EXPECT_EQ(observations.workload.main.inputs[0], (HashedFile{"${SOURCE}/in", "00abcd00"}));
  EXPECT_EQ(observations.arms.reference.cpu_profile->frames[0].file, "${BASELINE_SOURCE}/f.cpp");
  EXPECT_EQ(restore_paths("-I${SOURCE}/a ${BUILD}", {.main = {"/else/where"}}), "-I/else/where/a ${BUILD}");
}

TEST(Redaction, NoMixOfWordsKeepsAPrivateOne) {
  const std::vector<std::string> words{
      "/home/mark", "/home/mark/app/x", "-I/home/mark/y", "hunter2!", "mark", "kestrel", "a://", "${", "}",
      "/"};
  EXPECT_TRUE(rc::check([&] {
    const auto picked = *rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(words));
    const std::string once = redact_text(join(picked, " "), facts_of_user("mark"));
    for (const char* word : {"mark", "hunter2", "kestrel"}) RC_ASSERT(!contains(once, word));
    RC_ASSERT(redact_text(once, facts_of_user("mark")) == once);
  }));
}

}  // namespace
}  // namespace assay

#include "harness/provenance/secrets.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"
#include "harness/provenance/redaction.hpp"
#include "harness/provenance/text_redactor.hpp"

namespace assay {
namespace {

// Runs of q and z, which nothing else in these tests holds, between awkward characters.
std::string awkward_secret() {
  const auto run = rc::gen::container<std::string>(5, rc::gen::element('q', 'z'));
  const auto joint =
      rc::gen::element<std::string>("", "'", "\"", "\\", "\n", " ", "é", "\xff", "$", "=", "<");
  std::string secret = *joint;
  for (int runs = *rc::gen::inRange(1, 5); runs > 0; --runs) secret += *run + *joint;
  return secret;
}

bool has_trace_of_secret(std::string_view text) { return text.find_first_of("qz") != std::string_view::npos; }

TEST(Secrets, NamesGiveThemAway) {
  for (const char* name : {"GITHUB_PAT", "sentryAuthToken", "access_token", "--token", "-DSERVICE_TOKEN",
                           "PGPASSWORD", "--api-key", "myAPIKey", "AWS_SECRET_ACCESS_KEY", "NPM_TOKEN2"}) {
    EXPECT_TRUE(names_a_secret(name)) << name;
  }
  for (const char* name : {"PATH", "PWD", "--pat", "--sort-key", "--max-tokens", "TOKENIZER", "--token-file",
                           "--no-password", "SSH_AUTH_SOCK", ""}) {
    EXPECT_FALSE(names_a_secret(name)) << name;
  }
}

TEST(Secrets, ANamedValueIsHiddenAndNothingElse) {
  const std::map<std::string, std::string> cases{
      {"-O2 -DSERVICE_TOKEN=hunter2abcd -g", "-O2 -DSERVICE_TOKEN=${SECRET} -g"},
      {"-DCMAKE_C_FLAGS=-DSERVICE_TOKEN=\\\"ab\\\" -g", "-DCMAKE_C_FLAGS=-DSERVICE_TOKEN=${SECRET} -g"},
      {"'-DTOKEN=a b' -DSECRET=\"c d\" -g", "'-DTOKEN=${SECRET}' -DSECRET=${SECRET} -g"},
      {"'--token=it'\\''s so' next", "'--token=${SECRET}' next"},
      {"sh -c 'get --token=abcd' x", "sh -c 'get --token=${SECRET}' x"},
      {"-DGITHUB_PAT:STRING=abcd", "-DGITHUB_PAT:STRING=${SECRET}"},
      {"https://h/p?access_token=abcd&page=2", "https://h/p?access_token=${SECRET}&page=2"},
      {"get --token abcd --token --fast", "get --token ${SECRET} --token --fast"},
      {"Authorization: Bearer abcd", "Authorization: Bearer ${SECRET}"},
      {"--token=$TOKEN --token=12 token abcd", "--token=$TOKEN --token=12 token abcd"}};
  for (const auto& [text, expected] : cases) {
    EXPECT_EQ(hide_named_secrets(text), expected);
    EXPECT_EQ(hide_named_secrets(expected), expected);
  }
  EXPECT_EQ(hide_named_secrets("sort/sort_key=name/8", TextKind::symbol), "sort/sort_key=name/8");
  EXPECT_EQ(hide_named_secrets(Command{"get", "--token=a b", "--password", "c d", "file"}),
            (Command{"get", "--token=${SECRET}", "--password", "${SECRET}", "file"}));
}

TEST(Secrets, NoQuotingOrTrimmingKeepsAKnownOne) {
  EXPECT_TRUE(rc::check([] {
    const std::string secret = awkward_secret();
    const KnownSecrets known({secret});
    const std::string quoted = quote_shell_words({"run", secret});
    for (const std::string& text : {secret, quoted, quote_shell_words({quoted}), std::string(trim(secret)),
                                    printable(secret), valid_utf8(secret)}) {
      const std::string hidden = known.hide("[" + text + "]");
      RC_ASSERT(!has_trace_of_secret(hidden));
      RC_ASSERT(hidden.starts_with('[') && hidden.ends_with(']'));
      RC_ASSERT(known.hide(hidden) == hidden);
    }
  }));
}

TEST(Secrets, OverlappingAndShortenedOnesGoWhole) {
  const KnownSecrets known({"abcdef", "defghi", "CRET"});
  EXPECT_EQ(known.hide("abcdefghi, abcde… ${SECRET}"), "${SECRET}, ${SECRET}… ${SECRET}");
}

TEST(Secrets, NoCutOfAStreamKeepsAPartOfOne) {
  EXPECT_TRUE(rc::check([] {
    const std::string secret = awkward_secret();
    std::string stream;
    while (stream.size() < 4200) stream += secret + std::string(*rc::gen::inRange(1, 4), '-');
    stream.erase(0, *rc::gen::inRange<std::size_t>(0, secret.size()));
    const std::string stored = redact_text(stream, {.secrets = KnownSecrets({secret})}, TextKind::stream_end);
    RC_ASSERT(!has_trace_of_secret(stored));
    RC_ASSERT(stored.size() <= std::size_t{2048} && stored.ends_with('-'));
  }));
}

TEST(Secrets, TheEndOfAStreamStartsAtAWholeLine) {
  EXPECT_EQ(redact_text(std::string(4000, 's') + "\nsecond\nlast\n", {}, TextKind::stream_end),
            "second\nlast");
  EXPECT_EQ(redact_text(" first\nlast\n", {}, TextKind::stream_end), "first\nlast");
}

TEST(Secrets, AMetricKeepsItsMeaningAndItsValues) {
  Observations observations;
  observations.plan.parse_gates({.metric = "counter:hunter2", .budgets = {"counter:hunter2<5", "median<1s"}});
  Process process{.values = {{"counter:hunter2", 3}}};
  observations.paired_execution.emplace().pairs.emplace_back().reference = process;
  redact(observations, {.secret_values = {"hunter2", "median", "counter"}});

  const Plan::Gates gates = observations.plan.written_gates();
  EXPECT_EQ(gates.metric, "counter:${SECRET}");
  EXPECT_EQ(gates.budgets, (std::vector<std::string>{"counter:${SECRET}<5", "median<1s"}));
  EXPECT_EQ(observations.paired_execution->pairs[0].reference->values.at(observations.plan.metric.name), 3);
}

}  // namespace
}  // namespace assay

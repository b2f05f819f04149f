#include "evidence/base/error.hpp"
#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"
#include "evidence/gate/verdict.hpp"
#include "harness/ci/steps.hpp"
#include "harness/cli/subcommand.hpp"

namespace assay {
namespace {

// It stands in a comment's marker.
std::string check_name_of(const Arguments& arguments) {
  std::string name = arguments.value("--name").value_or("assay");
  const char* const kAllowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
  if (name.empty() || name.size() > 100 || name.find_first_not_of(kAllowed) != std::string::npos)
    throw Error("--name takes up to 100 letters, digits, dots, dashes and underscores");
  return name;
}

// A workflow passes an input that was not given as an empty value.
std::optional<std::string> given_value(const Arguments& arguments, const char* option) {
  const auto value = arguments.value(option);
  return value == "" ? std::nullopt : value;
}

ShardRequest shard_request_of(const Arguments& arguments) {
  return {.source = given_value(arguments, "--source").value_or("."),
          .build = given_value(arguments, "--build"),
          .preset = given_value(arguments, "--preset"),
          .configuration = arguments.value("--config").value_or(""),
          .cmake_options = split_shell_words(arguments.value("--cmake-options").value_or(""))};
}

int run_ci_step(const Arguments& arguments) {
  const std::string step = arguments.operands.size() == 1 ? arguments.operands[0] : "";
  if (step != "prepare" && step != "gate" && step != "verdict" && step != "comment")
    throw Error("`assay ci` needs one step: prepare, gate, verdict or comment");
  JobLog log;
  try {
    const ShardRequest request = shard_request_of(arguments);
    const WorkFolder work(arguments.value("--out").value_or("assay-ci"));
    if (step == "prepare") return prepare_checkout(request.source, work, log);
    if (step == "gate") return gate_shard(request, work);
    return step == "verdict" ? give_verdict(work, log) : keep_comment(check_name_of(arguments), work, log);
  } catch (const std::exception& error) {
    log.add({.message = error.what()});  // it may quote the project
    return kExitUsage;
  }
}

}  // namespace

Subcommand ci_command() {
  return {
      .name = "ci",
      .summary = "Take one step of a gate on GitHub or GitLab; the action and the template call these",
      .operands = "prepare|gate|verdict|comment",
      .options =
          {{"--out", "DIR", "Where the steps keep their cache, shards and result (./assay-ci)"},
           {"--source", "DIR", "prepare, gate: the folder of the top CMakeLists.txt (the current one)"},
           {"--build", "BUILD", "gate: the build folder to configure (the preset's, or build)", false, "-B"},
           {"--preset", "NAME", "gate: the CMake configure preset to use"},
           {"--config", "NAME", "gate: the build type, or a multi-config build's configuration (Release)"},
           {"--cmake-options", "WORDS", "gate: further options for configuring, quoted as in a shell"},
           {"--name", "NAME", "comment: tells this check's comment from another's (assay)"}},
      .run = run_ci_step,
      .reads_presets = true};
}

}  // namespace assay

#include "harness/project/model/git.hpp"

#include "evidence/base/error.hpp"
#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"

namespace assay {

Environment without_repository_variables(Environment environment) {
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}) {
    environment.erase(name);
  }
  return environment;
}

Git::Git(fs::path folder)
    : folder_(std::move(folder)), environment_(without_repository_variables(current_environment())) {
  environment_.erase("GIT_DIFF_OPTS");
  environment_["GIT_OPTIONAL_LOCKS"] = "0";
  environment_["GIT_TERMINAL_PROMPT"] = "0";
  environment_["GIT_LITERAL_PATHSPECS"] = "1";
  environment_["GIT_NO_LAZY_FETCH"] = "1";
}

Git Git::of_repository(const fs::path& git_dir) {
  Git git(git_dir);
  git.environment_["GIT_DIR"] = git_dir;
  git.environment_["GIT_WORK_TREE"] = git_dir;  // a dropped submodule's setting names a folder that is gone
  return git;
}

Git Git::of_checkout(const fs::path& checkout, const fs::path& config) {
  Git git(checkout);
  git.environment_["GIT_DIR"] = checkout / ".git";
  git.environment_["GIT_WORK_TREE"] = checkout;
  if (!environment_variable("GIT_NO_LAZY_FETCH")) git.environment_.erase("GIT_NO_LAZY_FETCH");
  git.settings_ = {"-c", "include.path=" + config.string()};
  for (const char* setting : {"core.bare=false", "core.sparseCheckout=false", "core.splitIndex=false",
                              "index.sparse=false", "gc.auto=0", "maintenance.auto=false"}) {
    git.settings_.insert(git.settings_.end(), {"-c", setting});
  }
  return git;
}

ToolResult Git::run(const Words& arguments, std::string input) const {
  Words command{"git"};
  command.insert(command.end(), settings_.begin(), settings_.end());
  for (const char* setting : {"core.quotePath=false", "core.fsmonitor=false", "core.hooksPath=/dev/null"})
    command.insert(command.end(), {"-c", setting});
  command.insert(command.end(), arguments.begin(), arguments.end());
  try {
    return run_tool(command, {.directory = folder_, .environment = environment_, .input = std::move(input)});
  } catch (const Error& error) {
    return {.exit_code = 127, .err = error.what()};
  }
}

std::string Git::output(const Words& arguments, std::string input) const {
  ToolResult result = run(arguments, std::move(input));
  if (!result.ok()) {
    throw Error("git {} failed in {}: {}", quote_shell_words(arguments), folder_.string(), trim(result.err));
  }
  return std::move(result.out);
}

std::optional<std::string> Git::line(const Words& arguments) const {
  const ToolResult result = run(arguments);
  if (!result.ok() || result.out.empty()) return std::nullopt;
  return result.out.substr(0, result.out.find('\n'));
}

std::optional<std::string> Git::commit_of(const std::string& revision) const {
  // Two steps, since a suffix would become part of the pattern in a revision such as ":/fix".
  const auto object = line({"rev-parse", "--verify", "--quiet", "--end-of-options", revision});
  if (!object || object->starts_with('^')) return std::nullopt;
  return line({"rev-parse", "--verify", "--quiet", *object + "^{commit}"});
}

std::optional<fs::path> Git::top() const { return line({"rev-parse", "--show-toplevel"}); }

std::vector<std::string> split_at_nul(std::string_view output) {
  auto entries = split(output, '\0');
  entries.pop_back();
  return entries;
}

}  // namespace assay

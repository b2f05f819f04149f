#include "harness/workflow/accept/trailer_setting.hpp"

#include "evidence/base/error.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

// `source` is the option of `git config` that names the file. Throws Error.
bool settings_allow_trailers(const Git& git, const std::string& source) {
  const std::string key = "accept.trailers";
  const auto ask = [&](Git::Words words) {
    words.insert(words.begin(), {"config", source});
    const ToolResult result = git.run(words);
    if (!result.ok()) throw Error("{}", printable(trim(result.err)));
    return split_lines(result.out);
  };
  const auto names = ask({"--list", "--name-only"});
  for (const std::string& name : names) {
    if (name != key) throw Error("there is no setting {}", printable(name));
  }
  return names.empty() || ask({"--type=bool", "--get", key}) == std::vector<std::string>{"true"};
}

}  // namespace

bool tree_allows_trailers(const fs::path& top) {
  const fs::path file = top / kProjectSettingsFile;
  try {
    return !is_present(file) || settings_allow_trailers(Git(top), "--file=" + file.string());
  } catch (const Error& error) {
    throw Error(
        "cannot read {}: {}\nTo turn trailers off, it has the two lines `[accept]` and `trailers = false`.",
        printable(file.string()), error.what());
  }
}

std::optional<bool> commit_allows_trailers(const Git& git, const std::string& commit) {
  try {
    return git.output({"ls-tree", "--full-tree", commit, "--", std::string(kProjectSettingsFile)}).empty() ||
           settings_allow_trailers(git, fmt::format("--blob={}:{}", commit, kProjectSettingsFile));
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace assay

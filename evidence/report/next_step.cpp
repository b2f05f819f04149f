#include "evidence/report/next_step.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

// A record from before paired/2 has each function's hottest line, and does not know the repository's top.
std::optional<ChangeLine> hottest_line_of_first(const ChangeAttribution& attribution) {
  constexpr std::string_view kSourceFolder = "${SOURCE}/";
  const ChangeRows rows = leading_rows(attribution);
  if (rows.empty() || !rows.front()->source) return std::nullopt;
  std::string_view source = *rows.front()->source;
  if (source.starts_with(kSourceFolder)) source.remove_prefix(kSourceFolder.size());
  const auto colon = source.rfind(':');
  const auto line = parse_integer(source.substr(colon + 1));
  if (colon == std::string_view::npos || !line) return std::nullopt;
  return ChangeLine{.file = std::string(source.substr(0, colon)),
                    .line = static_cast<int>(*line),
                    .symbol = rows.front()->symbol};
}

constexpr std::string_view kSecretMark = "${SECRET}";

// What else redaction put into a word, and how a shell gets it back. One that it cannot know stops the
// command.
constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kShellExpansions{{
    {kStartFolderMark, R"("$PWD")"},
    {"${HOME}", R"("$HOME")"},
    {"${USER}", R"x("$(id -un)")x"},
    {"${HOST}", R"("${HOST:?}")"},
    {"${SOURCE}", R"("${SOURCE:?}")"},
    {"${BUILD}", R"("${BUILD:?}")"},
    {"${BASELINE_SOURCE}", R"("${BASELINE_SOURCE:?}")"},
    {"${BASELINE_BUILD}", R"("${BASELINE_BUILD:?}")"},
}};

std::string text_for_shell(std::string_view word) {
  for (const auto& [mark, expansion] : kShellExpansions) {
    const auto at = word.find(mark);
    if (at == std::string_view::npos) continue;
    const auto piece = [](std::string_view text) { return text.empty() ? "" : text_for_shell(text); };
    return fmt::format("{}{}{}", piece(word.substr(0, at)), expansion, piece(word.substr(at + mark.size())));
  }
  return quote_shell_words({std::string(word)});
}

// A record does not tell which secrets are equal, so each place gets a variable of its own.
class SecretPlaces {
 public:
  explicit SecretPlaces(bool are_numbered) : are_numbered_(are_numbered) {}

  int count() const { return count_; }

  std::string word_for_shell(std::string_view word) {
    std::string text;
    for (auto at = word.find(kSecretMark); at != std::string_view::npos; at = word.find(kSecretMark)) {
      if (at > 0) text += text_for_shell(word.substr(0, at));
      ++count_;
      text += are_numbered_ ? fmt::format(R"("${{SECRET_{}:?}}")", count_) : R"("${SECRET:?}")";
      word.remove_prefix(at + kSecretMark.size());
    }
    return word.empty() && !text.empty() ? text : text + text_for_shell(word);
  }

 private:
  bool are_numbered_;
  int count_ = 0;
};

std::string line_for_shell(const CaseCommand& command, SecretPlaces& secrets) {
  std::vector<std::string> words;
  words.reserve(command.environment.size() + command.words.size());
  for (const auto& [name, value] : command.environment)
    words.push_back(name + "=" +
                    (value == kSecretMark ? "\"${" + name + ":?}\"" : secrets.word_for_shell(value)));
  for (const std::string& word : command.words) words.push_back(secrets.word_for_shell(word));
  return join(words, " ");
}

bool is_shell_variable_name(std::string_view name) {
  const auto is_allowed = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return !name.empty() && !parse_integer(name.substr(0, 1)) && std::ranges::all_of(name, is_allowed);
}

}  // namespace

std::optional<ChangeLine> line_to_look_at(const Record& record) {
  if (!record.change_attribution || !record.comparison || record.comparison->change == Change::none_shown)
    return std::nullopt;
  const ChangeAttribution& attribution = *record.change_attribution;
  return attribution.accounted_for.has_value() ? attribution.look_at : hottest_line_of_first(attribution);
}

std::optional<std::string> command_to_measure_alone(const Record& record) {
  const auto& command = record.identity.case_command;
  if (!command || command->words.empty()) return std::nullopt;
  for (const auto& [name, value] : command->environment) {
    if (!is_shell_variable_name(name)) return std::nullopt;
  }
  SecretPlaces secrets(command->environment.contains("SECRET"));
  std::string line = line_for_shell(*command, secrets);
  if (secrets.count() > 1) {
    SecretPlaces numbered(true);
    line = line_for_shell(*command, numbered);
  }
  // A line break or an escape could be neither shown nor pasted as it is.
  return printable(line) == line ? std::optional(line) : std::nullopt;
}

}  // namespace assay

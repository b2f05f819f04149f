#include "evidence/base/shell_words.hpp"

#include <optional>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

// Appends the quoted text that opens at `line[at]`; returns the position of its closing quote.
std::size_t read_quoted(std::string_view line, std::size_t at, std::string& word) {
  const char quote = line[at];
  for (++at; at < line.size(); ++at) {
    if (line[at] == quote) return at;
    const bool escapes = quote == '"' && line[at] == '\\' && at + 1 < line.size();
    if (escapes && is_one_of(line[at + 1], "\"\\$`\n") && line[++at] == '\n') continue;
    word += line[at];
  }
  throw Error("the command has an unclosed {} quote: {}", quote, printable(line));
}

}  // namespace

std::vector<std::string> split_shell_words(std::string_view line) {
  std::vector<std::string> words;
  bool in_word = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    if (line.substr(at).starts_with("\\\n")) {
      ++at;
      continue;
    }
    if (is_one_of(c, " \t\r\n")) {
      in_word = false;
      continue;
    }
    if (is_one_of(c, "|&;<>")) {
      throw Error("commands run without a shell, so `{}` has no effect in: {}\nQuote it, or use sh -c '...'",
                  c, printable(line));
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (c == '\'' || c == '"') {
      at = read_quoted(line, at, words.back());
    } else {
      words.back() += c == '\\' && at + 1 < line.size() ? line[++at] : c;
    }
  }
  return words;
}

std::string quote_shell_words(const std::vector<std::string>& words) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
  std::vector<std::string> quoted;
  for (const auto& word : words) {
    const bool plain = !word.empty() && word.find_first_not_of(kPlain) == std::string::npos;
    quoted.push_back(plain ? word : "'" + replace_all(word, "'", "'\\''") + "'");
  }
  return join(quoted, " ");
}

}  // namespace assay

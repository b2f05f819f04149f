#include "evidence/report/markdown_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

constexpr std::size_t kLongestWholeName = 3000;

// Every byte of a character beyond ASCII counts as a letter.
bool is_word_byte(unsigned char byte) { return byte >= 0x80 || std::isalnum(byte) != 0; }

bool is_inert_at(std::string_view word, std::size_t at) {
  if (is_word_byte(word[at]) || contains(".,;%+-()'\"/=?", word.substr(at, 1))) return true;
  const bool is_last = at + 1 == word.size();
  if (word[at] == ':') return is_last;
  return word[at] == '_' && at > 0 && !is_last &&
         std::isalnum(static_cast<unsigned char>(word[at - 1])) != 0 && is_word_byte(word[at + 1]);
}

bool is_inert(std::string_view word) {
  std::string lower(word);
  std::transform(lower.begin(), lower.end(), lower.begin(), [](unsigned char c) { return std::tolower(c); });
  if (contains(lower, "www.") || contains(lower, "gh-")) return false;
  for (std::size_t at = 0; at < word.size(); ++at) {
    if (!is_inert_at(word, at)) return false;
  }
  return true;
}

// At the start of a line, "-", "===" and "1." would open a list or underline a heading.
bool could_open_block(std::string_view word) {
  const bool is_numbering = word.size() > 1 && word.find_first_not_of("0123456789") == word.size() - 1 &&
                            (word.ends_with('.') || word.ends_with(')'));
  return is_numbering || word.find_first_not_of("+-=") == std::string_view::npos;
}

// The sentence's own comma, stop or bracket is no part of a name.
std::string code_within_punctuation(std::string_view word) {
  std::size_t begin = 0;
  std::size_t end = word.size();
  auto unopened = std::ranges::count(word, ')') - std::ranges::count(word, '(');
  if (end > 1 && contains(",.;", word.substr(end - 1))) --end;
  for (; unopened > 0 && end > 1 && word[end - 1] == ')'; --unopened) --end;
  for (; unopened < 0 && begin + 1 < end && word[begin] == '('; ++unopened) ++begin;
  return fmt::format("{}{}{}", word.substr(0, begin), markdown_code(word.substr(begin, end - begin)),
                     word.substr(end));
}

void add_words(std::string_view text, std::vector<std::string>& words) {
  for (const auto& word : split(text, ' ')) {
    if (word.empty()) continue;
    const bool stays = is_inert(word) && !(words.empty() && could_open_block(word));
    words.push_back(stays ? word : code_within_punctuation(word));
  }
}

}  // namespace

std::string markdown_code(std::string_view text) {
  if (text.empty()) return "";
  const std::string content = printable(text);
  std::size_t longest_run = 0;
  std::size_t run = 0;
  for (const char c : content) longest_run = std::max(longest_run, run = c == '`' ? run + 1 : 0);
  const std::string fence(longest_run + 1, '`');
  // A reader strips one space from each end, unless there is nothing but spaces.
  const bool padded = (longest_run > 0 || content.starts_with(' ')) && !trim(content).empty();
  return padded ? fence + " " + content + " " + fence : fence + content + fence;
}

std::string markdown_prose(std::string_view text) {
  const std::string line = printable(text);
  std::string_view rest = line;
  std::vector<std::string> words;
  // Assay's own sentences quote its commands as Markdown does.
  for (;;) {
    const std::size_t open = rest.find("`assay ");
    const std::size_t close = open == std::string_view::npos ? open : rest.find('`', open + 1);
    if (close == std::string_view::npos) break;
    add_words(rest.substr(0, open), words);
    const std::size_t end = std::min(rest.find_first_not_of(".,;", close + 1), rest.size());
    words.emplace_back(rest.substr(open, end - open));
    rest.remove_prefix(end);
  }
  add_words(rest, words);
  return join(words, " ");
}

std::string markdown_cell(std::string_view markdown) { return replace_all(markdown, "|", "\\|"); }

std::string short_code(std::string_view text) { return markdown_code(abbreviate(text, 160)); }
std::string short_prose(std::string_view text) { return markdown_prose(abbreviate(text, 1500)); }

std::string markdown_fold(std::string_view summary, std::string_view markdown) {
  return fmt::format("<details><summary>{}</summary>\n\n{}\n\n</details>\n\n", summary, trim(markdown));
}

std::string table_markdown(const Table& table, std::size_t begin, std::size_t end) {
  end = std::min(end, table.rows.size());
  std::string titles = "|";
  std::string rule = "|";
  std::vector<std::string> rows(end - std::min(begin, end), "|");
  std::string whole_names;
  std::set<std::string_view> listed;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const Column& column = table.columns[i];
    titles += " " + markdown_cell(short_prose(column.title)) + " |";
    rule += column.style == CellStyle::number ? "--:|" : "---|";
    const std::vector<std::string> cells = shown_cells(table, i, kWidestMarkdownName);
    for (std::size_t row = begin; row < end; ++row) {
      const std::string& whole = table.rows[row][i];
      const std::string cell =
          column.style == CellStyle::code ? short_code(cells[row]) : short_prose(cells[row]);
      rows[row - begin] += " " + markdown_cell(cell) + " |";
      if (column.names && cells[row] != printable(whole) && listed.insert(whole).second)
        whole_names += fmt::format("- {} is {}\n", cell, markdown_code(abbreviate(whole, kLongestWholeName)));
    }
  }
  rows.insert(rows.begin(), {titles, rule});
  return join(rows, "\n") + "\n\n" + (whole_names.empty() ? "" : markdown_fold("Whole names", whole_names));
}

}  // namespace assay

#include "harness/workflow/accept/commit_message.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "evidence/base/text.hpp"
#include "evidence/record/trailer.hpp"

namespace assay {
namespace {

using MessageLines = std::vector<std::string>;

std::string in_small_letters(std::string_view text) {
  std::string small(text);
  for (char& letter : small) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return small;
}

bool is_blank_line(const std::string& line) { return trim(line).empty(); }

// What follows the key, however it is misspelt or decorated, if a colon or a limit shows it to be no prose.
std::optional<std::string_view> apparent_value(std::string_view line) {
  const std::string small = in_small_letters(line);
  for (const std::string_view key : {"assay-accept", "assay_accept", "assay accept", "assayaccept"}) {
    const std::size_t start = small.find(key);
    if (start == std::string::npos) continue;
    const std::size_t end = small.find_first_not_of("abcdefghijklmnopqrstuvwxyz*`", start + key.size());
    const std::string_view rest = trim(line.substr(std::min(end, line.size())));
    if (rest.starts_with(':') || rest.starts_with('=')) return trim(rest.substr(1));
    const bool opens_line = small.find_first_not_of(" \t*->#`") == start;
    if (opens_line && (contains(rest, "%") || contains(rest, " removed"))) return rest;
  }
  return std::nullopt;
}

bool seems_to_hold_trailer(const MessageLines& lines) {
  return std::ranges::any_of(lines, [](const std::string& line) { return apparent_value(line).has_value(); });
}

// A hosting service starts each message with "* ", and the first right after the subject. Any other list is
// the author's own.
std::vector<MessageLines> listed_messages(const MessageLines& lines) {
  const auto body = std::find_if_not(std::ranges::find_if(lines, is_blank_line), lines.end(), is_blank_line);
  if (body == lines.end() || !body->starts_with("* ")) return {};
  std::vector<MessageLines> messages;
  bool is_fenced = false;
  for (auto line = body; line != lines.end(); ++line) {
    if (!is_fenced && line->starts_with("* ") && is_blank_line(*(line - 1))) messages.emplace_back();
    if (trim(*line).starts_with("```") || trim(*line).starts_with("~~~")) is_fenced = !is_fenced;
    messages.back().push_back(*line);
  }
  return messages;
}

// `git merge --squash` indents each message, as `git log` does.
std::vector<MessageLines> indented_messages(const MessageLines& lines) {
  constexpr std::string_view kIndent = "    ";
  std::vector<MessageLines> messages;
  bool is_within_one = false;
  for (auto line = std::ranges::find(lines, "Squashed commit of the following:"); line != lines.end();
       ++line) {
    if (line->starts_with(kIndent) && !std::exchange(is_within_one, true)) messages.emplace_back();
    is_within_one &= line->starts_with(kIndent) || is_blank_line(*line);
    if (is_within_one) messages.back().push_back(line->substr(std::min(line->size(), kIndent.size())));
  }
  return messages;
}

// GitHub puts a rule of dashes before its own trailers, which goes with them.
void drop_last_paragraph(MessageLines& lines) {
  const auto drop_blank_lines = [&] {
    while (!lines.empty() && is_blank_line(lines.back())) lines.pop_back();
  };
  drop_blank_lines();
  while (!lines.empty() && !is_blank_line(lines.back())) lines.pop_back();
  drop_blank_lines();
  if (!lines.empty() && lines.back().starts_with("---") &&
      trim(lines.back()).find_first_not_of('-') == std::string_view::npos)
    lines.pop_back();
}

// Tools append their own trailers as a further paragraph, which hides the author's from git.
void add_closing_trailers(const Git& git, MessageLines lines, std::vector<std::string>& values) {
  for (; seems_to_hold_trailer(lines); drop_last_paragraph(lines)) {
    const auto trailers = split_lines(
        git.output({"-c", "trailer.separators=:", "interpret-trailers", "--parse", "--no-divider"},
                   join(lines, "\n") + "\n"));
    if (trailers.empty()) return;
    for (const std::string& trailer : trailers) {
      const auto value = after_trailer_key(trailer);
      if (value && std::ranges::count(values, *value) == 0) values.emplace_back(*value);
    }
  }
}

void add_trailers_within(const Git& git, const MessageLines& lines, std::vector<std::string>& values) {
  if (!seems_to_hold_trailer(lines)) return;
  for (const MessageLines& message : indented_messages(lines)) add_trailers_within(git, message, values);
  for (const MessageLines& message : listed_messages(lines)) add_closing_trailers(git, message, values);
  add_closing_trailers(git, lines, values);
}

}  // namespace

std::optional<std::string_view> after_trailer_key(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos ||
      in_small_letters(trim(text.substr(0, colon))) != in_small_letters(kTrailerKey))
    return std::nullopt;
  return trim(text.substr(colon + 1));
}

MessageTrailers trailers_in_message(const Git& git, std::string_view message) {
  const MessageLines lines = split_lines(message);
  MessageTrailers found;
  add_trailers_within(git, lines, found.values);
  for (const std::string& line : lines) {
    const auto value = apparent_value(line);
    // A folded trailer's first line has only the start of its value.
    const auto is_its_own = [&](const std::string& seen) { return seen.starts_with(*value); };
    if (value && std::ranges::none_of(found.values, is_its_own)) found.misplaced.emplace_back(trim(line));
  }
  return found;
}

}  // namespace assay

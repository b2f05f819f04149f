// Secrets whose values are known. All are looked for in the original text, so overlapping ones go whole.

#include <algorithm>
#include <cctype>
#include <set>

#include "evidence/base/text.hpp"
#include "harness/provenance/secrets.hpp"

namespace assay {
namespace {

// A shorter secret, or part of one, turns up by chance inside other words.
constexpr std::size_t kShortestDistinctivePart = 4;

constexpr std::string_view kQuotingCharacters = "\\'\"";
constexpr std::string_view kEllipsis = "…";

using SecretBytes = std::vector<bool>;

// A text without its quotes and backslashes, and where each byte came from.
struct UnquotedText {
  explicit UnquotedText(std::string_view original) {
    for (std::size_t at = 0; at < original.size(); ++at) {
      if (kQuotingCharacters.find(original[at]) != std::string_view::npos) continue;
      text += original[at];
      origins.push_back(at);
    }
  }

  std::string text;
  std::vector<std::size_t> origins;
};

// As JSON and C write them.
std::string with_escaped_blanks(std::string_view text) {
  return replace_all(replace_all(replace_all(text, "\n", "\\n"), "\r", "\\r"), "\t", "\\t");
}

void mark_secret(std::size_t start, std::size_t size, SecretBytes& marks) {
  std::fill_n(marks.begin() + static_cast<std::ptrdiff_t>(start), size, true);
}

bool stands_alone(std::string_view text, std::size_t start, std::size_t size) {
  const auto joins = [&](std::size_t at) {
    const auto byte = static_cast<unsigned char>(at < text.size() ? text[at] : ' ');
    return std::isalnum(byte) != 0 || byte >= 0x80 || byte == '.' || byte == '-' || byte == '_';
  };
  return !joins(start - 1) && !joins(start + size) && !text.substr(0, start).ends_with("::") &&
         !text.substr(start + size).starts_with("::");
}

// What an earlier pass wrote is left as it is.
bool is_inside_placeholder(std::string_view text, std::size_t start, std::size_t size) {
  if (text.substr(0, start).ends_with("${") && text.substr(start + size).starts_with('}')) return true;
  const std::size_t from = start + size - std::min(start + size, kHiddenSecret.size());
  return contains(text.substr(from, start + kHiddenSecret.size() - from), kHiddenSecret) &&
         size <= kHiddenSecret.size();
}

// Marks the start of a secret that the text breaks off at `end`.
void mark_unfinished(std::string_view text, std::size_t end, std::string_view form, SecretBytes& marks) {
  for (std::size_t size = std::min(end, form.size()); size >= kShortestDistinctivePart; --size) {
    if (text.substr(end - size, size) == form.substr(0, size)) return mark_secret(end - size, size, marks);
  }
}

std::string without_marked(std::string_view text, const SecretBytes& marks) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!marks[at]) {
      result += text[at];
    } else if (at == 0 || !marks[at - 1]) {
      result += kHiddenSecret;
    }
  }
  return result;
}

}  // namespace

KnownSecrets::KnownSecrets(const std::vector<std::string>& values) {
  std::set<std::string> forms;
  for (const auto& value : values) {
    const std::string_view core = trim(value);
    if (core.empty()) continue;
    forms.insert({value, std::string(core), printable(core), valid_utf8(core), with_escaped_blanks(core)});
    // The shell's echo, for one, turns \n into a line break.
    for (const auto& line : split_lines(replace_all(core, "\\n", "\n"))) {
      if (trim(line).size() >= kShortestDistinctivePart) forms.emplace(trim(line));
    }
  }
  forms_.assign(forms.begin(), forms.end());
  for (const auto& form : forms_) {
    if (UnquotedText unquoted(form); unquoted.text.size() >= kShortestDistinctivePart)
      unquoted_forms_.push_back(std::move(unquoted.text));
  }
}

std::vector<bool> KnownSecrets::find(std::string_view text, TextKind kind) const {
  constexpr auto kNone = std::string_view::npos;
  SecretBytes marks(text.size());
  for (const auto& form : forms_) {
    const bool is_distinctive = form.size() >= kShortestDistinctivePart;
    for (auto at = text.find(form); at != kNone; at = text.find(form, at + 1)) {
      const bool is_secret =
          is_distinctive || (kind == TextKind::free_text && stands_alone(text, at, form.size()));
      if (is_secret && !is_inside_placeholder(text, at, form.size())) mark_secret(at, form.size(), marks);
    }
    for (auto at = text.find(kEllipsis); at != kNone; at = text.find(kEllipsis, at + 1))
      mark_unfinished(text, at, form, marks);
  }
  if (text.find_first_of(kQuotingCharacters) == kNone) return marks;
  const UnquotedText unquoted(text);
  for (const auto& form : unquoted_forms_) {
    for (auto at = unquoted.text.find(form); at != kNone; at = unquoted.text.find(form, at + 1)) {
      const std::size_t start = unquoted.origins[at];
      const std::size_t size = unquoted.origins[at + form.size() - 1] + 1 - start;
      if (!is_inside_placeholder(text, start, size)) mark_secret(start, size, marks);
    }
  }
  return marks;
}

std::string KnownSecrets::hide(std::string_view text, TextKind kind) const {
  return forms_.empty() ? std::string(text) : without_marked(text, find(text, kind));
}

std::string KnownSecrets::hide_in_excerpt(std::string_view text, bool is_start_cut) const {
  SecretBytes marks = find(text, TextKind::free_text);
  for (const std::string_view form : forms_) {
    mark_unfinished(text, text.size(), form, marks);
    if (!is_start_cut) continue;
    if (contains(form, text)) mark_secret(0, text.size(), marks);
    for (std::size_t size = 1; size < std::min(form.size(), text.size()); ++size) {
      if (form.ends_with(text.substr(0, size))) mark_secret(0, size, marks);
    }
  }
  return without_marked(text, marks);
}

}  // namespace assay

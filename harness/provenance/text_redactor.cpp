#include "harness/provenance/text_redactor.hpp"

#include <algorithm>
#include <cctype>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

// A shorter name turns up by chance inside other words.
constexpr std::size_t kShortestDistinctive = 4;

constexpr std::size_t kStoredStreamBytes = 2048;

constexpr std::string_view kStockNames =
    " admin alpine app arch bench benchmark bin box build builder ci client code codespace core daemon data"
    " debian default demo desktop dev developer docker ec2-user fedora git gitlab-runner guest home host"
    " jenkins laptop linux local localhost main master me nobody node perf root run runner sandbox server"
    " src test tester tests tmp ubuntu user usr vagrant vm vscode work worker workstation ";

bool is_letter_or_digit(char character) {
  const auto byte = static_cast<unsigned char>(character);
  return std::isalnum(byte) != 0 || byte >= 0x80;
}

// An occurrence of a word, with what stands around it.
struct Occurrence {
  std::string_view before;
  std::string_view after;

  char previous() const { return before.empty() ? ' ' : before.back(); }
  char next() const { return after.empty() ? ' ' : after.front(); }
  bool is_whole_word() const { return !is_letter_or_digit(previous()) && !is_letter_or_digit(next()); }
  bool is_in_placeholder() const { return before.ends_with("${") && next() == '}'; }
  bool is_joined() const {
    return contains("-_", std::string(1, previous())) || contains("-_", std::string(1, next())) ||
           before.ends_with("::") || after.starts_with("::");
  }
  // The start of the path or other blank-free word that it is in.
  std::string_view lead() const { return before.substr(before.find_last_of(" \t\n") + 1); }
};

template <class Rule>
std::string replace_where(std::string_view text, std::string_view word, std::string_view with, Rule applies) {
  std::string result;
  std::size_t copied = 0;
  for (auto at = text.find(word); at != std::string_view::npos;
       at = text.find(word, std::max(at + 1, copied))) {
    const Occurrence occurrence{text.substr(0, at), text.substr(at + word.size())};
    if (occurrence.is_in_placeholder() || !applies(occurrence)) continue;
    result.append(text.substr(copied, at - copied)).append(with);
    copied = at + word.size();
  }
  return result.append(text.substr(copied));
}

std::string hide_name(std::string_view text, const std::string& name, std::string_view with, TextKind kind) {
  if (name.empty() || contains(kStockNames, " " + name + " ")) return std::string(text);
  return replace_where(text, name, with, [&](const Occurrence& occurrence) {
    if (!occurrence.is_whole_word()) return false;
    if (occurrence.previous() == '@' || occurrence.next() == '@') return kind == TextKind::free_text;
    const std::string_view lead = occurrence.lead();
    if (contains(lead, "SOURCE}/") || contains(lead, "BUILD}/") || lead.starts_with("/usr/")) return false;
    const bool distinctive = name.size() >= kShortestDistinctive;
    if (contains(lead, "/")) return distinctive || (occurrence.previous() == '/' && occurrence.next() == '/');
    return kind == TextKind::free_text && name.size() > 2 && !occurrence.is_joined();
  });
}

// https://name:token@example.org/x becomes https://example.org/x.
std::string drop_url_credentials(std::string text) {
  for (auto at = text.find("://"); at != std::string::npos; at = text.find("://", at + 1)) {
    const std::size_t start = at + 3;
    const std::string authority = text.substr(start, text.find_first_of("/ \t\n\"'", start) - start);
    if (const auto sign = authority.rfind('@'); sign != std::string::npos) text.erase(start, sign + 1);
  }
  return text;
}

// For a text whose known secrets are hidden already.
std::string hide_the_rest(std::string_view text, const PrivateFacts& facts, TextKind kind) {
  std::string result = rename_folders(drop_url_credentials(hide_named_secrets(text, kind)), facts.folders);
  for (const auto& name : facts.host_names) result = hide_name(result, name, "${HOST}", kind);
  for (const auto& name : facts.user_names) result = hide_name(result, name, "${USER}", kind);
  return result;
}

// A text longer than what is stored may have lost its start. Its first line goes, since that could hold the
// rest of a path or of a named secret.
std::string redact_stream_end(std::string_view raw, const PrivateFacts& facts) {
  const bool is_long = raw.size() > kStoredStreamBytes;
  const std::string whole =
      hide_the_rest(facts.secrets.hide_in_excerpt(raw, is_long), facts, TextKind::free_text);
  std::string_view text = trim(whole);
  if (!is_long) return std::string(text);
  text.remove_prefix(text.size() - std::min(text.size(), kStoredStreamBytes));
  const auto cut = contains(text, "\n") ? text.find('\n') : text.find(' ');
  return std::string(text.substr(cut + 1));
}

// Only the name within it is the user's: the rest must still parse.
std::string redact_gate(std::string_view text, const PrivateFacts& facts, std::size_t end) {
  const auto colon = text.substr(0, end).find(':');
  if (colon == std::string_view::npos) return std::string(text);
  const std::string name = redact_text(text.substr(0, end).substr(colon + 1), facts, TextKind::symbol);
  return std::string(text.substr(0, colon + 1)).append(name).append(text.substr(std::min(end, text.size())));
}

// Line by line, so that none is lost or joined to the next.
std::string redact_source(std::string_view text, const PrivateFacts& facts) {
  std::vector<std::string> lines = split(text, '\n');
  for (std::string& line : lines) line = redact_text(hide_named_literals(line), facts);
  return join(lines, "\n");
}

}  // namespace

std::string redact_text(std::string_view text, const PrivateFacts& facts, TextKind kind) {
  if (kind == TextKind::generated) return std::string(text);
  if (kind == TextKind::stream_end) return redact_stream_end(text, facts);
  if (kind == TextKind::source) return redact_source(text, facts);
  if (kind == TextKind::metric) return redact_gate(text, facts, text.size());
  if (kind == TextKind::budget) return redact_gate(text, facts, text.find_last_of("<>"));
  return hide_the_rest(facts.secrets.hide(text, kind), facts, kind);
}

}  // namespace assay

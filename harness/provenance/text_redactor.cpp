#include "harness/provenance/text_redactor.hpp"

#include <algorithm>
#include <cctype>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

// A shorter secret or name turns up by chance inside other words.
constexpr std::size_t kShortestDistinctive = 4;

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

std::string hide_secret(std::string_view text, const std::string& secret) {
  return replace_where(text, secret, "${SECRET}", [&](const Occurrence& occurrence) {
    if (secret.size() >= kShortestDistinctive) return true;
    const bool in_number = occurrence.previous() == '.' || occurrence.next() == '.';
    return occurrence.is_whole_word() && !in_number && !occurrence.is_joined();
  });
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

}  // namespace

std::string redact_text(std::string_view text, const PrivateFacts& facts, TextKind kind) {
  std::string result(text);
  for (const auto& secret : facts.secrets) {
    const bool distinctive = secret.size() >= kShortestDistinctive;
    if (!secret.empty() && (distinctive || kind == TextKind::free_text)) result = hide_secret(result, secret);
  }
  result = rename_folders(drop_url_credentials(std::move(result)), facts.folders);
  for (const auto& name : facts.host_names) result = hide_name(result, name, "${HOST}", kind);
  for (const auto& name : facts.user_names) result = hide_name(result, name, "${USER}", kind);
  return result;
}

}  // namespace assay

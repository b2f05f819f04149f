// Secrets that their names give away.

#include <algorithm>
#include <cctype>
#include <utility>

#include "evidence/base/text.hpp"
#include "harness/provenance/secrets.hpp"

namespace assay {
namespace {

constexpr std::string_view kCapitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
constexpr std::string_view kNameCharacters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_abcdefghijklmnopqrstuvwxyz-.";

bool is_made_of(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == std::string_view::npos;
}

bool is_word_among(const std::string& word, std::string_view words) {
  return contains(words, " " + word + " ");
}

// In capitals: "sentryAPIToken2" gives SENTRY, API and TOKEN.
std::vector<std::string> words_of_name(std::string_view name) {
  const auto at = [&](std::size_t i) { return i < name.size() ? static_cast<unsigned char>(name[i]) : 0; };
  std::vector<std::string> words(1);
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool is_hump = std::isupper(at(i)) && (std::islower(at(i - 1)) || std::islower(at(i + 1)));
    if (is_hump || !std::isalpha(at(i))) words.emplace_back();
    if (std::isalpha(at(i))) words.back() += static_cast<char>(std::toupper(at(i)));
  }
  std::erase(words, "");
  return words;
}

// A definition is hidden whatever its value, as a CMake option is.
bool must_hide(std::string_view name, std::string_view value) {
  if (name == "--secret-environment" && is_made_of(value, kNameCharacters)) return false;  // only names one
  return !value.empty() && (name.starts_with("-D") || !is_harmless_value(value));
}

struct ValueInText {
  std::size_t end;
  std::string unquoted;
};

// `open` is the quote that stands before the name, or else 0. One that closes it is no part of the value.
ValueInText read_named_value(std::string_view text, std::size_t start, char open, bool is_in_url) {
  ValueInText value{start, ""};
  char quote = open;
  for (std::size_t& at = value.end; at < text.size(); ++at) {
    const char c = text[at];
    const std::string_view rest = text.substr(at + 1);
    const bool ends_word = rest.empty() || contains(" \t\r\n,;)]}", rest.substr(0, 1));
    if (is_in_url && contains("&# \n", {&c, 1})) break;
    if (quote == 0 && contains(" \t\r\n", {&c, 1})) break;
    if (c == '\\' && quote != '\'' && !rest.empty()) {
      value.unquoted += text[++at];
    } else if (c == quote || (quote == 0 && (c == '\'' || c == '"'))) {
      if (ends_word && (quote == 0 || (open != 0 && c == open))) break;
      if (quote != 0 || contains(rest, {&c, 1})) {
        quote = quote == 0 ? c : '\0';
      } else {
        value.unquoted += c;
      }
    } else {
      value.unquoted += c;
    }
  }
  return value;
}

bool announces_secret(std::string_view name, char before, char separator, TextKind kind) {
  if (separator == ' ') return name == "Bearer" || (name.starts_with("--") && names_a_secret(name));
  const bool is_setting =
      name.starts_with('-') || before == '?' || before == '&' || is_made_of(name, kCapitals);
  return (is_setting || kind == TextKind::free_text) && names_a_secret(name);
}

// -DNAME:STRING=VALUE has a type after its name.
std::string_view name_before(std::string_view text, std::size_t separator) {
  text = text.substr(0, separator);
  for (const std::string_view type : {":STRING", ":INTERNAL"}) {
    if (text.ends_with(type)) text.remove_suffix(type.size());
  }
  return text.substr(text.find_last_not_of(kNameCharacters) + 1);
}

}  // namespace

bool names_a_secret(std::string_view name) {
  if (name.starts_with("-D")) name.remove_prefix(2);
  const auto words = words_of_name(name);
  if (words.empty() || words.front() == "NO") return false;
  const std::string& last = words.back();
  if (is_word_among(last, " COUNT DIR FILE LEN LENGTH PATH SIZE ")) return false;
  if (words.size() > 1) {
    const bool is_qualified =
        is_word_among(words[words.size() - 2], " ACCESS API AUTH LICENSE PRIVATE SIGNING ");
    if (last == "KEY" && (is_qualified || contains(name, "_"))) return true;
    if (is_word_among(last, " AUTH PAT PWD ")) return true;
  }
  return std::any_of(words.begin(), words.end(), [](const std::string& word) {
    return word.ends_with("TOKEN") || word.ends_with("SECRET") || word.ends_with("APIKEY") ||
           contains(word, "PASSW") || word == "PASSPHRASE" || word.starts_with("CREDENTIAL");
  });
}

bool is_harmless_value(std::string_view value) {
  const bool is_reference =
      value.size() > 1 && value[0] == '$' &&
      is_made_of(replace_all(replace_all(value.substr(1), "{", ""), "}", ""), kCapitals);
  return is_reference || (value.size() < 4 && is_made_of(value, "0123456789")) ||
         is_word_among(std::string(value), " ON OFF TRUE FALSE YES NO on off true false yes no ");
}

bool is_recognisable_secret(std::string_view value) {
  return value.size() >= 8 && !value.starts_with('/') && !is_harmless_value(value);
}

std::string hide_named_secrets(std::string_view text, TextKind kind, std::vector<std::string>* found) {
  std::string result;
  std::size_t copied = 0;
  for (auto at = text.find_first_of("= "); at != std::string_view::npos;
       at = text.find_first_of("= ", std::max(at + 1, copied))) {
    const std::string_view name = name_before(text, at);
    const char before = name.data() == text.data() ? ' ' : name.data()[-1];
    if (!announces_secret(name, before, text[at], kind)) continue;
    const char open = text[at] == '=' && (before == '\'' || before == '"') ? before : '\0';
    ValueInText value = read_named_value(text, at + 1, open, before == '?' || before == '&');
    if (!must_hide(name, value.unquoted) || (text[at] == ' ' && value.unquoted.starts_with('-'))) continue;
    result.append(text.substr(copied, at + 1 - copied)).append(kHiddenSecret);
    copied = value.end;
    if (found != nullptr) found->push_back(std::move(value.unquoted));
  }
  return result.append(text.substr(copied));
}

std::string hide_named_literals(std::string_view line) {
  std::string result;
  std::size_t copied = 0;
  for (auto open = line.find('"'); open != std::string_view::npos;) {
    std::size_t close = open + 1;
    while (close < line.size() && line[close] != '"') close += line[close] == '\\' ? 2 : 1;
    close = std::min(close, line.size());
    // The name may itself be a literal, as in {"password", "..."}.
    const std::size_t name_end = line.substr(0, open).find_last_not_of(" \t=({[]:,\"") + 1;
    if (names_a_secret(name_before(line, name_end)) &&
        must_hide("", line.substr(open + 1, close - open - 1))) {
      result.append(line.substr(copied, open + 1 - copied)).append(kHiddenSecret);
      copied = close;
    }
    open = line.find('"', close + 1);
  }
  return result.append(line.substr(copied));
}

std::vector<std::string> hide_named_secrets(std::vector<std::string> words, std::vector<std::string>* found) {
  std::string previous;
  for (auto& word : words) {
    const bool follows_name =
        previous.starts_with("--") && is_made_of(previous, kNameCharacters) && !word.starts_with('-');
    const std::string option = std::exchange(previous, word);
    const bool is_announced = follows_name && names_a_secret(option);
    const std::size_t start = is_announced ? 0 : word.find('=') + 1;
    const std::string name = is_announced ? option : word.substr(0, start - 1);
    // NAME=VALUE with blanks is more likely a shell's script, and is read as one.
    const bool is_script = !name.starts_with('-') && contains(word, " ");
    const bool is_named =
        start > 0 && is_made_of(name, kNameCharacters) && !is_script && names_a_secret(name);
    if ((is_announced || is_named) && must_hide(name, word.substr(start))) {
      if (found != nullptr) found->push_back(word.substr(start));
      word.replace(start, std::string::npos, kHiddenSecret);
    } else {
      word = hide_named_secrets(word, TextKind::free_text, found);
    }
  }
  return words;
}

}  // namespace assay

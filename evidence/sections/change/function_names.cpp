#include "evidence/sections/change/function_names.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kLambdaScope = "{lambda}";
constexpr std::string_view kOperatorWord = "operator";

bool is_part_of_word(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_' ||
         letter == '$' || (letter >= '0' && letter <= '9');
}

// The word that starts `text`, or else its first character.
std::string_view first_token(std::string_view text) {
  const auto length =
      static_cast<std::size_t>(std::ranges::find_if_not(text, is_part_of_word) - text.begin());
  return text.substr(0, std::max<std::size_t>(length, 1));
}

bool has_digit_after(std::string_view word, std::string_view lead) {
  return word.starts_with(lead) && word.find_first_of(kDigits, lead.size()) == lead.size();
}

bool is_version_namespace(std::string_view word) {
  if (const auto at = word.rfind("_v");
      at != std::string_view::npos && has_digit_after(word.substr(at), "_v"))
    return true;
  return std::ranges::any_of(std::array{"v", "V", "_V", "__", "__cxx", "lts_"},
                             [&](const char* lead) { return has_digit_after(word, lead); });
}

// The length of an operator's name at the start of `text`, such as `operator<<`; 0 if there is none.
std::size_t length_of_operator(std::string_view text) {
  if (first_token(text) != kOperatorWord) return 0;
  const std::string_view signs = text.substr(kOperatorWord.size());
  if (signs.starts_with("()") || signs.starts_with("[]")) return kOperatorWord.size() + 2;
  return kOperatorWord.size() + std::min(signs.find_first_not_of("<>=!+-*/%&|^~,"), signs.size());
}

// Follows the brackets of a name. Within parentheses `<` may compare, so only those count there.
class NameNesting {
 public:
  bool is_outside() const { return angles_ == 0 && others_ == 0; }

  void pass(std::string_view token) {
    if (token == "(" || token == "{") ++others_;
    if ((token == ")" || token == "}") && others_ > 0) --others_;
    if (others_ > 0) return;
    if (token == "<") ++angles_;
    if (token == ">" && angles_ > 0) --angles_;
  }

 private:
  int angles_ = 0;
  int others_ = 0;
};

std::vector<std::pair<std::string_view, std::string_view>> neighbouring_tokens(std::string_view text) {
  std::vector<std::pair<std::string_view, std::string_view>> pairs;
  std::string_view previous;
  for (std::string_view token; !text.empty(); text.remove_prefix(token.size())) {
    token = first_token(text);
    if (trim(token).empty()) continue;
    pairs.emplace_back(previous, token);
    previous = token;
  }
  std::sort(pairs.begin(), pairs.end());
  return pairs;
}

}  // namespace

std::string without_versions(std::string_view name) {
  const std::string named = replace_all(name, "(anonymous namespace)::", "");
  std::string plain;
  for (std::string_view rest = named; !rest.empty();) {
    const std::string_view token = first_token(rest);
    rest.remove_prefix(token.size());
    if (rest.starts_with("::") && is_version_namespace(token)) {
      rest.remove_prefix(2);
    } else if (has_digit_after(token, "$_")) {  // Clang's name for a lambda
      plain += kLambdaScope;
    } else if (token == "#") {
      rest.remove_prefix(std::min(rest.find_first_not_of(kDigits), rest.size()));
    } else {
      plain += token;
    }
  }
  return plain;
}

std::vector<std::string> scopes_of(std::string_view name) {
  const std::string plain = without_versions(name);
  std::vector<std::string> scopes(1);
  NameNesting nesting;
  for (std::string_view rest = plain, token; !rest.empty(); rest.remove_prefix(token.size())) {
    token = rest.starts_with("::") ? rest.substr(0, 2) : first_token(rest);
    if (const std::size_t length = length_of_operator(rest); length > 0) token = rest.substr(0, length);
    const bool was_outside = nesting.is_outside();
    nesting.pass(token);
    if (!was_outside || token == " " || token == "const") continue;
    if (token == "::") {
      scopes.emplace_back();
    } else if (token == "{") {
      scopes.back() += kLambdaScope;
    } else if (nesting.is_outside()) {
      scopes.back() += token;
    }
  }
  return scopes;
}

std::string unqualified_name(std::string_view name) {
  std::vector<std::string> scopes = scopes_of(name);
  const auto says_little = [](const std::string& scope) {
    return scope == "operator()" || scope == kLambdaScope;
  };
  auto first = scopes.end() - 1;
  while (first != scopes.begin() && says_little(*first)) --first;
  scopes.erase(scopes.begin(), first);
  return join(scopes, "::");
}

double likeness(std::string_view first, std::string_view second) {
  const auto these = neighbouring_tokens(first);
  const auto those = neighbouring_tokens(second);
  std::vector<std::pair<std::string_view, std::string_view>> common;
  std::set_intersection(these.begin(), these.end(), those.begin(), those.end(), std::back_inserter(common));
  const std::size_t all = these.size() + those.size();
  return all == 0 ? 1 : 2 * static_cast<double>(common.size()) / static_cast<double>(all);
}

std::string with_identifier_replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::string_view token; !text.empty(); text.remove_prefix(token.size())) {
    token = first_token(text);
    result += token == from ? to : token;
  }
  return result;
}

}  // namespace assay

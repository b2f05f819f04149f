// Finding secrets in text: those whose values are known, and those that their names give away.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "evidence/base/json/fields.hpp"

namespace assay {

inline constexpr std::string_view kHiddenSecret = "${SECRET}";

// Whether a variable, option or parameter of that name holds one: GITHUB_PAT, sentryAuthToken, --api-key.
bool names_a_secret(std::string_view name);

// Whether the value of such a name says nothing: ON, 12, or a reference such as $TOKEN.
bool is_harmless_value(std::string_view value);

// Whether the value of such a name is long enough to be looked for in every other text too.
bool is_recognisable_secret(std::string_view value);

// Hides the values in NAME=VALUE, --name VALUE and ?name=VALUE, in a text that may quote them as a shell
// does. In a symbol, `a/token=b` is an ordinary name. Adds what it hid to `found`, if that is given.
std::string hide_named_secrets(std::string_view text, TextKind kind = TextKind::free_text,
                               std::vector<std::string>* found = nullptr);

// The same for a command's unquoted words, where a value runs to the end of its word.
std::vector<std::string> hide_named_secrets(std::vector<std::string> words,
                                            std::vector<std::string>* found = nullptr);

// The same for a line of C or C++, in which a string literal follows the name: kApiKey = "...".
std::string hide_named_literals(std::string_view line);

// Values that are never stored. Each is also recognised without its outer blanks, line by line, and whatever
// quotes and backslashes were added to it.
class KnownSecrets {
 public:
  KnownSecrets() = default;
  explicit KnownSecrets(const std::vector<std::string>& values);

  std::string hide(std::string_view text, TextKind kind = TextKind::free_text) const;

  // For a piece of a stream, which may begin and end in the middle of a secret.
  std::string hide_in_excerpt(std::string_view text, bool is_start_cut) const;

 private:
  std::vector<bool> find(std::string_view text, TextKind kind) const;

  std::vector<std::string> forms_;
  std::vector<std::string> unquoted_forms_;
};

}  // namespace assay

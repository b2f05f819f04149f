#pragma once

// `{NAME}` in a command, a path or a name.

#include "evidence/observation/parameter.hpp"

namespace assay {

enum class TextSyntax {
  plain,  // one word, a path or a name: a value goes in as it is
  words,  // a line that Assay splits: a value is quoted so that it stays in its word
  shell   // the same for a line that sh reads
};

// A text, read once for all the values that its parameters take.
//
// Braces around anything but a name are text, and so are `${NAME}` and `{scratch}`. As in Python's format
// strings, `{{NAME}}` gives `{NAME}`, and `{{{NAME}}}` the value in braces.
class TextTemplate {
 public:
  TextTemplate(std::string_view text, TextSyntax syntax, const std::vector<std::string>& declared);

  bool uses(const std::string& parameter) const;

  // The names in braces that are not declared, but for those that belong to another language: awk's
  // `{print}`, curl's `%{http_code}`, git's `^{tree}` and, where nothing is declared, all within quotes.
  const std::vector<std::string>& unknown() const { return unknown_; }

  // A parameter that `values` lacks stays as `{NAME}`. An empty value makes no word of its own. Throws Error
  // if a value would need quotes within backticks or a here-document.
  std::string filled(const ParameterValues& values) const;

  enum class Quoting { none, bare, single, twofold, impossible };

 private:
  struct Slot {
    std::string before;
    std::string parameter;
    Quoting quoting = Quoting::none;
  };

  std::vector<Slot> slots_;
  std::string rest_;
  std::vector<std::string> unknown_;
};

// A series with these values filled in, and then in brackets those that do not show in it.
std::string series_name(const std::string& series, const ParameterValues& values);

}  // namespace assay

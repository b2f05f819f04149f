#include "evidence/base/function_text.hpp"

#include <algorithm>
#include <cctype>
#include <string>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

bool is_identifier_character(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

std::size_t position_after(std::string_view source, std::string_view ending, std::size_t from) {
  const auto at = source.find(ending, from);
  return at == std::string_view::npos ? source.size() : at + ending.size();
}

// A backslash takes the next character with it, and an unescaped line break ends anything.
std::size_t end_of_escaped_run(std::string_view source, std::size_t from, char closer) {
  for (std::size_t at = from; at < source.size(); ++at) {
    if (source[at] == closer || source[at] == '\n') return at + 1;
    if (source[at] == '\\') at += source.substr(at + 1, 2) == "\r\n" ? 2 : 1;
  }
  return source.size();
}

// Where the comment or preprocessor line that starts at `at` ends; `at` if none does.
std::size_t end_of_aside(std::string_view source, std::size_t at) {
  if (source.substr(at, 2) == "/*") return position_after(source, "*/", at + 2);
  if (source.substr(at, 2) == "//" || source[at] == '#') return end_of_escaped_run(source, at, '\n');
  return at;
}

// A word, a number with its digit separators, a literal, or else one character.
std::size_t end_of_token(std::string_view source, std::size_t at) {
  if (source[at] == '"' || source[at] == '\'') return end_of_escaped_run(source, at + 1, source[at]);
  const bool is_number = std::isdigit(static_cast<unsigned char>(source[at])) != 0;
  std::size_t end = at;
  while (end < source.size() && (is_identifier_character(source[end]) || (is_number && source[end] == '\'')))
    ++end;
  if (end == at) return at + 1;
  if (source[end - 1] != 'R' || source.substr(end, 1) != "\"") return end;
  const std::size_t open = std::min(source.find('(', end), source.size());
  return position_after(source, ")" + std::string(source.substr(end + 1, open - end - 1)) + "\"", open);
}

// What has been read of a declaration outside any function.
struct DeclarationHead {
  std::size_t start = std::string_view::npos;
  bool has_parameters = false;
  bool has_scope_keyword = false;

  void add(std::string_view token, std::size_t at) {
    start = std::min(start, at);
    has_parameters |= token == "(";
    for (const char* keyword : {"namespace", "class", "struct", "union", "extern"}) {
      has_scope_keyword |= token == keyword;
    }
    if (token == "namespace") has_parameters = false;  // those were a macro's
  }
  bool opens_scope() const { return has_scope_keyword && !has_parameters; }
};

std::size_t start_of_line(std::string_view source, int line) {
  std::size_t at = 0;
  for (int number = 1; number < line && at < source.size(); ++number) at = position_after(source, "\n", at);
  return at;
}

}  // namespace

std::vector<std::string_view> definitions_in(std::string_view source) {
  std::vector<std::string_view> definitions;
  DeclarationHead head;
  int depth = 0;  // of braces within a definition
  for (std::size_t at = 0, end = 0; at < source.size(); at = end) {
    end = end_of_aside(source, at);
    if (end != at) continue;
    end = end_of_token(source, at);
    const std::string_view token = source.substr(at, end - at);
    if (trim(token).empty()) continue;

    if (depth == 0) head.add(token, at);
    if (token == "{" && (depth > 0 || !head.opens_scope())) {
      ++depth;
    } else if (token == "}" && depth > 0) {
      // In `T() : a{1}, b{2} {...}` the definition goes on.
      const std::string_view rest = trim(source.substr(end));
      if (--depth > 0 || rest.starts_with(',') || rest.starts_with('{')) continue;
      definitions.push_back(source.substr(head.start, end - head.start));
      head = {};
    } else if (depth == 0 && (token == ";" || token == "{" || token == "}")) {
      head = {};
    }
  }
  return definitions;
}

std::string_view definition_around(std::string_view source, std::span<const std::string_view> definitions,
                                   int line) {
  const std::size_t line_start = start_of_line(source, line);
  for (const std::string_view definition : definitions) {
    const auto start = static_cast<std::size_t>(definition.data() - source.data());
    if (start + definition.size() > line_start)
      return start < position_after(source, "\n", line_start) ? definition : source;
  }
  return source;
}

std::string_view definition_around(std::string_view source, int line) {
  return definition_around(source, definitions_in(source), line);
}

}  // namespace assay

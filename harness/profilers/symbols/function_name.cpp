#include "harness/profilers/symbols/function_name.hpp"

#include <cctype>

#include "harness/profilers/symbols/demangle.hpp"

namespace assay {
namespace {

std::string without_abi_tags(std::string name) {
  for (auto tag = name.find("[abi:"); tag != std::string::npos; tag = name.find("[abi:", tag)) {
    name.erase(tag, name.find(']', tag) - tag + 1);
  }
  return name;
}

// Drops the last group in parentheses, and the qualifiers after it.
std::string_view without_parameters(std::string_view name) {
  const auto close = name.rfind(')');
  if (close == std::string_view::npos) return name;
  int depth = 0;
  for (auto i = close + 1; i-- > 0;) {
    if (name[i] == ')') ++depth;
    if (name[i] == '(' && --depth == 0) return name.substr(0, i);
  }
  return name;
}

bool is_operator_keyword_at(std::string_view name, std::size_t at) {
  constexpr std::string_view kKeyword = "operator";
  if (!name.substr(at).starts_with(kKeyword) || (at > 0 && name[at - 1] != ':' && name[at - 1] != ' '))
    return false;
  const auto after = at + kKeyword.size();
  return after < name.size() && std::isalnum(static_cast<unsigned char>(name[after])) == 0 &&
         name[after] != '_';
}

// A function template's name begins with its return type: all up to the last space outside brackets.
std::string_view without_return_type(std::string_view name) {
  if (!name.ends_with('>')) return name;
  std::size_t start = 0;
  int parentheses = 0;
  int angles = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const char letter = name[i];
    if (letter == '(' || letter == '{') ++parentheses;
    if (letter == ')' || letter == '}') --parentheses;
    if (parentheses != 0) continue;
    if (angles == 0 && is_operator_keyword_at(name, i)) break;
    if (letter == '<') ++angles;
    if (letter == '>') --angles;
    if (letter == ' ' && angles == 0 && !name.substr(i).starts_with(" const::")) start = i + 1;
  }
  return name.substr(start);
}

// Empty if it is no C++ symbol.
std::string demangled(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) return "";
  return without_abi_tags(demangle(std::string(symbol.substr(0, symbol.find_first_of("@.")))));
}

}  // namespace

std::string function_name(std::string_view symbol) {
  const bool is_mangled = symbol.starts_with("_Z");
  std::string plain(symbol.substr(0, symbol.find('@')));
  if (!is_mangled) {
    // Other languages use dots in names of their own.
    for (const char* suffix : {".cold", ".part.", ".isra.", ".constprop.", ".lto_priv.", ".llvm."}) {
      if (const auto at = plain.find(suffix); at != std::string::npos)
        return function_name(plain.substr(0, at));
    }
    return plain;
  }
  const std::string full = demangled(symbol);
  return full.empty() ? plain : std::string(without_return_type(without_parameters(full)));
}

std::string function_parameters(std::string_view symbol) {
  const std::string full = demangled(symbol);
  return full.substr(without_parameters(full).size());
}

}  // namespace assay

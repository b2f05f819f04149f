#include "evidence/report/name_parts.hpp"

#include <algorithm>
#include <array>
#include <cctype>

namespace assay {
namespace {

constexpr std::string_view kOperator = "operator";
constexpr std::string_view kAnonymous = "(anonymous namespace)";

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

// As the demanglers and the debug information of GCC and Clang spell one.
bool is_closure(std::string_view scope) {
  return starts_with_any(scope, {"{lambda", "<lambda", "'lambda", "(lambda", "$_", "{unnamed"});
}

bool is_operator(std::string_view text) {
  return text.starts_with(kOperator) &&
         (text.size() == kOperator.size() || !is_name_byte(text[kOperator.size()]));
}

// Marks the parts of one function's name.
class NameScanner {
 public:
  NameScanner(std::string_view name, NameKind kind, NamePart* parts)
      : name_(name), kind_(kind), parts_(parts) {}

  void scan() {
    for (std::size_t at = 0; at < name_.size();) at += step(at);
    if (kind_ == NameKind::function) mark_scopes();
  }

 private:
  // Returns the number of bytes that it has dealt with.
  std::size_t step(std::size_t at) {
    const std::string_view rest = name_.substr(at);
    if (is_name_byte(rest[0])) return word(rest);
    if (rest.starts_with(kAnonymous)) return kAnonymous.size();
    if (rest.starts_with("->") || (open_.empty() && rest.starts_with("<lambda"))) return 2;
    if (rest[0] == '<' || rest[0] == '(') {
      open_.push_back(at);
      parentheses_ += rest[0] == '(' ? 1 : 0;
    } else if (rest[0] == '>' || rest[0] == ')') {
      close(at);
    } else if (open_.empty() && kind_ == NameKind::function) {
      return outside_brackets(at);
    }
    return 1;
  }

  // An operator's sign is no bracket.
  std::size_t word(std::string_view rest) {
    constexpr std::array<std::string_view, 12> kSigns{"<=>", "<<=", ">>=", "->*", "<<", ">>",
                                                      "<=",  ">=",  "->",  "()",  "<",  ">"};
    const auto length = static_cast<std::size_t>(std::ranges::find_if_not(rest, is_name_byte) - rest.begin());
    if (!is_operator(rest)) return length;
    const std::string_view after = rest.substr(length);
    for (const std::string_view sign : kSigns) {
      if (after.starts_with(sign)) return length + sign.size();
    }
    is_conversion_ |= open_.empty() && after.starts_with(' ');
    return length;
  }

  // Within parentheses, `<` and `>` may also compare.
  void close(std::size_t at) {
    constexpr std::size_t kLongestKept = 3;  // <int> is no longer than ‹…›, to speak of
    const bool is_parenthesis = name_[at] == ')';
    if (is_parenthesis ? parentheses_ == 0 : open_.empty() || name_[open_.back()] != '<') return;
    while (is_parenthesis && name_[open_.back()] != '(') open_.pop_back();
    const std::size_t first = open_.back() + 1;
    open_.pop_back();
    parentheses_ -= is_parenthesis ? 1 : 0;
    if (!open_.empty()) return;
    if (at - first > kLongestKept) std::fill(parts_ + first, parts_ + at, NamePart::contents);
    is_conversion_ &= !is_parenthesis;
  }

  std::size_t outside_brackets(std::size_t at) {
    const std::string_view rest = name_.substr(at);
    if (rest[0] == '[') {
      const std::size_t length = std::min(rest.find(']'), rest.size() - 1) + 1;
      if (rest.starts_with("[abi:")) std::fill_n(parts_ + at, length, NamePart::tag);
      return length;
    }
    if (rest[0] == '{' || rest[0] == '}') is_in_braces_ = rest[0] == '{';
    if (is_in_braces_ || is_conversion_) return 1;
    if (rest.starts_with("::")) {
      scopes_.push_back(at + 2);
      return 2;
    }
    if (rest[0] == ' ' && begins_a_name(rest.substr(1))) scopes_ = {at + 1};  // a return type ends
    return 1;
  }

  static bool begins_a_name(std::string_view text) {
    if (text.starts_with(kAnonymous)) return true;
    const std::string_view first(text.begin(), std::ranges::find_if_not(text, is_name_byte));
    return !first.empty() && first != "const" && first != "volatile" && first != "noexcept";
  }

  void mark_scopes() {
    const auto scope = [&](std::size_t index) { return name_.substr(scopes_[index]); };
    const auto has_owner = [&](std::size_t index) {
      return index > 0 && !scope(index - 1).starts_with(kAnonymous);
    };
    std::size_t core = scopes_.size() - 1;
    while (core > 0 && (is_closure(scope(core)) || is_closure(scope(core - 1)))) --core;
    const bool keeps_owner = is_operator(scope(core));
    const std::size_t owner = has_owner(core) ? core - 1 : core;
    for (std::size_t at = 0; at < scopes_[keeps_owner ? owner : core]; ++at)
      parts_[at] = std::max(parts_[at], at < scopes_[owner] ? NamePart::outer : NamePart::owner);
  }

  std::string_view name_;
  NameKind kind_;
  NamePart* parts_;
  std::vector<std::size_t> open_;  // where the open brackets stand
  std::size_t parentheses_ = 0;    // how many of them are round
  std::vector<std::size_t> scopes_{0};
  bool is_in_braces_ = false;
  bool is_conversion_ = false;  // as in `operator std::string` and `operator new`
};

}  // namespace

bool is_name_byte(char byte) {
  const auto value = static_cast<unsigned char>(byte);
  return value >= 0x80 || std::isalnum(value) != 0 || byte == '_';
}

std::vector<NamePart> parts_of_name(std::string_view name, NameKind kind) {
  std::vector<NamePart> parts(name.size(), NamePart::core);
  for (std::size_t begin = 0; begin < name.size();) {
    const std::size_t end = std::min(name.find(kCalledFrom, begin), name.size());
    NameScanner(name.substr(begin, end - begin), kind, parts.data() + begin).scan();
    begin = end + kCalledFrom.size();
  }
  return parts;
}

}  // namespace assay

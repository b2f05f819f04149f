#include "evidence/studies/sweeps/placeholders.hpp"

#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"
#include "evidence/observation/workload.hpp"
#include "evidence/studies/sweeps/parameter_list.hpp"
#include "evidence/studies/sweeps/sweep_layout.hpp"

namespace assay {
namespace {

using Quoting = TextTemplate::Quoting;

// Whole blocks of awk, and of sed but for its `n`, which is far more often a parameter.
constexpr std::array<std::string_view, 10> kOneWordBlocks{"print", "next",   "nextfile", "exit", "getline",
                                                          "break", "return", "p",        "d",    "q"};

// Follows a line's quotes.
class QuoteTracker {
 public:
  explicit QuoteTracker(TextSyntax syntax) : syntax_(syntax) {}

  Quoting quoting() const {
    if (syntax_ == TextSyntax::plain) return Quoting::none;
    if (has_here_document_ || contains(open_, "`")) return Quoting::impossible;
    return open_.ends_with('\'') ? Quoting::single : open_.ends_with('"') ? Quoting::twofold : Quoting::bare;
  }

  // Takes what starts `rest`, and returns its length.
  std::size_t advance(std::string_view rest) {
    const char c = rest[0];
    if (syntax_ == TextSyntax::plain || (open_.ends_with('\'') && c != '\'')) return 1;
    if (c == '\\') return std::min<std::size_t>(2, rest.size());
    const bool is_quoted = open_.ends_with('"');
    const bool is_shell = syntax_ == TextSyntax::shell;
    if (c == '"' || (c == '\'' && !is_quoted) || (c == '`' && is_shell)) {
      open_.ends_with(c) ? open_.pop_back() : open_.push_back(c);
    } else if (is_shell && (rest.starts_with("$(") || (c == '(' && !is_quoted))) {
      open_ += '(';
      return c == '$' ? 2 : 1;
    } else if (c == ')' && open_.ends_with('(')) {
      open_.pop_back();
    }
    has_here_document_ |= is_shell && !is_quoted && rest.starts_with("<<");
    return 1;
  }

 private:
  TextSyntax syntax_;
  std::string open_;  // the quotes and brackets, from the outermost
  bool has_here_document_ = false;
};

// A name between equally many braces.
struct BracedName {
  std::string name;
  std::size_t braces = 0;

  std::size_t length() const { return name.size() + 2 * braces; }
};

std::optional<BracedName> braced_name_at(std::string_view rest) {
  constexpr std::size_t kLongest = 200;
  rest = rest.substr(0, kLongest);
  const std::size_t braces = rest.find_first_not_of('{');
  const std::size_t end = rest.find('}');
  if (braces == 0 || end == std::string_view::npos || !rest.substr(end).starts_with(std::string(braces, '}')))
    return std::nullopt;
  const std::string_view name = rest.substr(braces, end - braces);
  return is_parameter_name(name) ? std::optional(BracedName{std::string(name), braces}) : std::nullopt;
}

bool is_of_other_language(const std::string& name, std::string_view before, bool is_quoted) {
  const bool follows_sigil = !before.empty() && contains("%@^#", before.substr(before.size() - 1));
  const bool follows_escape = before.size() > 1 && before[before.size() - 2] == '\\';  // as in \p{Lu}
  const bool is_block = std::ranges::count(kOneWordBlocks, name) > 0 && (is_quoted || name.size() > 1);
  return follows_sigil || follows_escape || is_block || "{" + name + "}" == kScratchMark;
}

std::string quoted_for(Quoting quoting, const ParameterValue& setting) {
  const std::string& value = setting.value;
  if (quoting == Quoting::none || value.empty()) return value;
  if (quoting == Quoting::single) return replace_all(value, "'", "'\\''");
  std::string word = quote_shell_words({value});
  if (word == value || quoting == Quoting::bare) return word;
  if (quoting == Quoting::twofold) return '"' + word + '"';
  throw Error("{{{}}} stands in backticks or a here-document, where its value '{}' cannot be quoted",
              setting.name, printable(value));
}

}  // namespace

TextTemplate::TextTemplate(std::string_view text, TextSyntax syntax,
                           const std::vector<std::string>& declared) {
  QuoteTracker quotes(syntax);
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view before = text.substr(0, at);
    const auto braced = before.ends_with('$') ? std::nullopt : braced_name_at(text.substr(at));
    if (!braced) {
      const std::size_t length = quotes.advance(text.substr(at));
      rest_ += text.substr(at, length);
      at += length;
      continue;
    }
    const auto& [name, braces] = *braced;
    const Quoting quoting = quotes.quoting();
    const bool is_declared = std::ranges::count(declared, name) > 0;
    const bool is_quoted = quoting == Quoting::none ? contains(text, " ") : quoting != Quoting::bare;
    if (!is_declared && (is_of_other_language(name, before, is_quoted) || (declared.empty() && is_quoted))) {
      rest_ += text.substr(at, braced->length());
    } else {
      rest_.append(braces / 2, '{');
      if (braces % 2 == 0) {
        rest_ += name;
      } else {
        if (!is_declared) unknown_.push_back(name);
        slots_.push_back({std::exchange(rest_, ""), name, quoting});
      }
      rest_.append(braces / 2, '}');
    }
    at += braced->length();
  }
}

bool TextTemplate::uses(const std::string& parameter) const {
  return std::ranges::count(slots_, parameter, &Slot::parameter) > 0;
}

std::string TextTemplate::filled(const ParameterValues& values) const {
  std::string text;
  for (const Slot& slot : slots_) {
    const auto setting = std::ranges::find(values, slot.parameter, &ParameterValue::name);
    text += slot.before;
    text += setting == values.end() ? "{" + slot.parameter + "}" : quoted_for(slot.quoting, *setting);
  }
  return text + rest_;
}

std::string series_name(const std::string& series, const ParameterValues& values) {
  std::string name;
  std::vector<bool> is_shown(values.size());
  for (std::string_view rest = series; !rest.empty();) {
    const auto setting = std::ranges::find_if(values, [&](const ParameterValue& each) {
      return rest[0] == '{' && !std::string_view(series.data(), rest.data()).ends_with('$') &&
             rest.starts_with("{" + each.name + "}");
    });
    if (setting == values.end()) {
      name += rest[0];
      rest.remove_prefix(1);
    } else {
      name += setting->value;
      rest.remove_prefix(setting->name.size() + 2);
      is_shown[setting - values.begin()] = !setting->value.empty();
    }
  }
  ParameterValues unseen;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!is_shown[i]) unseen.push_back(values[i]);
  }
  return unseen.empty() ? name : fmt::format("{} ({})", trim(name), describe_parameters(unseen));
}

}  // namespace assay

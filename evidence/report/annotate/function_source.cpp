#include "evidence/report/annotate/function_source.hpp"

#include <algorithm>
#include <cctype>

#include "evidence/base/function_text.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

// Each search for a definition reads the file from its start.
constexpr int kMostDefinitionSearches = 30;

class NumberedText {
 public:
  explicit NumberedText(std::string_view text) : text_(text) {
    for (std::size_t at = 0; at < text.size(); at = std::min(text.find('\n', at), text.size()) + 1)
      starts_.push_back(at);
  }

  int lines() const { return static_cast<int>(starts_.size()); }
  std::string_view line(int number) const {
    const std::string_view rest = text_.substr(starts_[number - 1]);
    return rest.substr(0, rest.find('\n'));
  }
  bool has_code_at(int number) const { return number <= lines() && !trim(line(number)).empty(); }

  // Empty if the line is in none.
  std::string_view definition_at(int number) const {
    const std::string_view definition = definition_around(text_, number);
    return definition.size() == text_.size() ? std::string_view() : definition;
  }
  // The first and the last line of a part of the text.
  std::pair<int, int> lines_of(std::string_view part) const {
    const auto line_at = [&](const char* place) {
      return static_cast<int>(std::ranges::upper_bound(starts_, std::size_t(place - text_.data())) -
                              starts_.begin());
    };
    return {line_at(&part.front()), line_at(&part.back())};
  }

  void add_lines(std::pair<int, int> range, std::vector<SourceLine>& lines_so_far) const {
    const int first = std::max(range.first, lines_so_far.empty() ? 1 : lines_so_far.back().number + 1);
    for (int number = first; number <= std::min(range.second, lines()); ++number)
      lines_so_far.push_back({number, line(number)});
  }

 private:
  std::string_view text_;
  std::vector<std::size_t> starts_;
};

const char* obstacle_of(SourceDoubt doubt) {
  switch (doubt) {
    case SourceDoubt::unreadable:
      return "When it was measured, the file was not where the debug information says, or was over 4 MiB.";
    case SourceDoubt::newer_than_program:
      return "The file was changed after the program was built, so its lines may have moved. Rebuild and "
             "measure again; for a baseline, use --against.";
    case SourceDoubt::shared_by_arms:
      return "Both programs were built from this one file, and the older may be from another version of it. "
             "Use --against, or build each from a folder of its own.";
  }
  return "";
}

struct FoundText {
  const std::string* text = nullptr;
  std::string obstacle;
};

FoundText text_of(const SourceFile& file, const ArmSource& arm) {
  if (file.text) return {&*file.text};
  if (!file.sha256) return {.obstacle = obstacle_of(file.doubt.value_or(SourceDoubt::unreadable))};
  if (const auto* text = arm.options.find_source ? arm.options.find_source(file, arm.facts) : nullptr)
    return {text};
  return {.obstacle =
              "The version of the file that was measured is neither in this folder nor in its git history. "
              "Name the project's folder with --source, or measure with --store-source."};
}

FoundText text_of(const SampledFunction& function, const ArmSource& arm) {
  if (!function.file) return {.obstacle = "It has no debug information. Compile it with -g."};
  if (!arm.options.shows_source) return {.obstacle = "The source is left out, as asked."};
  if (!function.is_own) return {.obstacle = "The source of the system's libraries and headers is not shown."};
  if (!arm.profile.sources)
    return {.obstacle =
                "An earlier Assay did not note which version of the file it measured. Measure again."};
  const auto file = std::ranges::find(*arm.profile.sources, *function.file, &SourceFile::path);
  if (file == arm.profile.sources->end())
    return {.obstacle = "The file is not among the most sampled, so its version was not noted."};
  return text_of(*file, arm);
}

// A compiler now and then names a wrong line, but not for much of a function's time.
bool lines_fit_text(const FunctionLines& lines, const NumberedText& text) {
  constexpr double kMostAstray = 0.1;
  double all = 0;
  double astray = 0;
  for (const auto& [number, weights] : lines) {
    all += weights.total();
    if (number > 0 && !text.has_code_at(number)) astray += weights.total();
  }
  return astray <= kMostAstray * all;
}

bool is_part_of_word(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

// "codec::Reader<int>::next<2>" gives "next".
std::string unqualified_name(std::string_view name) {
  std::string bare;
  int depth = 0;
  for (const char character : name) {
    depth += character == '<' ? 1 : 0;
    if (depth == 0) bare += character;
    depth -= character == '>' && depth > 0 ? 1 : 0;
  }
  return bare.substr(bare.rfind(':') + 1);
}

bool names_function(std::string_view text, const std::string& name) {
  for (auto at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    if ((at == 0 || !is_part_of_word(text[at - 1])) && trim(text.substr(at + name.size())).starts_with('('))
      return true;
  }
  return false;
}

// Where the text has each run of these lines, in their order; nothing if it lacks one.
FunctionSource copy_of_lines(const std::vector<SourceLine>& wanted, const NumberedText& text) {
  std::vector<SourceLine> all;
  text.add_lines({1, text.lines()}, all);
  const auto is_gap = [](const SourceLine& one, const SourceLine& next) {
    return one.number + 1 < next.number;
  };
  const auto is_alike = [](const SourceLine& one, const SourceLine& other) { return one.text == other.text; };
  FunctionSource source;
  auto from = all.begin();
  for (auto first = wanted.begin(); first != wanted.end();) {
    auto end = std::adjacent_find(first, wanted.end(), is_gap);
    end += end == wanted.end() ? 0 : 1;
    const auto copy = std::search(from, all.end(), first, end, is_alike);
    if (copy == all.end()) return {};
    from = copy + (end - first);
    source.lines.insert(source.lines.end(), copy, from);
    first = end;
  }
  return source;
}

// It has no lines unless there is just one.
FunctionSource definition_named(const std::string& name, const NumberedText& text) {
  if (name.empty() || !std::ranges::all_of(name, is_part_of_word)) return {};  // an operator or a lambda
  std::set<std::pair<int, int>> definitions;
  for (int number = 1, searches = 0; number <= text.lines(); ++number) {
    if (!names_function(text.line(number), name)) continue;
    if (++searches > kMostDefinitionSearches) return {};
    const std::string_view definition = text.definition_at(number);
    if (names_function(definition.substr(0, definition.find('{')), name))
      definitions.insert(text.lines_of(definition));
  }
  FunctionSource source{.is_undefined = definitions.empty()};
  if (definitions.size() == 1) text.add_lines(*definitions.begin(), source.lines);
  return source;
}

}  // namespace

std::size_t common_ending(std::string_view one, std::string_view other) {
  const auto these = split(one, '/');
  const auto those = split(other, '/');
  return std::mismatch(these.rbegin(), these.rend(), those.rbegin(), those.rend()).first - these.rbegin();
}

FunctionSource ArmSource::of_sampled(const SampledFunction& function, const FunctionLines& lines) const {
  constexpr int kLinesAround = 3;
  const FoundText found = text_of(function, *this);
  if (found.text == nullptr) return {.obstacle = found.obstacle};
  const NumberedText text(*found.text);
  FunctionSource source;
  int searches = 0;
  for (const auto& entry : lines) {
    const int number = entry.first;
    if (number == 0 || number > text.lines() ||
        (!source.lines.empty() && number <= source.lines.back().number))
      continue;
    const std::string_view definition =
        ++searches <= kMostDefinitionSearches ? text.definition_at(number) : "";
    text.add_lines(definition.empty() ? std::pair(number - kLinesAround, number + kLinesAround)
                                      : text.lines_of(definition),
                   source.lines);
  }
  if (!source.lines.empty() && lines_fit_text(lines, text)) return source;
  return {.obstacle =
              "Its samples do not fit the lines of the file, so the program was not built from that text."};
}

FunctionSource ArmSource::of_unsampled(const SampledFunction& function,
                                       const FunctionSource& in_other_arm) const {
  if (in_other_arm.lines.empty() || !profile.sources || profile.sources->empty()) return {};
  const auto likeness = [&](const SourceFile& file) { return common_ending(file.path, *function.file); };
  const SourceFile& file = *std::ranges::max_element(*profile.sources, {}, likeness);
  const FoundText found = likeness(file) > 0 ? text_of(file, *this) : FoundText{};
  if (found.text == nullptr) return {};
  const NumberedText text(*found.text);
  FunctionSource same = copy_of_lines(in_other_arm.lines, text);
  return same.lines.empty() ? definition_named(unqualified_name(function.name), text) : same;
}

}  // namespace assay

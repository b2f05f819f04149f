#include "evidence/report/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "evidence/base/text.hpp"
#include "evidence/report/name_parts.hpp"

namespace assay {
namespace {

// The first character of UTF-8 `text`, which is not empty.
std::string_view first_character(std::string_view text) {
  std::size_t length = 1;
  while (length < text.size() && (static_cast<unsigned char>(text[length]) & 0xC0U) == 0x80U) ++length;
  return text.substr(0, length);
}

struct ByteRange {
  std::size_t begin = 0;
  std::size_t end = 0;
};

// One name on its way to a short form.
class ShortenedName {
 public:
  ShortenedName(std::string_view whole, NameKind kind) : text_(printable(whole)), kind_(kind) {}

  const std::string& text() const { return text_; }

  std::string within(std::size_t width) {
    if (columns_of(text_) <= width) return text_;
    analyse();
    for (const NamePart last : {NamePart::owner, NamePart::core}) {
      if (std::string shown = written(up_to(last)); columns_of(shown) <= width) return shown;
    }
    if (std::string shown = without_middle(width); columns_of(shown) <= width) return shown;
    std::fill(is_kept_.begin(), is_kept_.end(), false);
    return without_middle(width);
  }

  // The word at `at`, where the name first differs from its namesakes. With `skips_scopes`, the last word of
  // the qualified name that it begins: `basic_string` says more than `std`.
  ByteRange word_at(std::size_t at, bool skips_scopes) {
    constexpr std::size_t kMostBefore = 10;
    constexpr std::size_t kMostAfter = 14;
    analyse();
    ByteRange word{at, at};
    while (word.begin > 0 && at - word.begin < kMostBefore && is_in_word(word.begin - 1)) --word.begin;
    if (at < text_.size() && !is_in_word(at) && !contains(">)", text_.substr(at, 1)))
      word = {at, at + (text_.compare(at, 2, ", ") == 0 ? 2 : 1)};
    const auto end_of_word = [&](std::size_t from) {
      while (is_in_word(from)) ++from;
      return from;
    };
    std::size_t end = end_of_word(word.end);
    while (skips_scopes && end < text_.size() && parts_[end] == NamePart::contents &&
           text_.compare(end, 2, "::") == 0) {
      word = {end + 2, end + 2};
      end = end_of_word(word.end);
    }
    return {word.begin, std::min(end, word.end + kMostAfter)};
  }

  void keep(ByteRange range) {
    for (std::size_t at = range.begin; at < range.end; ++at) is_kept_[at] = true;
  }

 private:
  // Where the characters to show begin, in rising order.
  using Selection = std::vector<std::size_t>;

  void analyse() {
    if (!parts_.empty()) return;
    parts_ = parts_of_name(text_, kind_);
    is_kept_.resize(text_.size());
  }

  // `unsigned long` is one word.
  bool is_in_word(std::size_t at) const {
    if (at >= text_.size()) return false;
    if (text_[at] != ' ') return is_name_byte(text_[at]) || text_[at] == '#';
    return parts_[at] == NamePart::contents && is_name_byte(text_[at - 1]) && is_name_byte(text_[at + 1]);
  }

  std::string_view character_at(std::size_t at) const {
    return first_character(std::string_view(text_).substr(at));
  }

  Selection up_to(NamePart last) const {
    Selection selection;
    for (std::size_t at = 0; at < text_.size(); at += character_at(at).size()) {
      if (is_kept_[at] || parts_[at] <= last) selection.push_back(at);
    }
    return selection;
  }

  // As much of both ends as fits, or else nothing but what must be kept.
  std::string without_middle(std::size_t width) const {
    const Selection core = up_to(NamePart::core);
    const auto loose =
        static_cast<std::size_t>(std::ranges::count_if(core, [&](auto at) { return !is_kept_[at]; }));
    for (std::size_t count = std::min(loose, width);; --count) {
      Selection selection;
      std::size_t place = 0;
      for (const std::size_t at : core) {
        if (is_kept_[at] || place < count / 2 || place >= loose - (count - count / 2))
          selection.push_back(at);
        place += is_kept_[at] ? 0 : 1;
      }
      std::string shown = written(selection);
      if (count == 0 || columns_of(shown) <= width) return shown;
    }
  }

  // A name is still a name without its tags and its first scopes, so nothing marks their place.
  bool needs_ellipsis(ByteRange gap) const {
    const auto holds = [&](NamePart part) {
      return std::find(parts_.data() + gap.begin, parts_.data() + gap.end, part) != parts_.data() + gap.end;
    };
    const bool is_at_start =
        gap.begin == 0 || std::string_view(text_).substr(0, gap.begin).ends_with(kCalledFrom);
    if (is_at_start && gap.end < text_.size() && parts_[gap.end] != NamePart::contents)
      return holds(NamePart::core);
    return std::ranges::any_of(
        std::array{NamePart::core, NamePart::owner, NamePart::outer, NamePart::contents}, holds);
  }

  std::string_view shown_character(std::size_t at) const {
    if (parts_[at] == NamePart::contents) return character_at(at);
    if (text_[at] == '<' && at + 1 < text_.size() && parts_[at + 1] == NamePart::contents) return "‹";
    if (text_[at] == '>' && at > 0 && parts_[at - 1] == NamePart::contents) return "›";
    return character_at(at);
  }

  std::string written(const Selection& selection) const {
    std::string shown;
    std::size_t next = 0;
    for (const std::size_t at : selection) {
      if (at > next && needs_ellipsis({next, at})) shown += "…";
      shown += shown_character(at);
      next = at + character_at(at).size();
    }
    return needs_ellipsis({next, text_.size()}) ? shown + "…" : shown;
  }

  std::string text_;
  NameKind kind_;
  std::vector<NamePart> parts_;  // these two by byte, once the name is known to be too long
  std::vector<bool> is_kept_;
};

struct NameInList {
  ShortenedName name;
  std::string shown;
};

using NamesAlike = std::vector<NameInList*>;

std::vector<NamesAlike> namesakes_in(std::map<std::string_view, NameInList>& names) {
  std::map<std::string_view, NamesAlike> by_shown;
  for (auto& [whole, each] : names) by_shown[each.shown].push_back(&each);
  std::vector<NamesAlike> groups;
  for (auto& [shown, group] : by_shown) {
    if (group.size() > 1) groups.push_back(std::move(group));
  }
  return groups;
}

void keep_first_difference(const NamesAlike& group, std::size_t width) {
  const std::string& first = group[0]->name.text();
  std::size_t shared = first.size();
  for (const NameInList* each : group) {
    const auto differing = std::ranges::mismatch(first, each->name.text()).in1;
    shared = std::min(shared, static_cast<std::size_t>(differing - first.begin()));
  }
  std::set<std::string> last_words;
  for (NameInList* each : group) {
    const ByteRange word = each->name.word_at(shared, true);
    last_words.insert(each->name.text().substr(word.begin, word.end - word.begin));
  }
  for (NameInList* each : group) {
    each->name.keep(each->name.word_at(shared, last_words.size() > 1));
    each->shown = each->name.within(width);
  }
}

void number_namesakes(std::map<std::string_view, NameInList>& names, std::size_t width) {
  std::set<std::string> taken;
  for (const auto& [whole, each] : names) taken.insert(each.shown);
  for (const NamesAlike& group : namesakes_in(names)) {
    std::size_t number = 0;
    for (NameInList* each : group) {
      do {
        const std::string suffix = fmt::format(" #{}", ++number);
        each->shown = each->name.within(width - suffix.size()) + suffix;
      } while (!taken.insert(each->shown).second);
    }
  }
}

}  // namespace

std::size_t columns_of(std::string_view text) {
  std::size_t columns = 0;
  while (!text.empty()) {
    const std::string_view character = first_character(text);
    // fmt knows which are wide: it has no padding to add to them.
    const bool is_wide = character.size() > 2 && fmt::formatted_size("{:2}", character) == character.size();
    columns += is_wide ? 2 : 1;
    text.remove_prefix(character.size());
  }
  return columns;
}

std::vector<std::string> short_names(const std::vector<std::string>& names, std::size_t width,
                                     NameKind kind) {
  constexpr int kMostKeptWords = 3;
  std::map<std::string_view, NameInList> distinct;
  for (const std::string& whole : names) {
    if (distinct.contains(whole)) continue;
    NameInList& each = distinct.emplace(whole, NameInList{ShortenedName(whole, kind), ""}).first->second;
    each.shown = each.name.within(width);
  }
  for (int round = 0; round < kMostKeptWords; ++round) {
    for (const NamesAlike& group : namesakes_in(distinct)) keep_first_difference(group, width);
  }
  number_namesakes(distinct, width);

  std::vector<std::string> shown;
  shown.reserve(names.size());
  for (const std::string& whole : names) shown.push_back(distinct.at(whole).shown);
  return shown;
}

std::string short_name(std::string_view name, std::size_t width, NameKind kind) {
  return ShortenedName(name, kind).within(width);
}

bool could_be_short_for(std::string_view shown, std::string_view whole) {
  constexpr std::string_view kEllipsis = "…";
  if (!contains(shown, kEllipsis)) return false;
  const std::string pattern = replace_all(replace_all(shown, "‹", "<"), "›", ">");
  const std::size_t last = pattern.rfind(kEllipsis);
  const std::string_view tail = std::string_view(pattern).substr(last + kEllipsis.size());
  if (!whole.ends_with(tail)) return false;
  whole.remove_suffix(tail.size());
  for (std::size_t begin = 0; begin <= last;) {
    const std::size_t end = pattern.find(kEllipsis, begin);
    const std::size_t found = whole.find(std::string_view(pattern).substr(begin, end - begin));
    if (found == std::string_view::npos) return false;
    whole.remove_prefix(found + end - begin);
    begin = end + kEllipsis.size();
  }
  return true;
}

}  // namespace assay

#include "harness/provenance/source_comparison.hpp"

#include <algorithm>
#include <utility>

#include "evidence/base/function_text.hpp"
#include "evidence/base/line_matching.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/text.hpp"
#include "evidence/sections/change/function_matching.hpp"
#include "evidence/sections/change/function_names.hpp"
#include "harness/provenance/source_files.hpp"

namespace assay {
namespace {

// Two unrelated functions in one style share about a quarter.
constexpr double kLeastLikenessOfVersions = 0.5;
// Comparing takes a moment for each pair, and a file may have been formatted anew.
constexpr std::size_t kMostComparedDefinitions = 40;

struct SourceText {
  std::string text;
  std::vector<std::string_view> definitions;
  std::set<std::string_view> distinct_definitions;

  bool holds(std::string_view piece) const {
    return distinct_definitions.contains(piece) || contains(text, piece);
  }
};

// A function's definition that the other arm's version of its file lacks.
struct ChangedDefinition {
  std::string file;
  const SourceText* own = nullptr;
  const SourceText* others = nullptr;
  std::string_view text;

  bool is_whole_file() const { return text.size() == own->text.size(); }
  std::ptrdiff_t offset() const { return text.data() - own->text.data(); }
};

class SourceComparer {
 public:
  explicit SourceComparer(const PerArm<SampledArm>& arms) : arms_(arms) {}

  void compare(std::vector<ComparedFunction>& rows) {
    for (ComparedFunction& row : rows) {
      row.source_touched = text_differs(row.symbol, Arm::subject);
      if (!row.source_touched) row.source_touched = text_differs(row.symbol, Arm::reference);
    }
    find_renames(rows);
    for (ComparedFunction& row : rows) add_edited_lines(row);
  }

 private:
  // Null if it cannot be read.
  const SourceText* text_at(const std::string& path) {
    const auto [entry, is_new] = texts_.try_emplace(path);
    if (auto text = is_new ? read_source_file(path) : std::nullopt) {
      SourceText& source = entry->second.emplace(SourceText{std::move(*text)});
      source.definitions = definitions_in(source.text);
      source.distinct_definitions.insert(source.definitions.begin(), source.definitions.end());
    }
    return entry->second ? &*entry->second : nullptr;
  }

  // The other arm's version of a source file: where its samples saw the function, or else at the same place
  // in its project. Absent if it is not known, as when both arms were built from one folder at different
  // times.
  std::optional<fs::path> other_version(const fs::path& file, const std::string& function, Arm arm) const {
    const SampledArm& own = arms_[arm];
    const SampledArm& others = arms_[other(arm)];
    auto version =
        own.only_file_named(file.filename()) ? others.only_file_named(file.filename()) : std::nullopt;
    if (own.source() && others.source() && is_within(file, *own.source()))
      version = *others.source() / file.lexically_relative(*own.source());
    for (const auto& [seen, line] : others.sighting(function).lines) {
      if (fs::path(seen).filename() == file.filename()) version = seen;
    }
    if (version && resolved(*version) == resolved(file)) return std::nullopt;
    return version;
  }

  // Whether the text of the function, as `arm` has it, is missing from the other arm's source.
  std::optional<bool> text_differs(const std::string& function, Arm arm) {
    static const SourceText kNoFile;
    std::map<std::string, std::vector<int>> lines_by_file;
    for (const auto& [file, line] : arms_[arm].sighting(function).lines) lines_by_file[file].push_back(line);

    std::optional<bool> differs;
    for (const auto& [file, lines] : lines_by_file) {
      const auto version = other_version(file, function, arm);
      const SourceText* own = version ? text_at(file) : nullptr;
      if (own == nullptr) continue;
      const SourceText* others = text_at(*version) != nullptr ? text_at(*version) : &kNoFile;
      differs = false;
      if (own->text == others->text) continue;
      for (const int line : lines) {
        const std::string_view definition = definition_around(own->text, own->definitions, line);
        if (others->holds(definition)) continue;
        changed_[arm][function] = {file, own, others, definition};
        return true;
      }
    }
    return differs;
  }

  // The edited functions that the other arm neither sampled nor has a symbol for.
  std::vector<ComparedFunction*> only_in(Arm arm, std::vector<ComparedFunction>& rows) const {
    std::vector<ComparedFunction*> found;
    for (ComparedFunction& row : rows) {
      const auto changed = changed_[arm].find(row.symbol);
      if (changed != changed_[arm].end() && !changed->second.is_whole_file() && row.defined_in_both != true &&
          !arms_[other(arm)].has_sampled(row.symbol) && found.size() < kMostComparedDefinitions)
        found.push_back(&row);
    }
    return found;
  }

  void find_renames(std::vector<ComparedFunction>& rows) {
    const auto gone = only_in(Arm::reference, rows);
    const auto come = only_in(Arm::subject, rows);
    const auto score = [&](std::size_t a, std::size_t b) -> std::optional<double> {
      const std::string& old_name = gone[a]->symbol;
      const std::string& new_name = come[b]->symbol;
      const double of_texts =
          likeness(changed_.reference.at(old_name).text, changed_.subject.at(new_name).text);
      if (of_texts < kLeastLikenessOfVersions) return std::nullopt;
      return of_texts + likeness(old_name, new_name) / 10;  // lambdas and instances share one text
    };
    for (const auto& [a, b] : pair_off(gone.size(), come.size(), score)) {
      come[b]->former_symbol = gone[a]->symbol;
      new_identifiers_.emplace(scopes_of(gone[a]->symbol).back(), scopes_of(come[b]->symbol).back());
    }
  }

  // Of the definitions that the candidate's file has lost, the one that is most like it. Empty if none is.
  static std::string_view earlier_version(const ChangedDefinition& changed) {
    std::vector<std::string_view> lost = changed.others->definitions;
    std::erase_if(lost,
                  [&](std::string_view each) { return changed.own->distinct_definitions.contains(each); });
    const auto distance = [&](std::string_view each) {
      return std::abs(each.data() - changed.others->text.data() - changed.offset());
    };
    std::sort(lost.begin(), lost.end(), [&](auto a, auto b) { return distance(a) < distance(b); });
    lost.resize(std::min(lost.size(), kMostComparedDefinitions));
    std::pair<double, std::string_view> best{kLeastLikenessOfVersions, ""};
    for (const std::string_view each : lost)
      best = std::max(best, std::pair(likeness(each, changed.text), each));
    return best.second;
  }

  void add_edited_lines(ComparedFunction& row) const {
    constexpr std::size_t kMostLines = 200;
    const auto found = changed_.subject.find(row.symbol);
    if (found == changed_.subject.end() || found->second.is_whole_file()) return;
    const ChangedDefinition& changed = found->second;
    std::string before(row.former_symbol ? changed_.reference.at(*row.former_symbol).text
                                         : earlier_version(changed));
    for (const auto& [from, to] : new_identifiers_) before = with_identifier_replaced(before, from, to);
    std::vector<int> lines = edited_lines_of(before, changed.text);
    if (lines.empty()) return;
    const std::string& text = changed.own->text;
    const auto first_line =
        static_cast<int>(1 + std::count(text.begin(), text.begin() + changed.offset(), '\n'));
    lines.resize(std::min(lines.size(), kMostLines));
    for (int& line : lines) line += first_line;
    row.edited_file = changed.file;
    row.edited_lines = std::move(lines);
  }

  const PerArm<SampledArm>& arms_;
  std::map<std::string, std::optional<SourceText>> texts_;
  PerArm<std::map<std::string, ChangedDefinition>> changed_;  // by function
  std::map<std::string, std::string> new_identifiers_;        // of the renamed functions, by their old ones
};

bool does_nothing(std::string_view line) {
  const std::string_view text = trim(line);
  return text.find_first_not_of("{};") == std::string_view::npos || text.starts_with("//") ||
         (text.starts_with("/*") && text.ends_with("*/"));
}

}  // namespace

void compare_sources(const PerArm<SampledArm>& arms, std::vector<ComparedFunction>& rows) {
  SourceComparer(arms).compare(rows);
}

std::vector<int> edited_lines_of(std::string_view before, std::string_view after) {
  const std::vector<std::string> old_lines = split_lines(before);
  const std::vector<std::string> new_lines = split_lines(after);
  std::vector<int> edited;
  bool follows_removal = false;
  for (const MatchedLine& line :
       match_lines({old_lines.begin(), old_lines.end()}, {new_lines.begin(), new_lines.end()})) {
    if (!line.after) {
      follows_removal |= !does_nothing(old_lines[*line.before]);
    } else if (line.before ? follows_removal : !does_nothing(new_lines[*line.after])) {
      edited.push_back(static_cast<int>(*line.after));
      follows_removal = false;
    }
  }
  return edited;
}

}  // namespace assay

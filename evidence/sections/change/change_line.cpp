#include "evidence/sections/change/change_line.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/base/files.hpp"

namespace assay {
namespace {

struct LinePlace {
  std::string_view file;
  int line = 0;
  std::string_view symbol;

  auto operator<=>(const LinePlace&) const = default;
};

// Nanoseconds per call of the workload.
using TimeByLine = std::map<LinePlace, double>;

// A stack counts once for each line that it holds between these depths.
void add_lines(const OwnStack& stack, std::size_t from, std::size_t to, double time_ns, TimeByLine& lines) {
  std::set<LinePlace> places;
  for (std::size_t depth = from; depth < to; ++depth) {
    const ProfileFrame& frame = *stack.calls[depth].frame;
    if (frame.file && frame.line) places.insert({*frame.file, *frame.line, frame.function});
  }
  for (const LinePlace& place : places) lines[place] += time_ns;
}

// Where one arm spends the time that is charged to a function.
struct ChargedLines {
  TimeByLine running;  // the innermost of the project's lines
  TimeByLine own;      // with the calls of the parts that were split off
  TimeByLine direct_calls;
  TimeByLine all_calls;
};

ChargedLines lines_charged_to(const std::string& function, const FollowedChange& change, Arm arm) {
  const auto& names = change.calls.names;
  const auto id = static_cast<FunctionId>(std::ranges::find(names, function) - names.begin());
  ChargedLines lines;
  for (const OwnStack& stack : change.calls.stacks[arm]) {
    if (!stack.has_own_code || stack.charged_function() != id) continue;
    const double time_ns = change.charges[arm].ns(stack.weight);
    add_lines(stack, stack.calls.size() - 1, stack.calls.size(), time_ns, lines.running);
    add_lines(stack, stack.charged, stack.calls.size(), time_ns, lines.own);
    add_lines(stack, std::max<std::size_t>(stack.charged, 1) - 1, stack.charged, time_ns, lines.direct_calls);
    add_lines(stack, 0, stack.charged, time_ns, lines.all_calls);
  }
  return lines;
}

std::optional<LinePlace> heaviest_line(const TimeByLine& lines) {
  const auto heaviest = std::max_element(lines.begin(), lines.end(),
                                         [](const auto& a, const auto& b) { return a.second < b.second; });
  return heaviest == lines.end() ? std::nullopt : std::optional(heaviest->first);
}

class EditedLines {
 public:
  explicit EditedLines(const std::vector<ComparedFunction>& compared) {
    for (const ComparedFunction& row : compared) {
      if (row.edited_file && row.edited_lines && !row.edited_lines->empty()) rows_[row.symbol] = &row;
    }
  }

  // The heaviest of `lines` that was itself edited.
  std::optional<LinePlace> among(TimeByLine lines) const {
    std::erase_if(lines, [&](const auto& entry) { return nearest_to(entry.first) != entry.first; });
    return heaviest_line(lines);
  }

  // An edit may take no time itself, as one that raises a loop's bound.
  std::optional<LinePlace> beside(TimeByLine lines) const {
    std::erase_if(lines, [&](const auto& entry) { return !nearest_to(entry.first); });
    const auto heaviest = heaviest_line(lines);
    return heaviest ? nearest_to(*heaviest) : std::nullopt;
  }

 private:
  // Within the same function.
  std::optional<LinePlace> nearest_to(const LinePlace& place) const {
    const auto found = rows_.find(place.symbol);
    if (found == rows_.end() || *found->second->edited_file != place.file) return std::nullopt;
    const int line = std::ranges::min(*found->second->edited_lines, {},
                                      [&](int each) { return std::abs(std::int64_t{each} - place.line); });
    return LinePlace{place.file, line, place.symbol};
  }

  std::map<std::string_view, const ComparedFunction*> rows_;
};

const SourceFile* source_file_at(std::string_view path, const CpuProfile& profile) {
  if (!profile.sources) return nullptr;
  const auto found = std::ranges::find(*profile.sources, path, &SourceFile::path);
  return found == profile.sources->end() ? nullptr : &*found;
}

// The baseline's line of the same number counts only in a file of the same text.
std::optional<LinePlace> line_that_moved_most(TimeByLine after, const TimeByLine& before, double direction,
                                              const OwnCalls& calls) {
  const auto digest_of = [&](std::string_view path, Arm arm) {
    const SourceFile* file = source_file_at(path, *calls.profiles[arm]);
    return file == nullptr ? std::nullopt : file->sha256;
  };
  const auto hottest = heaviest_line(after);
  const auto old_hottest = heaviest_line(before);
  if (!hottest || !old_hottest) return hottest;
  const auto digest = digest_of(hottest->file, Arm::subject);
  if (!digest || digest != digest_of(old_hottest->file, Arm::reference)) return hottest;
  for (const auto& [place, time_ns] : before) {
    if (place.file == old_hottest->file) after[{hottest->file, place.line, hottest->symbol}] -= time_ns;
  }
  for (auto& entry : after) entry.second *= direction;
  return heaviest_line(after);
}

}  // namespace

std::optional<ChangeLine> line_behind(const std::string& function, const FollowedChange& change,
                                      const std::vector<ComparedFunction>& compared) {
  const FunctionMove& move = change.moves.at(function);
  ChargedLines lines = lines_charged_to(function, change, Arm::subject);
  const double least_ns = std::min(std::abs(move.change_ns.estimate), move.time_ns.subject) / 2;
  for (TimeByLine* calls : {&lines.direct_calls, &lines.all_calls})
    std::erase_if(*calls, [&](const auto& entry) { return entry.second < least_ns; });

  const EditedLines edits(compared);
  auto place = edits.among(lines.running);
  if (!place) place = edits.among(lines.own);
  if (!place) place = edits.beside(lines.own);
  if (!place) place = edits.among(lines.direct_calls);
  if (!place) place = edits.among(lines.all_calls);
  if (!place) place = edits.beside(lines.direct_calls);
  const bool is_edited = place.has_value();
  if (!place) {
    place = line_that_moved_most(lines.running, lines_charged_to(function, change, Arm::reference).running,
                                 move.change_ns.estimate < 0 ? -1 : 1, change.calls);
  }
  if (!place) return std::nullopt;
  return ChangeLine{.file = std::string(place->file),
                    .line = place->line,
                    .edited = is_edited,
                    .symbol = std::string(place->symbol)};
}

void make_repository_relative(const SourceFacts& source, ChangeLine& line) {
  constexpr std::string_view kSourceFolder = "${SOURCE}/";
  if (!line.file.starts_with(kSourceFolder)) return;
  const fs::path path =
      (fs::path(source.project_folder.value_or("")) / line.file.substr(kSourceFolder.size()))
          .lexically_normal();
  line.in_repository = source.source_commit && path.is_relative() && !path.empty() && *path.begin() != "..";
  line.file = path.string();
}

}  // namespace assay

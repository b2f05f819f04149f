#include "harness/project/changes/edited_functions.hpp"

#include <algorithm>
#include <limits>

#include "harness/profilers/symbols/debug_info.hpp"
#include "harness/project/changes/source_edits.hpp"

namespace assay {
namespace {

// A function in an edited file, as far as changed machine code shows it.
struct SourceSpan {
  int first = std::numeric_limits<int>::max();
  int last = 0;
  std::set<int> compiled_into;
  std::optional<int> edited_line;
};

struct FileSpans {
  std::map<std::string, SourceSpan> functions;
  std::map<int, std::pair<std::size_t, std::string>>
      outermost;  // in each changed function: its depth and name
};

using SpansByFile = std::map<const SourceEdits::File*, FileSpans>;

void add_frames(const std::vector<SourceFrame>& frames, int changed, SourceEdits& edits, SpansByFile& files) {
  for (std::size_t depth = 0; depth < frames.size(); ++depth) {
    const SourceFrame& frame = frames.rbegin()[static_cast<std::ptrdiff_t>(depth)];
    const SourceEdits::File* file =
        frame.line > 0 && !frame.function.empty() ? edits.of(frame.file) : nullptr;
    if (file == nullptr) continue;
    SourceSpan& span = files[file].functions[frame.function];
    span.first = std::min(span.first, frame.line);
    span.last = std::max(span.last, frame.line);
    span.compiled_into.insert(changed);
    auto& outermost = files[file].outermost.try_emplace(changed, depth, frame.function).first->second;
    if (depth < outermost.first) outermost = {depth, frame.function};
  }
}

SpansByFile spans_in(const std::deque<ProjectImage>& images, const CodeChanges& changes, SourceEdits& edits) {
  constexpr std::uint64_t kMostAddresses = 200'000;
  std::uint64_t bytes = 0;
  for (const CodeRange& range : changes.ranges) bytes += range.size;
  std::map<int, std::unique_ptr<DebugInfo>> readers;
  SpansByFile files;
  for (std::size_t i = 0; i < changes.ranges.size(); ++i) {
    const int image = changes.functions[i].image;
    const auto [reader, is_new] = readers.try_emplace(image);
    if (is_new) reader->second = DebugInfo::open(images[static_cast<std::size_t>(image)].candidate.elf);
    const auto [address, size] = changes.ranges[i];
    for (std::uint64_t at = 0; reader->second && at < size; at += 1 + bytes / kMostAddresses)
      add_frames(reader->second->frames_at(address + at), static_cast<int>(i), edits, files);
  }
  return files;
}

// Gives the line to the shortest functions around it: a lambda, or each instance of a template. Returns
// whether there is one.
bool claim(int line, FileSpans& file) {
  const auto length = [&](const SourceSpan& span) {
    return span.first <= line && line <= span.last ? std::optional(span.last - span.first) : std::nullopt;
  };
  std::optional<int> shortest;
  for (const auto& [name, span] : file.functions) {
    if (length(span) && (!shortest || length(span) < shortest)) shortest = length(span);
  }
  for (auto& [name, span] : file.functions) {
    if (shortest && length(span) == shortest && !span.edited_line) span.edited_line = line;
  }
  return shortest.has_value();
}

}  // namespace

std::vector<EditedFunction> find_edited_functions(const Baseline& baseline, const ArmFolders& folders,
                                                  const std::deque<ProjectImage>& images,
                                                  const CodeChanges& changes) {
  SourceEdits edits(baseline, folders);
  SpansByFile files = spans_in(images, changes, edits);
  std::set<const SourceEdits::File*> edited_between_functions;
  std::set<int> explained;
  for (auto& [file, spans] : files) {
    for (const int line : file->lines) {
      if (!claim(line, spans)) edited_between_functions.insert(file);
    }
    for (const auto& [name, span] : spans.functions) {
      if (span.edited_line) explained.insert(span.compiled_into.begin(), span.compiled_into.end());
    }
  }
  // A constant, a macro or a type makes no code of its own. The functions of its file that changed stand for
  // it.
  for (const SourceEdits::File* file : edited_between_functions) {
    for (const auto& [changed, outermost] : files[file].outermost) {
      SourceSpan& span = files[file].functions[outermost.second];
      if (!explained.contains(changed) && !span.edited_line &&
          changes.functions[static_cast<std::size_t>(changed)].change != CodeChange::data)
        span.edited_line = span.first;
    }
  }
  std::vector<EditedFunction> edited;
  for (const auto& [file, spans] : files) {
    for (const auto& [name, span] : spans.functions) {
      if (span.edited_line)
        edited.push_back(
            {name, file->name, span.edited_line, {span.compiled_into.begin(), span.compiled_into.end()}});
    }
  }
  std::sort(edited.begin(), edited.end(), [](const EditedFunction& one, const EditedFunction& other) {
    return std::tie(one.file, one.line, one.name) < std::tie(other.file, other.line, other.name);
  });
  return edited;
}

}  // namespace assay

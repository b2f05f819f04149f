#include "harness/project/changes/source_edits.hpp"

#include "evidence/base/text.hpp"
#include "harness/project/model/git.hpp"

namespace assay {

const SourceEdits::File* SourceEdits::of(const std::string& path) {
  const auto [entry, is_new] = files_.try_emplace(path);
  if (is_new) entry->second = compare(path);
  return entry->second ? &*entry->second : nullptr;
}

std::optional<SourceEdits::File> SourceEdits::compare(const fs::path& path) const {
  const ProjectFolders& old_project = baseline_.folders.reference;
  const auto old = path.is_absolute() ? folders_.in_baseline(path) : std::nullopt;
  if (!old || !is_within(*old, old_project.top) || try_read_file(*old) == try_read_file(path))
    return std::nullopt;
  const ToolResult diff =
      Git(old_project.top)
          .run({"diff", "--no-index", "--no-ext-diff", "--no-textconv", "--no-color", "--unified=0",
                "--inter-hunk-context=0", "--", is_present(*old) ? old->string() : "/dev/null", path});
  File file{old->lexically_relative(old_project.top)};
  for (const std::string& line : split_lines(diff.out)) {
    if (!line.starts_with("@@ -")) continue;
    const auto range = split(split(line, ' ').at(2).substr(1), ',');  // @@ -3,2 +3,4 @@
    const auto first = parse_integer(range[0]).value_or(0);
    const auto count = range.size() > 1 ? parse_integer(range[1]).value_or(0) : 1;
    for (auto i = first; i < first + (count == 0 ? 2 : count); ++i) file.lines.insert(static_cast<int>(i));
  }
  return file;
}

}  // namespace assay

// Folded stacks, as flame graph tools read them: "outer;inner count", one stack a line.
#include <map>
#include <ostream>

#include "evidence/base/text.hpp"
#include "evidence/report/stack_profile.hpp"

namespace assay {
namespace {

// The format has no quoting, so a name must hold neither a semicolon nor a line break.
std::string folded_name(std::string_view name) { return replace_all(printable(name), ";", ":"); }

void fold_profile(const StackProfile& profile, const std::string& root,
                  std::map<std::string, double>& all_lines) {
  std::map<std::string, std::int64_t> lines;
  std::vector<std::string> names;
  names.reserve(profile.named.frames.size());
  for (const ProfileFrame& frame : profile.named.frames) names.push_back(folded_name(frame.function));
  for (const StackRow& row : profile.rows) {
    if (row.values[profile.folded] == 0) continue;
    const ProfileStack& stack = profile.named.stacks[row.stack];
    std::string line = stack.complete ? root : root + "[truncated];";
    for (auto depth = stack.frames.size(); depth-- > 0;) line.append(names[stack.frames[depth]]) += ';';
    line.pop_back();
    lines[std::move(line)] += row.values[profile.folded];
  }
  for (const auto& [line, sum] : lines) all_lines[line] += sum / profile.divisor;
}

}  // namespace

void write_folded_report(const Report& report, const ReportOptions& options, std::ostream& out) {
  const std::vector<StackProfile> profiles = stack_profiles(report, options);
  std::map<std::string, double> lines;
  for (const StackProfile& profile : profiles) {
    fold_profile(profile, profiles.size() > 1 ? folded_name(profile.name) + ";" : "", lines);
  }
  for (const auto& [line, value] : lines) out << line << ' ' << format_plain_number(value) << '\n';
}

}  // namespace assay

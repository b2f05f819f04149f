#include "harness/provenance/code_comparison.hpp"

#include <algorithm>
#include <set>

#include "evidence/base/function_text.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/text.hpp"
#include "evidence/sections/change/charging.hpp"
#include "evidence/sections/cpu/weights.hpp"
#include "harness/provenance/build.hpp"
#include "harness/provenance/machine_code.hpp"

namespace assay {
namespace {

constexpr std::size_t kMostComparedFunctions = 200;
// objdump reads a program's whole symbol table for each.
constexpr std::size_t kMostDisassembledFunctions = 40;

// Where one arm's samples saw a function.
struct Sighting {
  std::set<std::pair<std::string, int>> lines;
  std::optional<std::string> module;  // if it has code of its own there, rather than only inlined copies
};

class SampledArm {
 public:
  SampledArm(const CpuProfile& profile, const std::optional<BuildFacts>& build) {
    const auto build_folder = build ? enclosing_build_folder(build->executable) : std::nullopt;
    if (build_folder) source_ = source_folder_of(*build_folder);
    for (const ProfileFrame& frame : profile.frames) {
      if (!is_own_code(profile, frame) || !frame.named) continue;
      Sighting& sighting = sightings_[frame.function];
      if (frame.file && frame.line) sighting.lines.emplace(*frame.file, *frame.line);
      if (!frame.inlined && frame.module) sighting.module = profile.modules[*frame.module].path;
      if (sighting.module) modules_.try_emplace(*sighting.module, *sighting.module);
    }
  }

  const std::optional<fs::path>& source() const { return source_; }

  Sighting sighting(const std::string& function) const {
    const auto found = sightings_.find(function);
    return found == sightings_.end() ? Sighting{} : found->second;
  }

  const FunctionCode* code_of(const std::string& function) const {
    if (const auto module = sighting(function).module) return modules_.at(*module).find(function);
    for (const auto& [path, module] : modules_) {
      if (const FunctionCode* code = module.find(function)) return code;
    }
    return nullptr;
  }

 private:
  std::optional<fs::path> source_;
  std::map<std::string, Sighting> sightings_;
  std::map<std::string, MachineCode> modules_;
};

// The other arm's version of a source file: where its samples saw the function, or else at the same place in
// its project. Absent if it is not known, as when both arms were built from one folder at different times.
std::optional<fs::path> other_version(const fs::path& file, const std::string& function,
                                      const SampledArm& arm, const SampledArm& other) {
  std::optional<fs::path> version;
  if (arm.source() && other.source() && is_within(file, *arm.source())) {
    version = *other.source() / file.lexically_relative(*arm.source());
  }
  for (const auto& [seen, line] : other.sighting(function).lines) {
    if (fs::path(seen).filename() == file.filename()) version = seen;
  }
  if (version && resolved(*version) == resolved(file)) return std::nullopt;
  return version;
}

// Whether the text of the function, as `arm` has it, is missing from the other arm's source.
std::optional<bool> text_differs(const std::string& function, const SampledArm& arm,
                                 const SampledArm& other) {
  std::map<std::string, std::vector<int>> lines_by_file;
  for (const auto& [file, line] : arm.sighting(function).lines) lines_by_file[file].push_back(line);

  std::optional<bool> differs;
  for (const auto& [file, lines] : lines_by_file) {
    const auto version = other_version(file, function, arm, other);
    const auto text = version ? try_read_file(file) : std::nullopt;
    if (!text) continue;
    const std::string own = replace_all(*text, "\r\n", "\n");
    const std::string others = replace_all(try_read_file(*version).value_or(""), "\r\n", "\n");
    differs = false;
    if (own == others) continue;
    for (const int line : lines) {
      if (!contains(others, definition_around(own, line))) return true;
    }
  }
  return differs;
}

std::vector<std::string> most_sampled_functions(const Observations& observations) {
  std::map<std::string, std::int64_t> hits;
  for (const CpuProfile* profile :
       {&*observations.arms.reference.cpu_profile, &*observations.arms.subject.cpu_profile}) {
    for (const StackTotal& total : stack_totals(*profile)) {
      for (const int index : profile->stacks[total.stack].frames) {
        const ProfileFrame& frame = profile->frames[index];
        if (frame.named && is_own_code(*profile, frame)) hits[frame.function] += total.hits;
      }
    }
  }
  std::vector<std::string> functions;
  functions.reserve(hits.size());
  for (const auto& [function, count] : hits) functions.push_back(function);
  std::stable_sort(functions.begin(), functions.end(),
                   [&](const auto& a, const auto& b) { return hits[a] > hits[b]; });
  functions.resize(std::min(functions.size(), kMostComparedFunctions));
  return functions;
}

}  // namespace

void compare_sampled_code(Observations& observations) {
  if (!observations.arms.subject.cpu_profile || !observations.arms.reference.cpu_profile) return;
  const SampledArm baseline(*observations.arms.reference.cpu_profile, observations.baseline().build);
  const SampledArm candidate(*observations.arms.subject.cpu_profile, observations.main().build);

  std::vector<ComparedFunction> compared;
  std::size_t with_code = 0;
  for (const auto& function : most_sampled_functions(observations)) {
    ComparedFunction row{.symbol = function, .source_touched = text_differs(function, candidate, baseline)};
    if (!row.source_touched) row.source_touched = text_differs(function, baseline, candidate);
    const FunctionCode* before = baseline.code_of(function);
    const FunctionCode* after = candidate.code_of(function);
    if (before != nullptr && after != nullptr) {
      row.same_instructions =
          have_same_instructions(*before, *after, ++with_code <= kMostDisassembledFunctions);
      row.alignment_differs = differ_in_alignment(*before, *after);
    }
    if (row.source_touched || row.same_instructions) compared.push_back(std::move(row));
  }
  observations.compared_functions = std::move(compared);
}

}  // namespace assay

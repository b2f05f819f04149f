#include "harness/workflow/rank/paired_workload.hpp"

#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

// Each arm's standard input is found by its place among that arm's inputs. False if it is none of them.
bool put_standard_input_first(WorkloadFacts& workload) {
  std::vector<HashedFile>& inputs = workload.main.inputs;
  const auto own = std::ranges::find(inputs, workload.standard_input.value_or(""), &HashedFile::path);
  if (own == inputs.end()) return false;
  std::rotate(inputs.begin(), own, own + 1);
  return true;
}

template <class T>
std::optional<T> if_other(const T& own, const T& shared) {
  return own == shared ? std::nullopt : std::optional(own);
}

}  // namespace

WorkloadFacts paired_workload(WorkloadFacts baseline, WorkloadFacts candidate) {
  const auto require_same = [&](bool is_same, std::string_view what) {
    if (is_same) return;
    throw Error("{} and {} cannot be ranked together, since they differ in {}", printable(baseline.name),
                printable(candidate.name), what);
  };
  require_same(baseline.kind == candidate.kind, "their kind: one is timed whole, or by another library");
  require_same(baseline.exit_codes == candidate.exit_codes, "their exit codes");
  require_same(baseline.outputs == candidate.outputs, "their outputs");
  require_same(baseline.shell == candidate.shell, "having a shell");
  require_same(baseline.setup.has_value() == candidate.setup.has_value(), "having a set-up");
  require_same(baseline.cleanup.has_value() == candidate.cleanup.has_value(), "having a clean-up");
  if (baseline.standard_input != candidate.standard_input) {
    require_same(put_standard_input_first(baseline) && put_standard_input_first(candidate),
                 "a standard input that is no file yet; have the set-up write to one name");
  }

  InvocationChanges own{baseline.main.command,
                        if_other(baseline.main.working_directory, candidate.main.working_directory)};
  if (!std::ranges::equal(baseline.main.inputs, candidate.main.inputs, {}, &HashedFile::path,
                          &HashedFile::path))
    own.inputs = baseline.main.inputs;
  for (const auto& variable : candidate.environment)
    require_same(baseline.environment.contains(variable.first), "the names of their variables");
  require_same(baseline.environment.size() == candidate.environment.size(), "the names of their variables");
  std::erase_if(baseline.environment,
                [&](const auto& each) { return candidate.environment.at(each.first) == each.second; });
  if (!baseline.environment.empty()) own.environment = baseline.environment;
  if (baseline.setup != candidate.setup) own.setup = baseline.setup;
  if (baseline.cleanup != candidate.cleanup) own.cleanup = baseline.cleanup;
  if (baseline.case_name != candidate.case_name) own.case_name = baseline.case_name;
  own.test = baseline.test;

  if (baseline.description != candidate.description) candidate.description.reset();
  candidate.name.clear();
  candidate.baseline = std::move(own);
  candidate.alternatives = true;
  return candidate;
}

}  // namespace assay

#include "harness/workflow/ctest/ctest_unaffected.hpp"

#include <algorithm>

#include "evidence/base/paths.hpp"
#include "evidence/base/sha256.hpp"
#include "harness/os/machine_lock.hpp"
#include "harness/workflow/ctest/ctest_manifest.hpp"
#include "harness/workflow/ctest/ctest_retries.hpp"
#include "harness/workflow/ctest/ctest_review.hpp"

namespace assay {
namespace {

// The grounds of one registration's cases would grow with the suite, so each case has a file.
fs::path grounds_file(const fs::path& state, const std::string& registered_name,
                      const std::string& listed_name) {
  return state / "unaffected" / sha256(registered_name + '\x1f' + listed_name);
}

// Both arms run as the candidate registers them. So a new argument, metric or limit has never been tried,
// however equal the code.
bool is_registered_alike(const Registration& now, const std::vector<fs::path>& old_manifests,
                         const Registrations& registrations) {
  const auto renames = renames_to_own_build(now.suite.program.shared.baseline.value());
  return std::ranges::any_of(old_manifests, [&](const fs::path& manifest) {
    auto before = registrations.read(manifest);
    if (!before) return false;
    for (std::string& word : before->words) word = rename_folders(word, renames);
    return before->words == now.words;
  });
}

const Registration& registration_of(const ListedProgram& program, const Registrations& registrations) {
  return *std::ranges::find(registrations.usable, program.request,
                            [](const Registration& each) { return &each.suite.program; });
}

void doubt_changed_registrations(const Registrations& registrations, std::vector<ListedProgram>& programs) {
  std::map<std::string, std::map<std::string, std::vector<fs::path>>> manifests;  // by build, then by name
  for (ListedProgram& program : programs) {
    const CaseRequest& shared = program.request->shared;
    if (!shared.baseline || !program.request->only_affected) continue;
    const auto [of_build, is_new] = manifests.try_emplace(shared.baseline->folders.reference.build);
    if (is_new) of_build->second = manifests_by_name(of_build->first);
    if (!is_registered_alike(registration_of(program, registrations), of_build->second[shared.workload.name],
                             registrations))
      program.doubt = Doubt{DoubtKind::invocation, "registration"};
  }
}

void note_grounds(const ListedProgram& program, const Registration& registration, const std::string& run_id,
                  const fs::path& state) {
  std::vector<std::string> listed_names;
  listed_names.reserve(program.unaffected.size());
  for (const auto& entry : program.unaffected) listed_names.push_back(entry.first);
  const auto names = record_names(*program.request, listed_names);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (standing_failure(registration, run_id, names[i])) continue;  // its test repeats that
    const fs::path file = grounds_file(state, program.request->shared.workload.name, listed_names[i]);
    fs::create_directories(file.parent_path());
    write_file_atomically(file, program.unaffected.at(listed_names[i]));
  }
}

}  // namespace

void select_ctest_cases(const Registrations& registrations, std::vector<ListedProgram> programs, OpenRun& run,
                        const fs::path& state) {
  if (std::ranges::none_of(programs, [](const ListedProgram& each) { return each.request->only_affected; }))
    return;
  const MachineLock lock;
  Workspace workspace;
  doubt_changed_registrations(registrations, programs);
  select_affected_cases(workspace, programs, run);
  if (!run.reach) return;
  write_file_atomically(state / kReachFile, reach_file_of(*run.reach));
  for (const ListedProgram& program : programs)
    note_grounds(program, registration_of(program, registrations), run.listing.run_id, state);
}

std::optional<std::string> noted_grounds(const fs::path& state, const std::string& registered_name,
                                         const std::string& listed_name) {
  return try_read_file(grounds_file(state, registered_name, listed_name));
}

std::optional<ReachLog> noted_reach(const fs::path& state) {
  const auto text = try_read_file(state / kReachFile);
  return text ? std::optional(parse_reach_log(*text)) : std::nullopt;
}

}  // namespace assay

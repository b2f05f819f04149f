#pragma once

// Where a record's programs are on this machine.

#include <list>

#include "harness/provenance/redaction.hpp"
#include "harness/workflow/replay/replay_rebuild.hpp"

namespace assay {

// What the user says about this machine. Paths are absolute.
struct ReplayHints {
  std::optional<fs::path> source;
  std::vector<fs::path> builds;    // may be ${BUILD} or ${BASELINE_BUILD}
  std::vector<fs::path> searched;  // any file below them may be a program
  std::optional<fs::path> working_directory;
  bool rebuild = false;         // even programs that were found
  bool other_programs = false;  // a program of the recorded name will do, whatever its hash
};

// One case, as it can be run here.
struct PlacedCase {
  WorkloadFacts workload;
  Redaction folders;
  std::vector<std::string> notes;  // for the user, on how each program was found
};

// Finds programs by hash and plans to rebuild the others. It only reads: nothing that a record names is run.
class ReplayPlacer {
 public:
  // Rebuilds go below `scratch`.
  ReplayPlacer(ReplayHints hints, fs::path scratch);

  // Throws Error, with the remedy, if a program can be neither found nor rebuilt.
  PlacedCase place(const Observations& original);

  // From now on, as with `--rebuild`.
  void rebuild_all() { hints_.rebuild = true; }

  // What the cases placed so far need, in the order in which to carry it out. Cases share them.
  const std::list<Rebuild>& rebuilds() const { return rebuilds_; }

 private:
  struct Program;

  void guess_folders(const std::vector<Program>& programs, const fs::path& project, Redaction& folders) const;
  std::optional<fs::path> find_by_hash(const Program& program, const PlacedCase& placed) const;
  void plan_rebuilds(const Observations& original, const std::vector<Program>& programs, PlacedCase& placed);
  Rebuild& shared_rebuild(Rebuild wanted);
  void move_working_directory(PlacedCase& placed) const;

  // Each makes the command start the program, and returns a note for the user.
  static std::string use_rebuilt(const Program& program, const PlacedCase& placed);
  std::string use_found(const Program& program, const PlacedCase& placed) const;

  ReplayHints hints_;
  std::vector<fs::path> known_builds_;  // the hints', then the baseline cache's, which are of any project
  fs::path scratch_;
  std::list<Rebuild> rebuilds_;
};

}  // namespace assay

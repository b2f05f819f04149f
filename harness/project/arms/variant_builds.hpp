#pragma once

// Any number of builds of one project, each configured like the user's build folder but for its own settings.
// Any two of them are the arms of a `Baseline`.

#include <list>

#include "harness/project/arms/baseline.hpp"
#include "harness/project/arms/baseline_cache.hpp"
#include "harness/project/arms/mirrored_build.hpp"
#include "harness/project/arms/variant_settings.hpp"

namespace assay {

class VariantBuilds {
 public:
  // `request.against` is not read. Throws Error if there is no such build folder.
  explicit VariantBuilds(BaselineRequest request);
  VariantBuilds(const VariantBuilds&) = delete;
  VariantBuilds& operator=(const VariantBuilds&) = delete;
  // Removes the layouts, and lets the cache evict the builds.
  ~VariantBuilds();

  // Returns the number of its build, which variants that come to the same share. An absent `revision` is the
  // working tree. `name` holds no secret. Builds nothing, and throws Error if a revision or compiler is
  // unknown.
  std::size_t add(const std::string& name, const std::optional<std::string>& revision,
                  const VariantSettings& settings);

  // Says on standard error what takes time, and which variants turn out to be the same code. Throws Error if
  // it is interrupted, or if no variant has a target.
  void build_all();

  // Why it is not built. The methods after this one need it to be.
  const std::optional<Failure>& failure(std::size_t build) const { return builds_.at(build).failure; }

  // The words that start a target's program; absent if this variant has no such target.
  std::optional<Command> start_of(std::size_t build, const std::string& target) const;

  // Makes the workload's arguments, folder and surroundings name the variant's files. Throws Error if an
  // argument is a program that the variant has not built.
  void move_workload(std::size_t build, WorkloadFacts& workload) const;

  // The two may be the same, as they are for an arm that runs alone.
  const Baseline& arms(std::size_t baseline, std::size_t candidate);

 private:
  struct Build {
    std::string name;
    std::optional<std::string> commit;
    CMakeCache settings;
    ProjectFolders folders;
    std::map<std::string, fs::path> files;
    std::optional<Mirror> mirror;  // absent for the user's own folder
    std::optional<Failure> failure;

    bool is_copy() const { return mirror && !commit; }
  };

  bool is_users_own() const;
  void build_in_cache(Build& build);
  void build_own_folder(Build& build) const;
  Failure failure_of(const Build& build, const std::string& message) const;
  void require_programs() const;
  void announce_twins() const;
  Baseline arms_of(const Build& baseline, const Build& candidate) const;

  BaselineRequest request_;
  CMakeCache cache_;
  ProjectFolders user_;
  SourceFacts source_;
  std::optional<HarnessFacts> harness_;
  std::vector<Build> builds_;
  std::list<CacheEntryHold> holds_;
  std::optional<LayoutRequest> layouts_;
  std::optional<std::string> layout_obstacle_;
  std::map<std::pair<std::size_t, std::size_t>, Baseline> arms_;
};

}  // namespace assay

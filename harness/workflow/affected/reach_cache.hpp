#pragma once

#include <unordered_map>

#include "harness/workflow/affected/file_states.hpp"
#include "harness/workflow/case.hpp"

namespace assay {

// What a run of the candidate used.
struct Footprint {
  std::map<std::size_t, std::vector<std::size_t>>
      functions;  // of each image that it loaded, by their indices
  UsedFiles files;
};

// Earlier runs' footprints, by the fingerprints of their functions and the states of their files. One holds
// for any build in which all those are the same, whichever commits are compared, since the run would be the
// same. An entry that is damaged or cannot be written only costs a run. Threads may share this.
class ReachCache {
 public:
  // `images` must outlive this.
  ReachCache(const Baseline& baseline, const std::deque<ProjectImage>& images);

  // Requests with one key do the same in the candidate.
  std::string key_of(const CaseRequest& request) const;

  std::optional<Footprint> find(const std::string& key, FileStates& states) const;
  void keep(const std::string& key, const Footprint& footprint, FileStates& states) const;

  // Removes the entries that were used longest ago, if there are too many.
  void prune() const;

 private:
  const std::deque<ProjectImage>& images_;
  std::vector<std::unordered_map<Fingerprint, std::size_t>> functions_;  // by image
  fs::path folder_;
  std::string surroundings_;  // what all keys share
  Environment passing_;       // the variables that are left out of that
};

}  // namespace assay

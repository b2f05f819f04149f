#pragma once

#include "evidence/base/error.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/units.hpp"
#include "evidence/observation/layouts.hpp"

namespace assay {

// One way to link a case's programs.
struct Variant {
  std::optional<int> layout;  // absent for the addresses that the project's own link line gives
  bool has_debug_information = false;
};

// The programs of a case cannot be linked in matched layouts.
class Unmatchable : public Error {
 public:
  using Error::Error;
};

// Links both arms of one case, or finds what an earlier case has linked. Methods throw Unmatchable and
// Interrupted.
class LayoutSource {
 public:
  virtual ~LayoutSource() = default;

  // With the layouts so far.
  virtual const LayoutLog& log() const = 0;
  virtual void add_set() = 0;
  // About how long that would take.
  virtual Seconds time_to_add_set() const = 0;

  // What stands in for each arm's programs. A layout must be one of those so far.
  virtual PerArm<std::vector<FolderRename>> programs(Variant variant) = 0;
};

}  // namespace assay

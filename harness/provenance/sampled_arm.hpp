#pragma once

#include <set>

#include "evidence/observation/observations.hpp"
#include "harness/provenance/machine_code.hpp"

namespace assay {

// Where one arm's samples saw a function.
struct Sighting {
  std::set<std::pair<std::string, int>> lines;
  std::optional<std::string> module;  // if it has code of its own there, rather than only inlined copies
};

// The project's own functions in one arm's CPU profile, from before redaction.
class SampledArm {
 public:
  SampledArm(const CpuProfile& profile, const std::optional<BuildFacts>& build);

  const std::optional<fs::path>& source() const { return source_; }
  bool has_sampled(const std::string& function) const { return sightings_.contains(function); }
  // Empty if it has not.
  const Sighting& sighting(const std::string& function) const;
  // Absent unless exactly one sampled file has that name.
  std::optional<fs::path> only_file_named(const fs::path& name) const;
  // Null if no sampled module has a symbol for it.
  const FunctionCode* code_of(const std::string& function) const;

 private:
  std::optional<fs::path> source_;
  std::map<std::string, Sighting> sightings_;
  std::map<fs::path, std::set<std::string>> files_by_name_;
  std::map<std::string, MachineCode> modules_;
};

}  // namespace assay

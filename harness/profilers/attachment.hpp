// Getting the probe into a program. Shared by every kind of profile.
#pragma once

#include "evidence/observation/cpu_profile.hpp"
#include "harness/os/environment.hpp"

namespace assay {

// Judged from the file alone. A script counts as a program that takes a preloaded library.
Attachment attachment_for(const fs::path& executable);

struct ProbeRequest {
  std::string tool;  // the name of a probe::Tool
  fs::path library;  // the preloaded form of the probe
  Attachment attachment = Attachment::preloaded;
  bool timed_part_only = false;
};

// Makes a process with this environment, and its children, run the tool and write their traces to `folder`.
void request_probe(const ProbeRequest& request, const fs::path& folder, Environment& environment);

}  // namespace assay

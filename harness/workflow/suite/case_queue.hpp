#pragma once

#include "harness/workflow/suite/suite_loop.hpp"

namespace assay {

enum class CaseFate { stored, skipped, removed, unmeasured };
constexpr auto names_of(CaseFate) { return enum_names("stored", "skipped", "removed", "unmeasured"); }

// What has become of one request.
struct CaseEnd {
  std::int64_t index = 0;
  CaseFate fate = CaseFate::unmeasured;
  bool is_added = false;
  std::optional<std::string> folder;
  std::optional<std::string> refusal;

  void describe(auto& field) {
    field("index", index, "The request's place among the others.");
    field("fate", fate, "Whether it has a record, or else why not.");
    field("added", is_added, "Whether the baseline alone skipped it.");
    field("folder", folder, "The name of its record's folder.");
    field("refusal", refusal, "Why the plan does not suit it.");
  }
};

// Requests of one run, which one process or several work through.
struct CaseQueue {
  const OpenRun& run;
  RunNotes notes;  // for the requests that bring none
  std::vector<const CaseRequest*> requests;
  std::optional<Clock::time_point> deadline;  // if they share their time
  int processes = 1;
};

// The evidence is null unless the case was stored.
using CaseEndListener = std::function<void(const CaseEnd&, const Evidence*)>;

// Measures and stores the requests whose places `take_next` gives. They end in that order, unless they share
// their time.
void measure_queued(Workspace& workspace, const CaseQueue& queue,
                    const std::function<std::optional<std::size_t>()>& take_next,
                    const CaseEndListener& on_end);

// The request with the run's id and size.
CaseRequest as_part_of(const OpenRun& run, CaseRequest request);

}  // namespace assay

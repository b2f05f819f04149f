#pragma once

#include "harness/cli/subcommand.hpp"

namespace assay {

// Workloads never read Assay's own standard input, so this sees to it that none is dropped unnoticed. Input
// that Assay only shares with its parent may be a script or a loop's list, and never stops a run.
class RedirectedInput {
 public:
  // An unread file becomes --stdin. Other data that was redirected to Assay alone would be missing from a
  // verdict, so with `gives_verdict` it is an Error.
  RedirectedInput(Arguments& arguments, bool gives_verdict);
  RedirectedInput(const RedirectedInput&) = delete;
  RedirectedInput& operator=(const RedirectedInput&) = delete;
  // Warns of input that has not reached the workload, however late it came.
  ~RedirectedInput();

 private:
  bool is_accounted_for_ = false;
};

}  // namespace assay

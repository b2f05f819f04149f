#include "harness/workflow/ctest/ctest_job.hpp"

#include "harness/os/interrupt.hpp"
#include "harness/os/siblings.hpp"
#include "harness/workflow/suite/case_jobs.hpp"

namespace assay {
namespace {

// CTest has no property that lets some tests run together, and keeps the rest away.
bool other_tests_run() { return parent_is_named("ctest") && has_sibling_of_other_program(); }

}  // namespace

CtestJob::CtestJob(const fs::path& manifest, int at_once) : board_(manifest.parent_path() / "jobs") {
  if (at_once <= 1) return;
  catch_interrupts();
  try {
    lock_.emplace(board_);
    job_.emplace(board_, usable_jobs(at_once),
                 Job::Hindrance{other_tests_run, [this] { wait_for_other_tests(); }});
  } catch (const Interrupted&) {
    // The test goes on to note its case as unmeasured.
  }
}

// One of them may run Assay, and wait for the machine.
void CtestJob::wait_for_other_tests() {
  lock_.reset();
  while (other_tests_run()) sleep_unless_interrupted(std::chrono::milliseconds(20));
  lock_.emplace(board_);
}

}  // namespace assay

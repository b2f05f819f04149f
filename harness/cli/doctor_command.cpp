#include <fmt/format.h>

#include "harness/cli/subcommand.hpp"
#include "harness/workflow/doctor/examination.hpp"

namespace assay {
namespace {

int run_doctor(const Arguments& /*arguments*/) {
  const Examination examination = examine_machine();
  fmt::print("{}", describe_examination(examination));
  return can_profile(examination) ? 0 : 1;
}

}  // namespace

Subcommand doctor_command() {
  return {
      .name = "doctor",
      .summary = "Say which samplers work here, what they cost, how noisy the machine is, and what to change",
      .run = run_doctor};
}

}  // namespace assay

#include "harness/cli/redirected_input.hpp"

#include "evidence/base/error.hpp"
#include "harness/os/standard_input.hpp"
#include "harness/project/arms/cmake_build.hpp"

namespace assay {

RedirectedInput::RedirectedInput(Arguments& arguments, bool gives_verdict) {
  const auto given = arguments.value("--stdin");
  const auto file = file_of_standard_input();
  std::error_code ignored;
  is_accounted_for_ = given == "/dev/null" || (given && file && fs::equivalent(*given, *file, ignored));
  if (given || arguments.has("--tests")) return;
  // Not for a file that no one has read from: some shells redirect their own input for the command's sake.
  if (!file && shares_standard_input_with_parent()) return;
  constexpr std::chrono::milliseconds kProducerStart{50};
  if (!standard_input_has_data(kProducerStart)) return;
  if (!file && !gives_verdict) return;
  if (!file) {
    throw Error(
        "standard input holds data, but each process needs it afresh, and a pipe or device can be read only "
        "once. Save it to a file and give --stdin FILE, or give --stdin /dev/null to ignore it.");
  }
  announce(fmt::format("each process reads the redirected {}, as with --stdin", file->string()));
  arguments.options["--stdin"] = {*file};
  is_accounted_for_ = true;
}

RedirectedInput::~RedirectedInput() {
  if (is_accounted_for_ || !standard_input_has_data({})) return;
  std::fflush(stdout);
  announce(
      "warning: standard input holds data that did not reach the workload. Give it with --stdin FILE, or "
      "ignore it with --stdin /dev/null.");
}

}  // namespace assay

#include "evidence/base/text.hpp"
#include "evidence/report/text_report.hpp"
#include "evidence/studies/validation/validation_text.hpp"
#include "harness/cli/run_summary.hpp"
#include "harness/cli/subcommand.hpp"
#include "harness/workflow/validate/validate.hpp"

namespace assay {
namespace {

int run_validate(const Arguments& arguments) {
  const std::string format = arguments.value("--format").value_or("text");
  if (format != "text" && format != "json")
    throw Error("--format is text or json, not '{}'", printable(format));
  const ValidateRequest request{.ids = arguments.values("--benchmark"),
                                .quick = arguments.has("--quick"),
                                .engine = arguments.value("--engine"),
                                .out = arguments.value("--out").value_or("assay-validation")};
  const Validation validation = validate(request);
  if (format == "json") {
    fmt::print("{}", json::write(to_json(validation)));
  } else {
    const ReportOptions options = terminal_options();
    const fs::path file = request.out / safe_folder_name(validation.run_id) / kValidationFile;
    fmt::print("{}{}", validation_text(validation, options.colour), location_line(file.string(), options));
  }
  return exit_code_of(validation.outcome);
}

}  // namespace

Subcommand validate_command() {
  return {
      "validate",
      "Check the causal profiler's predictions against real optimisations, on this machine",
      "",
      {{"--quick", "", "Profile each workload for 8 s, not 30 s"},
       {"--benchmark", "ID", "Only this ground-truth workload, such as pipeline", true},
       with_choices({"--engine", "NAME", "The sampler's engine: auto, perf or timer"}, "auto, perf, timer"),
       with_choices({"--format", "NAME", "text or json; validation.json is written either way"},
                    "text, json"),
       {"--out", "DIR", "Where the result and its records go (./assay-validation)"}},
      run_validate};
}

}  // namespace assay

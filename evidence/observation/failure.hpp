#pragma once

#include "evidence/base/json/fields.hpp"

namespace assay {

enum class FailureKind {
  not_started,
  exit_code,
  signal,
  timeout,
  check,
  benchmark_error,
  nothing_measured,
  output
};
constexpr auto names_of(FailureKind) {
  return enum_names("not_started", "exit_code", "signal", "timeout", "failed_check", "benchmark_error",
                    "nothing_measured", "output_differs");
}

struct Failure {
  FailureKind kind = FailureKind::nothing_measured;
  std::string message;
  std::optional<std::string> arm;
  std::string stderr_tail;

  void describe(auto& field) {
    field("kind", kind, "What went wrong.");
    field("message", message, "The cause, in a sentence.");
    field("arm", arm, generated_text("The arm that it happened in."));
    field("stderr_tail", stderr_tail,
          TypedText{TextKind::stream_end, "The end of the process's standard error."});
  }
};

}  // namespace assay

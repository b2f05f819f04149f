#pragma once

// What a change says and does to its own gate, and so what its reviewer has to see.

#include "evidence/observation/acceptance.hpp"

namespace assay {

struct AcceptedCase : Acceptance {
  std::string name;
  std::optional<double> usual_max_slowdown;

  bool operator==(const AcceptedCase&) const = default;

  void describe(auto& field) {
    field("name", name, "The case's name.");
    Acceptance::describe(field);
    field("usual_max_slowdown", usual_max_slowdown,
          "The tolerance that it has for other changes, as a fraction; absent if it was removed.");
  }
};

struct UnusedAcceptance : Acceptance {
  enum class Cause { no_case, no_removed_case, raises_nothing };
  friend constexpr auto names_of(Cause) { return enum_names("no_case", "no_removed_case", "raises_nothing"); }

  Cause cause = Cause::no_case;

  bool operator==(const UnusedAcceptance&) const = default;

  void describe(auto& field) {
    Acceptance::describe(field);
    field("cause", cause,
          "It names no case of the suite, none that was removed, or only cases with no lower tolerance.");
  }
};

struct IgnoredTrailer {
  enum class Cause { misplaced, turned_off, in_baseline, shallow_clone, reverted };
  friend constexpr auto names_of(Cause) {
    return enum_names("misplaced", "turned_off", "in_baseline", "shallow_clone", "reverted");
  }

  std::string commit;
  std::string line;
  Cause cause = Cause::misplaced;

  bool operator==(const IgnoredTrailer&) const = default;

  void describe(auto& field) {
    field("commit", commit, generated_text("The commit whose message has it."));
    field("line", line, "The line as it stands there.");
    field("cause", cause,
          "Git sees no such trailer there, trailers are off, the baseline has a copy of the commit, the "
          "clone is too shallow to show that it has not, or a later commit reverts this one.");
  }
};

struct WeakenedGate {
  enum class Kind { setting, laid_over_baseline, trailers_turned_on };
  friend constexpr auto names_of(Kind) {
    return enum_names("setting", "laid_over_baseline", "trailers_turned_on");
  }

  Kind kind = Kind::setting;
  std::string subject;
  std::optional<std::string> keyword;
  std::optional<std::string> before;
  std::optional<std::string> after;

  bool operator==(const WeakenedGate&) const = default;

  void describe(auto& field) {
    field("kind", kind,
          "A registration's setting is weaker; a changed CMake file is part of the harness, so that its "
          "registrations cannot be compared; or later changes may use trailers again.");
    field("subject", subject, "The registration's name, or the file.");
    field("keyword", keyword, generated_text("The setting's CMake keyword."));
    field("before", before, "Its value in the baseline, empty for a flag; absent if it had none.");
    field("after", after, "The same in the candidate.");
  }
};

struct Review {
  // In the order in which they keep a trailer from working.
  enum class Trailers { read, partly_read, off };
  friend constexpr auto names_of(Trailers) { return enum_names("read", "partly_read", "off"); }

  std::optional<Trailers> trailers;
  std::vector<Acceptance> acceptances;
  std::vector<IgnoredTrailer> ignored_trailers;
  std::vector<WeakenedGate> weakened_gates;
  std::vector<AcceptedCase> accepted;  // these two follow from the rest; see `settle_review`
  std::vector<UnusedAcceptance> unused;

  // Whether there is something to show, even if every case passes.
  bool has_news() const {
    return !acceptances.empty() || !ignored_trailers.empty() || !weakened_gates.empty() || !accepted.empty();
  }

  void describe(auto& field) {
    field("trailers", trailers,
          "Whether the commits' trailers were read; partly, if a shallow clone lacks some of the commits. "
          "Absent if the arms are of no known commits.");
    field("acceptances", acceptances, "What the trailers and options say, the oldest first.");
    field("ignored_trailers", ignored_trailers, "Lines that look like the trailer, and do not count.");
    field("weakened_gates", weakened_gates, "How the change weakens the gate itself. It changes no verdict.");
    field("accepted", accepted, "The cases whose tolerance was raised, or whose removal is accepted.");
    field("unused", unused, "The acceptances that did nothing.");
  }
};

}  // namespace assay

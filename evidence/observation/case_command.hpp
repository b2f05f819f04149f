#pragma once

#include "evidence/base/json/fields.hpp"

namespace assay {

// In a CaseCommand, it stands for the folder from which the user started the run.
inline constexpr std::string_view kStartFolderMark = "${PWD}";

// The user's own command, narrowed to one case.
struct CaseCommand {
  std::map<std::string, std::string> environment;
  std::vector<std::string> words;

  void describe(auto& field) {
    field("environment", environment, "The variables to set for it.");
    field("words", words,
          "The program and its arguments, unquoted. ${PWD} is the folder from which the run was started.");
  }
};

}  // namespace assay

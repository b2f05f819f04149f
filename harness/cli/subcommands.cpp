#include "harness/cli/subcommands.hpp"

#include "harness/cli/preset_option.hpp"

namespace assay {

// Each is defined in <name>_command.cpp.
Subcommand init_command();
Subcommand run_command();
Subcommand compare_command();
Subcommand rank_command();
Subcommand bisect_command();
Subcommand verify_command();
Subcommand replay_command();
Subcommand report_command();
Subcommand import_command();
Subcommand pack_command();
Subcommand sign_command();
Subcommand merge_command();
Subcommand ci_command();
Subcommand history_command();
Subcommand validate_command();
Subcommand doctor_command();
Subcommand completion_command();
Subcommand man_page_command();
Subcommand ctest_command();
Subcommand build_step_command();

std::vector<Subcommand> subcommands() {
  // clang-format off
  std::vector<Subcommand> all{
      init_command(),
      run_command(),
      compare_command(),
      rank_command(),
      bisect_command(),
      verify_command(),
      replay_command(),
      report_command(),
      import_command(),
      pack_command(),
      sign_command(),
      merge_command(),
      ci_command(),
      history_command(),
      validate_command(),
      doctor_command(),
      completion_command(),
      man_page_command(),
      ctest_command(),
      build_step_command(),
  };
  // clang-format on
  for (Subcommand& subcommand : all) add_preset_option(subcommand);
  return all;
}

}  // namespace assay

#pragma once

#include "harness/os/environment.hpp"

namespace assay {

struct ToolOptions {
  fs::path directory = fs::current_path();
  Environment environment = current_environment();
  std::string input = {};  // its standard input
};

struct ToolResult {
  int exit_code = 0;  // 128 + the signal, if one ended it
  std::string out;
  std::string err;

  bool ok() const { return exit_code == 0; }
};

// Runs a helper program such as git or cmake to its end, untimed, and holds its output. Workloads go through
// the runner instead. Throws Error if it cannot be started. SIGINT, SIGTERM or SIGHUP first ends the tool
// and all that it started, and then has its usual effect.
ToolResult run_tool(const std::vector<std::string>& command, const ToolOptions& options = {});

// A null-terminated vector for exec. It points into `strings`.
std::vector<char*> exec_vector(const std::vector<std::string>& strings);

}  // namespace assay

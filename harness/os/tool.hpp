#pragma once

#include <functional>
#include <span>

#include "harness/os/environment.hpp"

namespace assay {

struct ToolOptions {
  fs::path directory = fs::current_path();
  Environment environment = current_environment();
  std::string input = {};  // its standard input
  // Called a few times a second while it runs, with the end of its standard output so far.
  std::function<void(std::string_view)> watch = {};
};

struct ToolCall {
  std::vector<std::string> command;
  ToolOptions options;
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

// The same for several, of which up to `at_once` run together. A signal ends those that run, and starts no
// more.
std::vector<ToolResult> run_tools(std::span<const ToolCall> calls, int at_once);

// A null-terminated vector for exec. It points into `strings`.
std::vector<char*> exec_vector(const std::vector<std::string>& strings);

}  // namespace assay

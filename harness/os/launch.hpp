#pragma once

#include "evidence/base/paths.hpp"
#include "evidence/observation/workload.hpp"
#include "harness/os/environment.hpp"
#include "harness/os/output_sink.hpp"

namespace assay {

// Everything about starting one process.
struct Launch {
  std::string program;  // an absolute path
  Command arguments;    // from argv[0]
  std::string directory;
  Environment environment;
  std::string input = "/dev/null";  // the file that is its standard input, by its absolute path
  int cpu = -1;                     // the only CPU that it may use
  int first_cpu = -1;               // where its launcher is when it starts it
  bool uses_channel = false;
  bool keep_descendants = false;
  bool read_scheduler_times = false;
  bool count_instructions = false;
  OutputSink::LineReader stdout_reader;
  OutputSink::LineReader stderr_reader;
  std::size_t transcript_bytes = 1 << 16;  // how much of its output Launcher::transcript keeps
};

// Makes the launch use other files in place of some, however its words spell them. Returns whether it named
// any.
bool redirect(Launch& launch, const std::vector<FolderRename>& files);

// Moves the stack, and in programs that Assay has linked the heap, by so many bytes.
void shift_memory(Launch& launch, int stack_bytes, int heap_bytes);

// Makes the two programs' paths, their argv[0], and their environments equally long. All of these sit on the
// stack or are copied to the heap, and what they shift can change speed by several percent.
void equalise(Launch& one, Launch& other);

}  // namespace assay

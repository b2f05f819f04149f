#pragma once

#include "evidence/base/json/fields.hpp"
#include "evidence/observation/hashed_file.hpp"

namespace assay {

enum class ImportedTool { gbench, hyperfine, marks };
constexpr auto names_of(ImportedTool) {
  return enum_names("google_benchmark", "hyperfine", "timeline_marks");
}

// What one results file says about a case, besides its samples.
struct ImportedResults {
  HashedFile file;
  std::optional<std::string> date;
  std::optional<std::string> tool_version;
  std::optional<int> cpus;
  std::optional<bool> cpu_scaling;
  std::optional<double> load_average;
  std::optional<int> threads;
  std::optional<double> mean_ns;
  std::optional<double> mean_cpu_ns;

  void describe(auto& field) {
    field("file", file, "The file, by name and hash. It is not stored, since it may name a host.");
    field("date", date, "When the tool ran, as it wrote it.");
    field("tool_version", tool_version, "The tool's version.");
    field("cpus", cpus, "The hardware threads of the machine that it ran on.");
    field("cpu_scaling", cpu_scaling, "Whether that machine's clock speed could vary.");
    field("load_average", load_average, "That machine's load over the minute before.");
    field("threads", threads, "The threads that ran the benchmark.");
    field("mean_ns", mean_ns, "The tool's own mean time of a call, in nanoseconds. It is not a sample.");
    field("mean_cpu_ns", mean_cpu_ns, "The tool's own mean CPU time of a call, in nanoseconds.");
  }
};

// Where observations came from that Assay did not make.
struct ImportFacts {
  ImportedTool tool = ImportedTool::gbench;
  ImportedResults main;
  std::optional<ImportedResults> baseline;
  std::optional<bool> same_machine;

  void describe(auto& field) {
    field("tool", tool, "The tool that measured.");
    field("results", main, "The only file, or the candidate's.");
    field("baseline_results", baseline, "The baseline's file.");
    field("same_machine", same_machine,
          "Whether both files name one host and CPU count; absent if they do not say.");
  }
};

}  // namespace assay

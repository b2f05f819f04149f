#pragma once

#include "evidence/base/json/fields.hpp"
#include "evidence/observation/hashed_file.hpp"

namespace assay {

enum class ImportedTool { gbench, hyperfine, marks, catch2 };
constexpr auto names_of(ImportedTool) {
  return enum_names("google_benchmark", "hyperfine", "timeline_marks", "catch2");
}

// How the tool's samples scattered, where the file does not hold them.
struct ReportedSpread {
  std::int64_t samples = 0;
  double deviation_ns = 0;
  double mean_low_ns = 0;
  double mean_high_ns = 0;
  double level = 0;

  void describe(auto& field) {
    field("samples", samples, "The samples that the tool took.");
    field("deviation_ns", deviation_ns, "Their standard deviation, in nanoseconds.");
    field("mean_low_ns", mean_low_ns, "The tool's lower bound on its mean, in nanoseconds.");
    field("mean_high_ns", mean_high_ns, "The tool's upper bound on its mean, in nanoseconds.");
    field("level", level, "The confidence of those bounds, such as 0.95. They hold within one process only.");
  }
};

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
  std::optional<ReportedSpread> spread;
  std::optional<std::map<std::string, std::string>> parameters;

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
    field("spread", spread, "The tool's own summary of samples that the file does not hold.");
    field("parameters", parameters, "The values that the tool gave the command's parameters, by name.");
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

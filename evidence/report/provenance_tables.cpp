#include <fmt/format.h>

#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/report/tables.hpp"

namespace assay {
namespace {

// A table of names and values, which leaves out what is not known.
class FactTable {
 public:
  explicit FactTable(std::string title)
      : table_{std::move(title), "", {{"", CellStyle::text}, {"", CellStyle::code}}} {}

  void add(std::string name, const std::optional<std::string>& value) {
    if (value && !value->empty()) table_.rows.push_back({std::move(name), *value});
  }
  void add_command(std::string name, const std::optional<Command>& command) {
    if (command) add(std::move(name), quote_shell_words(*command));
  }
  void add_file(const char* name, const HashedFile& file) {
    add(name, file.path + "\nsha256 " + file.sha256);
  }
  void add_load(const char* name, const std::optional<LoadRange>& load) {
    if (load) add(name, fmt::format("{:.0f}% ({:.0f}% to {:.0f}%)", load->mean, load->min, load->max));
  }

  Table take() { return std::move(table_); }

 private:
  Table table_;
};

Table workload_table(const Record& record) {
  const WorkloadSummary& workload = record.workload;
  FactTable facts("Workload");
  facts.add("Description", workload.description);
  facts.add("Kind", std::string(name_of(workload.kind)));
  facts.add_command("Command", workload.main.command);
  facts.add_command("Baseline command", workload.baseline.command);
  facts.add("Baseline case", workload.baseline.case_name);
  facts.add_command("Set-up", workload.setup);
  facts.add_command("Clean-up", workload.cleanup);
  if (workload.test) {
    facts.add("CTest test", workload.test->name);
    for (const FixtureTest& fixture : workload.test->setup) facts.add("Set-up test", fixture.name);
    for (const FixtureTest& fixture : workload.test->cleanup) facts.add("Clean-up test", fixture.name);
  }
  facts.add("Standard input", workload.standard_input);
  facts.add_command("Outputs", workload.outputs);
  facts.add("Folder", workload.main.working_directory);
  for (const auto& [name, value] : workload.environment)
    facts.add("Environment", fmt::format("{}={}", name, value));
  for (const auto& input : workload.main.inputs) facts.add_file("Input", input);
  if (const auto& imported = record.imported) {
    facts.add_file("Imported from", imported->main.file);
    if (imported->baseline) facts.add_file("Baseline from", imported->baseline->file);
  }
  return facts.take();
}

Table method_table(const Record& record) {
  FactTable facts("Method");
  const Experiment* experiment = record.experiment();
  if (experiment == nullptr) return facts.take();
  facts.add("Pairing", fmt::format("{}: {}", name_of(experiment->pairing), experiment->pairing_reason.text));
  facts.add("Measured as", experiment->measured_as.text);
  if (experiment->pairs > 0)
    facts.add("Schedule", fmt::format("{}, seed {}", counted(experiment->pairs, "pair"), experiment->seed));
  if (const auto& ratio = experiment->ratio) {
    facts.add("Estimates", ratio->estimates.text);
    facts.add("Interval", fmt::format("{}; lower bound at {:.6g}%, upper at {:.6g}%", ratio->method,
                                      ratio->low_level * 100, ratio->high_level * 100));
  }
  if (const auto& profiler = record.profiler) {
    const std::string rate =
        profiler->sample_rate_hz ? fmt::format(" at {:.0f} Hz", *profiler->sample_rate_hz) : "";
    facts.add("Sampler",
              fmt::format("{}, {}{}; {}, {} lost", name_of(profiler->engine), name_of(profiler->event), rate,
                          counted(profiler->trace.samples, "sample"), profiler->trace.lost_samples));
  }
  return facts.take();
}

Table source_table(const Identity& identity) {
  FactTable facts("Source and run");
  facts.add("Commit", identity.source_commit);
  if (identity.diff_sha256) facts.add("Uncommitted changes", "sha256 " + *identity.diff_sha256);
  facts.add("Baseline commit", identity.baseline_commit);
  facts.add("Issue", identity.issue);
  facts.add("Started", identity.started_at);
  facts.add("Run", identity.run_id);
  facts.add("Assay", identity.assay_version);
  return facts.take();
}

Table build_table(const char* title, const std::optional<BuildFacts>& build) {
  FactTable facts(title);
  if (!build) return facts.take();
  facts.add_file("Program", {build->executable, build->executable_sha256});
  facts.add("Compiler", build->compiler);
  facts.add("Configuration", build->configuration);
  facts.add("Flags", build->flags);
  facts.add("CMake", build->cmake);
  std::vector<std::string> libraries;
  for (const auto& library : build->libraries) {
    libraries.push_back(
        fmt::format("{} {}", library.sha256.substr(0, 12), library.path.substr(library.path.rfind('/') + 1)));
  }
  facts.add("Libraries", join(libraries, "\n"));
  std::vector<std::string> dependencies;
  for (const auto& dependency : build->dependencies)
    dependencies.push_back(dependency.name + " " + dependency.version.value_or(""));
  facts.add("Dependencies", join(dependencies, "\n"));
  return facts.take();
}

Table host_table(const std::optional<HostFacts>& host) {
  FactTable facts("Machine");
  if (!host) return facts.take();
  facts.add("CPU", host->cpu);
  facts.add("Cores", fmt::format("{} logical, {} usable", host->logical_cores, host->usable_cores));
  if (host->quota_cores) facts.add("Quota", fmt::format("{:g} cores", *host->quota_cores));
  if (host->jobs) facts.add("Jobs", fmt::format("{} cases at once; solo pairs alone", *host->jobs));
  if (host->memory_bytes) facts.add("Memory", format_bytes(*host->memory_bytes));
  facts.add("System", host->operating_system);
  facts.add("Kernel", host->kernel);
  facts.add("Virtualisation", host->virtualisation);
  facts.add("Governor", host->governor);
  facts.add_load("Other load", host->other_load_percent);
  facts.add_load("Steal", host->steal_percent);
  return facts.take();
}

Table artifacts_table(const Record& record) {
  FactTable facts("Raw files");
  for (const auto& artifact : record.artifacts) {
    facts.add(artifact.path, fmt::format("{}\nsha256 {}", format_bytes(artifact.bytes), artifact.sha256));
  }
  return facts.take();
}

}  // namespace

std::vector<Table> provenance_tables(const Record& record) {
  std::vector<Table> tables{
      workload_table(record),
      method_table(record),
      build_table(record.baseline().build ? "Candidate build" : "Build", record.main().build),
      build_table("Baseline build", record.baseline().build),
      source_table(record.identity),
      host_table(record.host),
      artifacts_table(record)};
  std::erase_if(tables, [](const Table& table) { return table.rows.empty(); });
  return tables;
}

}  // namespace assay

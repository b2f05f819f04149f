#include "evidence/import/gbench_json.hpp"

#include <set>
#include <tuple>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

constexpr double kLongestIterationNs = 1e17;  // three years; keeps whole nanoseconds within 64 bits

// Context facts are a courtesy: one of an unexpected type is left out.
std::optional<std::string> text_fact(const json::Value& object, std::string_view key) {
  const json::Value* value = object.find(key);
  return value != nullptr && value->is_string() ? std::optional(value->as_string()) : std::nullopt;
}

std::optional<double> number_fact(const json::Value& object, std::string_view key) {
  const json::Value* value = object.find(key);
  return value != nullptr && value->is_number() ? std::optional(value->as_number()) : std::nullopt;
}

std::optional<bool> flag_fact(const json::Value& object, std::string_view key) {
  const json::Value* value = object.find(key);
  return value != nullptr && value->is_bool() ? std::optional(value->as_bool()) : std::nullopt;
}

std::optional<int> count_fact(const json::Value& object, std::string_view key) {
  const auto count = number_fact(object, key);
  return count && *count >= 1 && *count <= 1e9 ? std::optional(static_cast<int>(*count)) : std::nullopt;
}

GbenchContext read_context(const json::Value& context) {
  GbenchContext facts{.date = text_fact(context, "date"),
                      .executable = text_fact(context, "executable"),
                      .host_name = text_fact(context, "host_name"),
                      .cpus = count_fact(context, "num_cpus"),
                      .mhz_per_cpu = number_fact(context, "mhz_per_cpu"),
                      .cpu_scaling_enabled = flag_fact(context, "cpu_scaling_enabled"),
                      .library_version = text_fact(context, "library_version"),
                      .library_build_type = text_fact(context, "library_build_type"),
                      .aslr_enabled = flag_fact(context, "aslr_enabled")};
  const json::Value* load = context.find("load_avg");
  if (load != nullptr && load->is_array() && !load->as_array().empty() && load->as_array()[0].is_number()) {
    facts.load_average = load->as_array()[0].as_number();
  }
  return facts;
}

double nanoseconds_per_unit(const json::Value& row) {
  const std::string unit = text_fact(row, "time_unit").value_or("ns");
  if (unit == "ns") return 1;
  if (unit == "us") return 1e3;
  if (unit == "ms") return 1e6;
  if (unit == "s") return 1e9;
  throw Error("time_unit is \"{}\", not ns, us, ms or s", abbreviate(printable(unit), 20));
}

double time_in_ns(const json::Value& row, std::string_view key) {
  const double time = number_fact(row, key).value_or(-1) * nanoseconds_per_unit(row);
  if (time < 0 || time > kLongestIterationNs) throw Error("{} is missing, or is not a possible time", key);
  return time;
}

// Counters are written beside the fixed fields, after them, so one that is named like a field repeats its
// key.
std::map<std::string, double> read_counters(const json::Value& row) {
  std::set<std::string_view> fixed{"family_index", "per_family_instance_index",
                                   "repetitions",  "repetition_index",
                                   "threads",      "iterations",
                                   "real_time",    "cpu_time"};
  std::map<std::string, double> counters;
  for (const auto& [key, value] : row.as_object()) {
    if (fixed.erase(key) == 0 && value.is_number()) counters[key] = value.as_number();
  }
  return counters;
}

GbenchRun read_run(const json::Value& row) {
  const double iterations = number_fact(row, "iterations").value_or(0);
  if (iterations < 1 || iterations > 1e18) throw Error("iterations is missing, or is not a positive number");
  return {.iterations = static_cast<std::int64_t>(iterations),
          .real_ns = time_in_ns(row, "real_time"),
          .cpu_ns = time_in_ns(row, "cpu_time"),
          .counters = read_counters(row)};
}

struct RowName {
  std::string case_name;
  std::string aggregate;  // empty for a sample
};

RowName name_of_row(const json::Value& row) {
  const auto name = text_fact(row, "name");
  if (!name) throw Error("name is missing");
  const auto type = text_fact(row, "run_type");
  if (type && *type != "aggregate") return {text_fact(row, "run_name").value_or(*name), ""};
  const auto run_name = text_fact(row, "run_name");
  if (type && run_name) return {*run_name, text_fact(row, "aggregate_name").value_or("unnamed")};

  // Old versions mark an aggregate only by the end of its name.
  for (const std::string suffix : {"mean", "median", "stddev", "cv", "BigO", "RMS"}) {
    if (name->ends_with("_" + suffix)) return {name->substr(0, name->size() - suffix.size() - 1), suffix};
  }
  return {*name, type ? "unnamed" : ""};
}

void add_row(const json::Value& row, const std::string& aggregate, GbenchCase& result) {
  result.threads = count_fact(row, "threads").value_or(result.threads);
  if (auto label = text_fact(row, "label")) result.label = std::move(label);
  if (flag_fact(row, "error_occurred").value_or(false)) {
    result.error = text_fact(row, "error_message").value_or("");
  } else if (flag_fact(row, "skipped").value_or(false)) {
    result.skipped = true;
  } else if (aggregate.empty()) {
    result.runs.push_back(read_run(row));
  } else if (aggregate == "mean") {
    result.mean = read_run(row);
  }
}

// Repetitions may be interleaved, and only their indexes tell apart two cases of one name.
std::vector<GbenchCase> read_cases(const json::Array& rows) {
  std::vector<GbenchCase> cases;
  std::map<std::tuple<std::string, double, double>, std::size_t> index_of;
  for (const auto& row : rows) {
    try {
      const RowName name = name_of_row(row);
      if (name.aggregate == "BigO" || name.aggregate == "RMS") continue;
      const std::tuple key{name.case_name, number_fact(row, "family_index").value_or(0),
                           number_fact(row, "per_family_instance_index").value_or(0)};
      const auto [entry, is_new] = index_of.emplace(key, cases.size());
      if (is_new) cases.push_back({.name = name.case_name});
      add_row(row, name.aggregate, cases[entry->second]);
    } catch (const Error& error) {
      throw Error("benchmarks[{}]: {}", &row - rows.data(), error.what());
    }
  }
  return cases;
}

}  // namespace

GbenchResults gbench_results_of(const json::Value& document) {
  const json::Value* rows = document.find("benchmarks");
  if (rows == nullptr || !rows->is_array()) throw Error("there is no list of \"benchmarks\"");
  const json::Value* context = document.find("context");
  return {context != nullptr ? read_context(*context) : GbenchContext{}, read_cases(rows->as_array())};
}

GbenchResults read_gbench_results(std::string_view text) {
  if (trim(text).empty()) throw Error("it is empty, as when no benchmark matches the filter");
  return gbench_results_of(json::parse_lenient(text));
}

}  // namespace assay

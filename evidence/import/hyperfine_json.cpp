#include "evidence/import/hyperfine_json.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/import/results_file.hpp"

namespace assay {
namespace {

constexpr double kNsPerSecond = 1e9;
constexpr std::int64_t kNewestHyperfineSchema = 2;

// What `read` makes of a member; absent if there is none. An error names the member.
template <class Read>
auto read_member(const json::Value& result, std::string_view key, Read read)
    -> std::optional<decltype(read(result))> {
  const json::Value* member = result.find(key);
  if (member == nullptr || member->is_null()) return std::nullopt;
  try {
    return read(*member);
  } catch (const Error& error) {
    throw Error("{}: {}", key, error.what());
  }
}

template <class Read>
auto read_required(const json::Value& result, std::string_view key, Read read) {
  auto value = read_member(result, key, read);
  if (!value) throw Error("{} is missing", key);
  return std::move(*value);
}

// Hands each item of the list `key` to `read`. An error names the item.
template <class Read>
void read_items(const json::Value& object, std::string_view key, Read read) {
  const json::Value* list = object.find(key);
  if (list == nullptr || list->is_null()) return;
  if (!list->is_array()) throw Error("\"{}\" is not a list", key);
  for (const json::Value& item : list->as_array()) {
    try {
      read(item);
    } catch (const Error& error) {
      throw Error("{}[{}]: {}", key, &item - list->as_array().data(), error.what());
    }
  }
}

std::string text_of(const json::Value& text) { return text.as_string(); }

std::int64_t seconds_in_ns(const json::Value& seconds) {
  return whole_nanoseconds(seconds.as_number() * kNsPerSecond);
}

std::optional<int> exit_code_in(const json::Value& code) {
  if (code.is_null()) return std::nullopt;
  return static_cast<int>(std::clamp<std::int64_t>(code.as_integer(), INT32_MIN, INT32_MAX));
}

// hyperfine 2 wraps each value in an object.
std::map<std::string, std::string> parameters_of(const json::Value& parameters) {
  std::map<std::string, std::string> values;
  for (const auto& [name, entry] : parameters.as_object()) {
    const json::Value& value = entry.is_object() ? entry.at("value") : entry;
    values[name] = value.is_string() ? value.as_string() : trim(json::write(value, json::Layout::compact));
  }
  return values;
}

// Its memory_usage_byte is not read: up to 1.20, it is the peak of all commands so far.
void read_schema_1(const json::Value& result, HyperfineCommand& command) {
  read_items(result, "times",
             [&](const json::Value& time) { command.times_ns.push_back(seconds_in_ns(time)); });
  read_items(result, "exit_codes",
             [&](const json::Value& code) { command.exit_codes.push_back(exit_code_in(code)); });
  command.mean_ns = read_member(result, "mean", seconds_in_ns);
  const auto user_ns = read_member(result, "user", seconds_in_ns);
  const auto system_ns = read_member(result, "system", seconds_in_ns);
  if (user_ns && system_ns) command.mean_cpu_ns = *user_ns + *system_ns;
}

// Whatever units it shows, hyperfine exports seconds and bytes.
void expect_unit(const json::Value& quantity, std::string_view expected) {
  const auto unit = read_member(quantity, "unit", text_of);
  if (unit && unit != expected) {
    throw Error("the unit is \"{}\", not \"{}\"", abbreviate(printable(*unit), 20), expected);
  }
}

std::int64_t measured_ns(const json::Value& quantity) {
  expect_unit(quantity, "second");
  return read_required(quantity, "value", seconds_in_ns);
}

std::int64_t summary_mean_ns(const json::Value& summary) {
  expect_unit(summary, "second");
  return read_required(summary, "mean", seconds_in_ns);
}

double amount_of(const json::Value& number) {
  constexpr double kLargestAmount = 1e18;
  const double amount = number.as_number();
  if (amount < 0 || amount > kLargestAmount) throw Error("{:g} is not a possible amount", amount);
  return amount;
}

double measured_amount(const json::Value& quantity) { return read_required(quantity, "value", amount_of); }

std::int64_t measured_bytes(const json::Value& quantity) {
  expect_unit(quantity, "byte");
  return std::llround(measured_amount(quantity));
}

HyperfineUsage usage_of(const json::Value& measurement) {
  HyperfineUsage usage{.user_ns = read_member(measurement, "time_user", measured_ns),
                       .system_ns = read_member(measurement, "time_system", measured_ns),
                       .peak_rss_bytes = read_member(measurement, "memory_peak_resident", measured_bytes)};
  if (usage.peak_rss_bytes == 0) usage.peak_rss_bytes.reset();
  for (const auto& [name, quantity] : measurement.as_object()) {
    const bool is_counter = quantity.find("value") != nullptr && quantity.find("unit") == nullptr &&
                            !name.starts_with("time_") && !name.starts_with("memory_");
    if (!is_counter) continue;
    try {
      usage.counters[name] = measured_amount(quantity);
    } catch (const Error& error) {
      throw Error("{}: {}", abbreviate(printable(name), 40), error.what());
    }
  }
  return usage;
}

std::optional<double> mean_cpu_ns_of(const json::Value& summary) {
  if (const auto total_ns = read_member(summary, "time_cpu", summary_mean_ns)) return total_ns;
  const auto user_ns = read_member(summary, "time_user", summary_mean_ns);
  const auto system_ns = read_member(summary, "time_system", summary_mean_ns);
  return user_ns && system_ns ? std::optional<double>(*user_ns + *system_ns) : std::nullopt;
}

void read_schema_2(const json::Value& result, HyperfineCommand& command) {
  command.name = read_member(result, "name", text_of).value_or(command.line);
  read_items(result, "measurements", [&](const json::Value& measurement) {
    command.times_ns.push_back(read_required(measurement, "time_wall_clock", measured_ns));
    command.usage.push_back(usage_of(measurement));
    if (measurement.find("exit_code") == nullptr) throw Error("exit_code is missing");
    command.exit_codes.push_back(read_member(measurement, "exit_code", exit_code_in).value_or(std::nullopt));
  });
  const auto mean_of = [](const json::Value& summary) {
    return read_member(summary, "time_wall_clock", summary_mean_ns);
  };
  command.mean_ns = read_member(result, "summary", mean_of).value_or(std::nullopt);
  command.mean_cpu_ns = read_member(result, "summary", mean_cpu_ns_of).value_or(std::nullopt);
}

HyperfineCommand command_of(const json::Value& result, std::int64_t schema) {
  HyperfineCommand command;
  command.name = command.line = read_required(result, "command", text_of);
  if (auto parameters = read_member(result, "parameters", parameters_of)) command.parameters = *parameters;
  schema == 1 ? read_schema_1(result, command) : read_schema_2(result, command);
  if (command.times_ns.empty() && !command.mean_ns) {
    throw Error("it has neither {} nor a mean", schema == 1 ? "times" : "measurements");
  }
  return command;
}

}  // namespace

HyperfineResults hyperfine_results_of(const json::Value& document) {
  const auto integer_of = [](const json::Value& number) { return number.as_integer(); };
  const std::int64_t schema = read_member(document, "schema_version", integer_of).value_or(1);
  if (schema < 1 || schema > kNewestHyperfineSchema) {
    throw Error("its schema_version is {}, and this Assay reads hyperfine's 1 and 2; upgrade Assay", schema);
  }
  HyperfineResults results;
  if (const json::Value* metadata = document.find("metadata")) {
    results.version = read_member(*metadata, "hyperfine_version", text_of);
    results.date = read_member(*metadata, "start_time", text_of);
  }
  read_items(document, "results",
             [&](const json::Value& result) { results.commands.push_back(command_of(result, schema)); });
  return results;
}

}  // namespace assay

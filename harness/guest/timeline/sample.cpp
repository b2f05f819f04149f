// Also compiled on systems other than Linux; see ../stand_ins.

#include <algorithm>
#include <array>
#include <assay/timeline/sample.hpp>
#include <charconv>
#include <limits>

namespace assay::timeline {
namespace {

using Reading = std::optional<std::int64_t>;

Reading vm_of(const Sample& sample) { return sample.memory ? Reading(sample.memory->vm_kb) : std::nullopt; }
Reading rss_of(const Sample& sample) { return sample.memory ? Reading(sample.memory->rss_kb) : std::nullopt; }

std::int64_t subtract(const char* field, const Reading& from, const Reading& to) {
  if (!from || !to) {
    const char* which = from ? "the later sample" : to ? "the earlier sample" : "either sample";
    throw Error(std::string("there is no difference in ") + field + ": it was not captured in " + which);
  }
  using Limits = std::numeric_limits<std::int64_t>;
  if (*from < 0 ? *to > Limits::max() + *from : *to < Limits::min() + *from) {
    throw Error(std::string("the difference in ") + field + " does not fit in 64 bits");
  }
  return *to - *from;
}

// Removes the first field from `fields`.
std::string_view take_field(std::string_view& fields) {
  const std::string_view field = fields.substr(0, fields.find(','));
  fields.remove_prefix(std::min(field.size() + 1, fields.size()));
  return field;
}

Reading parse_reading(std::string_view name, std::string_view text) {
  if (text.empty()) return std::nullopt;
  std::int64_t value = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
  if (result.ec != std::errc{} || result.ptr != text.data() + text.size()) {
    throw Error("a sample's " + std::string(name) + " is '" + std::string(text.substr(0, 40)) +
                "', which is not a 64-bit integer");
  }
  return value;
}

}  // namespace

bool operator==(const Memory& a, const Memory& b) { return a.vm_kb == b.vm_kb && a.rss_kb == b.rss_kb; }

bool operator==(const Sample& a, const Sample& b) {
  return a.wall_time_us == b.wall_time_us && a.steady_time_ns == b.steady_time_ns &&
         a.process_cpu_ns == b.process_cpu_ns && a.thread_cpu_ns == b.thread_cpu_ns && a.memory == b.memory;
}

std::int64_t Difference::wall_time_us() const {
  return subtract("wall_time_us", from_.wall_time_us, to_.wall_time_us);
}

std::int64_t Difference::steady_time_ns() const {
  return subtract("steady_time_ns", from_.steady_time_ns, to_.steady_time_ns);
}

std::int64_t Difference::process_cpu_ns() const {
  return subtract("process_cpu_ns", from_.process_cpu_ns, to_.process_cpu_ns);
}

std::int64_t Difference::thread_cpu_ns() const {
  return subtract("thread_cpu_ns", from_.thread_cpu_ns, to_.thread_cpu_ns);
}

std::int64_t Difference::vm_kb() const { return subtract("vm_kb", vm_of(from_), vm_of(to_)); }
std::int64_t Difference::rss_kb() const { return subtract("rss_kb", rss_of(from_), rss_of(to_)); }

std::string to_string(const Sample& sample) {
  std::string text;
  for (const Reading& reading : {sample.wall_time_us, Reading(sample.steady_time_ns), sample.process_cpu_ns,
                                 sample.thread_cpu_ns, vm_of(sample), rss_of(sample)}) {
    if (reading) text += std::to_string(*reading);
    text += ',';
  }
  text.pop_back();
  return text;
}

Sample parse_sample(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(text.ends_with("\r\n") ? 2 : 1);
  std::array<Reading, 6> readings;
  const auto fields = std::count(text.begin(), text.end(), ',') + 1;
  if (fields != std::ssize(readings)) {
    throw Error("a sample has the 6 fields " + std::string(kSampleFields) + ", and this text has " +
                std::to_string(fields));
  }
  std::string_view names = kSampleFields;
  for (Reading& reading : readings) reading = parse_reading(take_field(names), take_field(text));

  const auto& [wall, steady, process_cpu, thread_cpu, vm, rss] = readings;
  if (!steady) throw Error("a sample's steady_time_ns cannot be empty");
  if (vm.has_value() != rss.has_value()) throw Error("a sample has both vm_kb and rss_kb, or neither");
  return {wall, *steady, process_cpu, thread_cpu, vm ? std::optional(Memory{*vm, *rss}) : std::nullopt};
}

}  // namespace assay::timeline

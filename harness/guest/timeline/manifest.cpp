#include "harness/guest/timeline/manifest.hpp"

namespace assay::timeline::detail {
namespace {

// The length of the well-formed UTF-8 sequence that starts `text`, or 0.
std::size_t utf8_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return 1;
  const std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
  std::uint32_t code = lead & (0x7F >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    code = code << 6 | (next & 0x3F);
  }
  const bool is_overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  const bool is_surrogate = code >= 0xD800 && code < 0xE000;
  return is_overlong || is_surrogate || code > 0x10FFFF ? 0 : length;
}

std::string json_string(std::string_view text) {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string json(1, '"');
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text.front());
    const std::size_t length = utf8_length(text);
    if (length == 0) {
      json += "\\ufffd";
    } else if (byte < 0x20) {
      json.append("\\u00").append(1, kHex[byte >> 4]).append(1, kHex[byte & 15]);
    } else {
      if (byte == '"' || byte == '\\') json += '\\';
      json += text.substr(0, length);
    }
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return json + '"';
}

// Absent values are left out.
class JsonObject {
 public:
  explicit JsonObject(int depth) : indent_(2 * depth, ' ') {}

  void raw(std::string_view key, std::string_view json) {
    members_.append(members_.empty() ? "\n" : ",\n").append(indent_).append("  ");
    members_.append(json_string(key)).append(": ").append(json);
  }

  void text(std::string_view key, const std::optional<std::string>& value) {
    if (value) raw(key, json_string(*value));
  }

  void number(std::string_view key, std::optional<std::int64_t> value) {
    if (value) raw(key, std::to_string(*value));
  }

  std::string json() const { return members_.empty() ? "{}" : "{" + members_ + "\n" + indent_ + "}"; }

 private:
  std::string indent_;
  std::string members_;
};

}  // namespace

std::string manifest_json(const Run& run, const RunTotals& totals, std::string_view events_file) {
  JsonObject metadata(1);
  for (const auto& [key, value] : run.metadata) metadata.text(key, value);

  JsonObject device(1);
  device.text("name", run.device.name);
  device.number("ordinal", run.device.ordinal);
  device.number("memory_bytes", run.device.memory_bytes);
  device.text("driver_version", run.device.driver_version);
  device.text("runtime_version", run.device.runtime_version);

  JsonObject manifest(0);
  manifest.text("schema", "assay.events-manifest/1");
  if (!run.name.empty()) manifest.text("name", run.name);
  manifest.text("events_file", std::string(events_file));
  manifest.number("event_count", totals.events);
  manifest.number("abandoned_count", totals.abandoned);
  manifest.number("start_wall_time_us", totals.start.wall_time_us);
  manifest.text("start_steady_time_ns", std::to_string(totals.start.steady_time_ns));
  manifest.raw("device", device.json());
  manifest.raw("metadata", metadata.json());
  return manifest.json() + "\n";
}

}  // namespace assay::timeline::detail

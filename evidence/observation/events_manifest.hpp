#pragma once

#include <cstdint>

#include "evidence/base/json/fields.hpp"

namespace assay {

struct DeviceFacts {
  std::optional<std::string> name;
  std::optional<int> ordinal;
  std::optional<std::int64_t> memory_bytes;
  std::optional<std::string> driver_version;
  std::optional<std::string> runtime_version;

  void describe(auto& field) {
    field("name", name, symbol_text("The device's name."));
    field("ordinal", ordinal, "Its number among the machine's devices.");
    field("memory_bytes", memory_bytes, "Its memory, in bytes.");
    field("driver_version", driver_version, "The version of its driver.");
    field("runtime_version", runtime_version, "The version of the runtime that the program used.");
  }
};

// The .manifest.json that an EventRecorder writes beside its CSV (harness/guest/timeline/manifest.cpp).
struct EventsManifest {
  std::string schema = "assay.events-manifest/1";
  std::optional<std::string> name;
  std::string events_file;
  std::int64_t event_count = 0;
  std::int64_t abandoned_count = 0;
  std::optional<std::int64_t> start_wall_time_us;
  std::string start_steady_time_ns;
  DeviceFacts device;
  std::map<std::string, std::string> metadata;

  void describe(auto& field) {
    field("schema", schema, generated_text("The format and its version."));
    field("name", name, symbol_text("The run's name, which prefixes the names of its phases."));
    field("events_file", events_file, "The name of the CSV file, in the same folder.");
    field("event_count", event_count, "Events that ended; the CSV has a row for each.");
    field("abandoned_count", abandoned_count, "Events that began and were given up.");
    field("start_wall_time_us", start_wall_time_us, "When the run began, in microseconds since 1970, UTC.");
    field("start_steady_time_ns", start_steady_time_ns,
          generated_text(
              "When it began on the monotonic clock, in nanoseconds, in decimal. Offsets count from here."));
    field("device", device, "The device, as far as the program described it.");
    field("metadata", metadata, "The program's own keys, such as configuration, versions and seed.");
  }
};

}  // namespace assay

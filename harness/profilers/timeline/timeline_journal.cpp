#include "harness/profilers/timeline/timeline_journal.hpp"

#include <fstream>

#include "evidence/base/json/codec.hpp"
#include "evidence/observation/raw_files.hpp"
#include "evidence/observation/versions.hpp"
#include "evidence/sections/timeline/csv_reader.hpp"
#include "harness/guest/wire/journal_format.hpp"

namespace assay {
namespace {

using timeline::detail::ZoneEntry;

// Hands out the fields of a row in turn.
class JournalRow {
 public:
  explicit JournalRow(const std::vector<std::string>& fields) : fields_(fields) {}

  bool has_more() const { return next_ < fields_.size(); }

  const std::string& text() {
    if (!has_more()) throw Error("a row is too short");
    return fields_[next_++];
  }

  std::optional<std::int64_t> optional_number() { return parse_integer(text()); }

  std::int64_t number() {
    const auto value = optional_number();
    if (!value) throw Error("a number is missing");
    return *value;
  }

 private:
  const std::vector<std::string>& fields_;
  std::size_t next_ = 0;
};

class JournalReader {
 public:
  JournalReader(int process, RepetitionTimeline& timeline) : process_(process), timeline_(timeline) {}

  void read_rows(std::string_view text) {
    CsvReader reader(text);
    if (reader.next_row()) require_schema(reader.fields().front(), timeline::detail::kJournalVersion);
    // A row without its line end was being written when the process ended.
    while (reader.next_row() && reader.row_has_line_end()) read_row(JournalRow(reader.fields()));
    if (!has_ended_)
      throw Error("it ended without handing its timeline over, as after _exit, exec or a signal");
    timeline_.counts().dropped += dropped_;
  }

  // The file may be far larger than memory.
  void read_zones(const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    std::vector<ZoneEntry> entries;
    for (std::int64_t left = zones_; left > 0; left -= std::ssize(entries)) {
      entries.resize(std::min<std::int64_t>(left, 4096));
      if (!file.read(reinterpret_cast<char*>(entries.data()), std::ssize(entries) * sizeof(ZoneEntry))) {
        throw Error("its file of zones is incomplete");
      }
      for (const ZoneEntry& entry : entries) {
        timeline_.add_zone({thread(entry.thread), series_of(entry.name), entry.start_ns, entry.end_ns});
      }
    }
  }

 private:
  struct ZoneName {
    std::string text;
    std::optional<int> series;
  };

  ThreadKey thread(std::int64_t number) const { return {process_, static_cast<int>(number)}; }

  int series_of(std::uint32_t number) {
    if (number == 0 || number > names_.size()) throw Error("a zone has no name");
    ZoneName& name = names_[number - 1];
    if (!name.series) name.series = timeline_.zone_series(name.text);
    return *name.series;
  }

  // The initialisers in braces run from left to right.
  void read_row(JournalRow row) {
    const std::string& kind = row.text();
    if (kind == "mark") {
      timeline_.add_mark({thread(row.number()), row.number(), row.text(), row.text(), row.text()});
    } else if (kind == "memory") {
      timeline_.add_memory({process_, row.number(), row.number(), row.number()});
    } else if (kind == "zone") {
      SeenZone zone{thread(row.number()), 0, row.number(), row.number()};
      zone.series = timeline_.zone_series(row.text());
      timeline_.add_zone(zone);
    } else if (kind == "name") {
      // Each hand-over lists all names again.
      if (row.number() == std::ssize(names_) + 1) names_.push_back({row.text()});
    } else if (kind == "tag") {
      const ThreadKey key = thread(row.number());
      timeline_.name_thread(key, row.text());
    } else if (kind == "event") {
      read_event(row);
    } else if (kind == "manifest") {
      timeline_.add_run(json::decode<EventsManifest>(json::parse(row.text())));
    } else if (kind == "end") {
      zones_ = row.number();
      has_ended_ = true;
      dropped_ = row.number();
    }
  }

  void read_event(JournalRow& row) {
    SeenEvent event{{}, row.text(), row.number()};
    event.thread = thread(row.number());
    for (auto& time_ns : event.boundaries_ns) time_ns = row.number();
    for (auto& time_ns : event.cpu_ns) time_ns = row.optional_number();
    while (row.has_more()) {
      const std::string name = valid_utf8(row.text());
      event.counts[name] = row.number();
    }
    timeline_.add_event(std::move(event));
  }

  int process_;
  RepetitionTimeline& timeline_;
  std::vector<ZoneName> names_;
  std::int64_t zones_ = 0;
  bool has_ended_ = false;
  std::int64_t dropped_ = 0;
};

}  // namespace

void read_timeline_journal(const fs::path& path, int process, RepetitionTimeline& timeline) {
  const auto text = try_read_file(path);
  if (!text) throw Error("its marks and events could not be read, or take more than 1 GiB");
  JournalReader reader(process, timeline);
  reader.read_rows(*text);
  reader.read_zones(path.string().append(timeline::detail::kZonesSuffix));
}

}  // namespace assay

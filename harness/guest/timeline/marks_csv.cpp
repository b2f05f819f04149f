#include "harness/guest/timeline/output_file.hpp"
#include "harness/guest/timeline/snapshot.hpp"
#include "harness/guest/timeline/state.hpp"

namespace assay::timeline {
namespace {

// As written here, or as an editor has saved it since: with a BOM, quotes, or other line ends.
bool starts_with_marks_header(std::string_view content) {
  constexpr std::string_view kBom = "\xEF\xBB\xBF";
  if (content.starts_with(kBom)) content.remove_prefix(kBom.size());
  std::string line(content.substr(0, content.find_first_of("\r\n")));
  std::erase(line, '"');
  return line == kMarksHeader;
}

// Returns whether there were any.
bool copy_existing_rows(detail::OutputFile& output) {
  output.lock_folder();
  const detail::File existing = output.open_target();
  if (!existing) return false;
  std::string chunk(std::size_t{1} << 16, '\0');
  std::int64_t copied = 0;
  char last = '\n';
  while (const std::size_t size = existing.read_at(copied, chunk.data(), chunk.size())) {
    if (copied == 0 && !starts_with_marks_header({chunk.data(), size})) {
      throw Error("cannot append to " + existing.path() + ": its first line is not " +
                  std::string(kMarksHeader));
    }
    output.pending().append(chunk, 0, size);
    output.flush();
    copied += size;
    last = chunk[size - 1];
  }
  if (last != '\n') output.pending() += last == '\r' ? "\n" : "\r\n";
  return copied > 0;
}

std::string zone_metadata(const Record& zone) {
  std::string metadata = "assay.zone_ns=" + std::to_string(*zone.zone_ns);
  metadata.append(",assay.thread=").append(std::to_string(zone.thread));
  if (zone.zone_rss_change_kb) {
    metadata.append(",assay.rss_change_kb=").append(std::to_string(*zone.zone_rss_change_kb));
  }
  return metadata;
}

void append_row(const Record& record, std::string& out) {
  const Sample& sample = record.sample;
  detail::CsvRow row(out);
  row.inert_text(record.name).number(sample.wall_time_us).number(sample.steady_time_ns);
  if (sample.memory) {
    row.number(sample.memory->vm_kb).number(sample.memory->rss_kb);
  } else {
    row.text("").text("");
  }
  row.inert_text(record.zone_ns ? zone_metadata(record) : record.annotation).end();
}

}  // namespace

std::string write_csv(std::string_view path, const CsvOptions& options) {
  std::string filled = detail::indexed_path(path, options.index);
  const std::lock_guard lock(detail::state().clearing);
  detail::OutputFile output(filled);
  if (options.mode == WriteMode::replace || !copy_existing_rows(output)) {
    output.pending().append(kMarksHeader).append("\r\n");
  }

  const detail::Snapshot snapshot;
  Record drops{"assay.dropped", "assay.dropped=" + std::to_string(snapshot.dropped())};
  snapshot.for_each([&](const Record& record) {
    append_row(record, output.pending());
    if (output.is_worth_flushing()) output.flush();
    drops.sample.steady_time_ns = record.sample.steady_time_ns;
  });
  if (snapshot.dropped() > 0) append_row(drops, output.pending());
  output.commit();
  if (options.clear) snapshot.forget();
  return filled;
}

}  // namespace assay::timeline

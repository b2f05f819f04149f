// Reads what the probe wrote. Shared by every kind of profile.
#pragma once

#include <cstring>

#include "evidence/base/error.hpp"
#include "evidence/base/files.hpp"
#include "harness/guest/wire/trace_format.hpp"
#include "harness/profilers/symbols/stack_namer.hpp"

namespace assay {

// The trace of one process image. The process may have died at any point, or have overwritten it.
class TraceFile {
 public:
  // The traces in `folder`, in a fixed order.
  static std::vector<fs::path> list(const fs::path& folder);

  // Throws Error if the file is damaged or comes from another version of the probe. A file that its process
  // did not get to fill reads as empty.
  explicit TraceFile(const fs::path& path);
  TraceFile(const TraceFile&) = delete;
  TraceFile& operator=(const TraceFile&) = delete;

  const probe::TraceHeader& header() const { return header_; }
  std::int64_t timed_calls() const;

  // The bytes of each finished record of this type, header included.
  std::vector<std::string_view> records(probe::RecordType type) const;

  // The executable and the libraries that the probe has met.
  std::vector<fs::path> module_files() const;

  // The fixed part of a record.
  template <class Record>
  static Record decode(std::string_view bytes) {
    if (bytes.size() < sizeof(Record)) throw Error("the probe's trace is damaged: a record is cut short");
    Record record;
    std::memcpy(&record, bytes.data(), sizeof(record));
    return record;
  }

  // The frames of a stack record, with their modules added to `namer`, which must be the same in every call.
  RawStack stack_of(std::string_view record, StackNamer& namer);

 private:
  struct Module {
    std::string_view record;
    int number = -1;
  };

  int module_number(std::uint32_t id, StackNamer& namer);

  std::string content_;
  probe::TraceHeader header_{};
  std::vector<Module> modules_;  // by id
};

}  // namespace assay

#include "harness/profilers/trace_file.hpp"

#include <algorithm>
#include <fstream>

#include "evidence/base/text.hpp"

namespace assay {

std::vector<fs::path> TraceFile::list(const fs::path& folder) {
  std::vector<fs::path> paths;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == ".trace" && entry.is_regular_file()) paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

TraceFile::TraceFile(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw os_error("read the probe's trace " + path.string());
  file.read(reinterpret_cast<char*>(&header_), sizeof(header_));
  if (header_.magic == 0) {
    header_ = {};
    return;
  }
  if (header_.magic != probe::kTraceMagic)
    throw Error("the probe's trace is damaged: its header was overwritten");
  if (header_.version != probe::kProtocolVersion) {
    throw Error(
        "the program's probe speaks protocol {}, and this Assay speaks {}: link it with this Assay's probe",
        header_.version, probe::kProtocolVersion);
  }
  // Most of the file is a hole.
  const std::uint64_t end = std::min<std::uint64_t>(header_.used, fs::file_size(path));
  content_.resize(std::max<std::uint64_t>(end, probe::kFirstRecordOffset) - probe::kFirstRecordOffset);
  file.seekg(probe::kFirstRecordOffset);
  file.read(content_.data(), static_cast<std::streamsize>(content_.size()));

  for (const std::string_view record : records(probe::RecordType::module)) {
    const std::uint32_t id = decode<probe::ModuleRecord>(record).id;
    if (id != probe::frame_module(probe::make_frame(id, 0)))
      throw Error("the probe's trace is damaged: module {}", id);
    modules_.resize(std::max<std::size_t>(modules_.size(), id + 1));
    modules_[id].record = record;
  }
}

std::int64_t TraceFile::timed_calls() const {
  std::uint64_t calls = 0;
  for (const probe::TimedSlot& slot : header_.timed_slots) calls += slot.calls;
  return static_cast<std::int64_t>(calls);
}

std::vector<std::string_view> TraceFile::records(probe::RecordType type) const {
  std::vector<std::string_view> found;
  for (std::string_view rest = content_; rest.size() >= sizeof(probe::RecordHeader);) {
    const auto header = decode<probe::RecordHeader>(rest);
    if (header.bytes % 8 != 0 || header.bytes > rest.size()) {
      throw Error("the probe's trace is damaged: a record claims {} bytes", header.bytes);
    }
    if (header.type == type) found.push_back(rest.substr(0, header.bytes));
    rest.remove_prefix(std::max<std::size_t>(header.bytes, sizeof(header)));
  }
  return found;
}

std::vector<fs::path> TraceFile::module_files() const {
  std::vector<fs::path> files;
  for (const Module& module : modules_) {
    if (module.record.empty()) continue;
    const std::string_view path = module.record.substr(sizeof(probe::ModuleRecord));
    files.emplace_back(path.substr(0, path.find('\0')));
  }
  return files;
}

int TraceFile::module_number(std::uint32_t id, StackNamer& namer) {
  if (id >= modules_.size() || modules_[id].record.empty()) return -1;
  Module& module = modules_[id];
  if (module.number < 0) {
    const auto record = decode<probe::ModuleRecord>(module.record);
    const std::string_view path = module.record.substr(sizeof(record));
    const std::string_view build_id(reinterpret_cast<const char*>(record.build_id.data()),
                                    record.build_id.size());
    module.number = namer.add_module(std::string(path.substr(0, path.find('\0'))),
                                     to_hex(build_id.substr(0, record.build_id_bytes)));
  }
  return module.number;
}

RawStack TraceFile::stack_of(std::string_view record, StackNamer& namer) {
  const auto fixed = decode<probe::StackRecord>(record);
  RawStack stack{.complete = fixed.end == probe::StackEnd::complete};
  stack.addresses.reserve(fixed.depth);
  record.remove_prefix(sizeof(fixed));
  for (int depth = 0; depth < fixed.depth; ++depth, record.remove_prefix(sizeof(probe::Frame))) {
    const auto frame = decode<probe::Frame>(record);
    const int module = module_number(probe::frame_module(frame), namer);
    stack.addresses.push_back({module, module < 0 ? 0 : probe::frame_address(frame)});
  }
  if (stack.addresses.empty()) stack.addresses.emplace_back();
  return stack;
}

}  // namespace assay

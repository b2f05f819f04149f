#include "evidence/observation/calls_file.hpp"

#include "evidence/base/error.hpp"

namespace assay {
namespace {

constexpr std::string_view kCallsHeader = "assay.calls/1\n";

template <class MaybeConstObservations>
auto batched_processes(MaybeConstObservations& observations) {
  std::vector<decltype(&*observations.comparison->pairs[0].reference)> processes;
  for (auto* log : {&observations.comparison, &observations.paired_execution}) {
    if (!*log) continue;
    for (auto* pairs : {&(*log)->warmups, &(*log)->pairs}) {
      for (auto& pair : *pairs) {
        for (const Arm arm : kArms) {
          if (pair[arm] && pair[arm]->batch_size) processes.push_back(&*pair[arm]);
        }
      }
    }
  }
  return processes;
}

void append_leb128(std::uint64_t value, std::string& bytes) {
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  bytes += static_cast<char>(value);
}

std::int64_t take_leb128(std::string_view& bytes) {
  std::int64_t value = 0;
  for (int shift = 0; shift < 63; shift += 7) {
    if (bytes.empty()) throw Error("ends too soon");
    const auto byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    value |= std::int64_t{byte & 0x7F} << shift;
    if (byte < 0x80) return value;
  }
  throw Error("holds a number that is too large");
}

}  // namespace

std::optional<std::string> write_calls_file(const Observations& observations) {
  const auto processes = batched_processes(observations);
  if (processes.empty()) return std::nullopt;
  std::string bytes(kCallsHeader);
  for (const Process* process : processes) {
    append_leb128(process->batches_ns.size(), bytes);
    for (const std::int64_t time : process->batches_ns) append_leb128(time, bytes);
  }
  return bytes;
}

void read_calls_file(std::string_view bytes, Observations& observations) {
  const auto processes = batched_processes(observations);
  if (processes.empty() && bytes.empty()) return;
  if (!bytes.starts_with(kCallsHeader)) throw Error("is missing, or is not assay.calls/1");
  bytes.remove_prefix(kCallsHeader.size());
  for (Process* process : processes) {
    const std::int64_t count = take_leb128(bytes);
    if (count > std::ssize(bytes)) throw Error("ends too soon");
    process->batches_ns.resize(count);
    for (auto& time : process->batches_ns) time = take_leb128(bytes);
  }
  if (!bytes.empty()) throw Error("holds more than the processes account for");
}

}  // namespace assay

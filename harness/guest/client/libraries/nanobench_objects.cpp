#include "harness/guest/client/libraries/nanobench_objects.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <bit>
#include <cstdio>

#include "harness/guest/client/libraries/stack_search.hpp"

namespace assay::client {
namespace {

constexpr std::size_t kLibstdcxxStringBytes = 32;
constexpr std::size_t kLibcxxStringBytes = 24;
constexpr std::size_t kStringsInConfig = 3;

// Absent if no std::string of this size lies there.
std::optional<std::string_view> string_at(std::uintptr_t address, std::size_t string_bytes) {
  constexpr std::size_t kLongest = 1 << 20;
  const auto words = try_read<std::array<std::uintptr_t, 3>>(address);
  if (!words) return std::nullopt;
  auto [text, length, third] = *words;
  if (string_bytes == kLibstdcxxStringBytes) {
    const std::uintptr_t capacity = text == address + 2 * sizeof text ? 15 : third;
    if (length > capacity) return std::nullopt;
  } else if (text % 2 == 0) {  // a short one, with its length in the first byte
    length = (text & 0xff) / 2;
    text = address + 1;
    if (length > string_bytes - 2) return std::nullopt;
  } else {
    text = third;
  }
  if (length > kLongest || try_read<char>(text + length) != '\0') return std::nullopt;
  return std::string_view(reinterpret_cast<const char*>(text), length);
}

bool is_plausible(const NanobenchSettings& settings) {
  constexpr std::int64_t kMost = std::int64_t{1} << 40;
  constexpr double kLeastBatch = 1e-30;
  return (settings.batch > kLeastBatch || settings.batch == 0) && settings.epochs > 0 &&
         settings.epochs < kMost && settings.clock_resolution_multiple >= 0 &&
         settings.clock_resolution_multiple < kMost && settings.min_epoch_iterations > 0 &&
         settings.min_epoch_iterations < kMost && settings.epoch_iterations >= 0 && settings.warmup >= 0;
}

std::optional<NanobenchConfig> config_at(std::uintptr_t address) {
  for (const std::size_t string_bytes : {kLibstdcxxStringBytes, kLibcxxStringBytes}) {
    const std::size_t offset = kStringsInConfig * string_bytes;
    const auto settings = try_read<NanobenchSettings>(address + offset);
    if (!settings || !is_plausible(*settings)) continue;
    const auto title = string_at(address, string_bytes);
    const auto name = string_at(address + string_bytes, string_bytes);
    if (title && name && string_at(address + 2 * string_bytes, string_bytes))
      return NanobenchConfig{*title, *name, reinterpret_cast<NanobenchSettings*>(address + offset), offset};
  }
  return std::nullopt;
}

// Its Result holds a copy of the Bench's Config. The hooks point the logic of every earlier run at a Bench
// without strings, so its remains never match.
std::optional<NanobenchRun> run_at(std::uintptr_t address) {
  const auto logic = try_read<NanobenchLogic>(address);
  const std::uintptr_t result = address + sizeof(NanobenchLogic);
  const auto bench = logic ? reinterpret_cast<std::uintptr_t>(logic->bench) : result;
  const auto config = bench != result ? config_at(bench) : std::nullopt;
  const auto copy = config ? config_at(result) : std::nullopt;
  if (!copy || copy->name != config->name ||
      std::bit_cast<std::array<std::uint64_t, 10>>(*copy->settings) !=
          std::bit_cast<std::array<std::uint64_t, 10>>(*config->settings))
    return std::nullopt;
  return NanobenchRun{reinterpret_cast<NanobenchLogic*>(address), *config};
}

// The number of elements, if these three words could be a full std::vector of them; otherwise 0.
std::size_t full_vector_size(std::span<const std::uintptr_t, 3> words, std::size_t element_bytes) {
  constexpr std::size_t kMostElements = 1000;
  const std::uintptr_t bytes = words[1] - words[0];
  const bool is_vector =
      words[1] == words[2] && bytes % element_bytes == 0 && bytes / element_bytes <= kMostElements;
  return is_vector ? bytes / element_bytes : 0;
}

// The address of the first full vector whose elements all pass `is_element`, and its size.
std::optional<std::pair<std::uintptr_t, std::size_t>> find_vector(std::span<const std::uintptr_t> words,
                                                                  std::size_t element_bytes,
                                                                  auto is_element) {
  for (; words.size() >= 3; words = words.subspan(1)) {
    const std::size_t size = full_vector_size(words.first<3>(), element_bytes);
    std::size_t passed = 0;
    while (passed < size && is_element(words[0] + passed * element_bytes, size)) ++passed;
    if (size >= 2 && passed == size) return std::pair(words[0], size);
  }
  return std::nullopt;
}

bool is_operation(std::uintptr_t address, std::size_t /*count*/) {
  const auto operation = try_read<NanobenchOperation>(address);
  Dl_info module{};
  return operation && ::dladdr(reinterpret_cast<void*>(operation->run), &module) != 0;
}

}  // namespace

library::OwnRun NanobenchConfig::own_run(std::int64_t epoch_ns) const {
  return {.library = library::Library::nanobench,
          .loops = settings->epochs,
          .loop_ns = epoch_ns,
          .least_calls = settings->min_epoch_iterations,
          .fixed_calls = settings->epoch_iterations,
          .warm_up_calls = settings->warmup,
          .batch = settings->batch};
}

std::string_view NanobenchConfig::full_name(std::string_view last_name) const {
  static std::array<char, 4096> text;
  constexpr int kLongestPart = 2000;
  const auto length_of = [&](std::string_view part) { return std::min<int>(part.size(), kLongestPart); };
  const std::string_view group = title == "benchmark" ? std::string_view("") : title;
  int length = std::snprintf(text.data(), text.size(), "%.*s%s%.*s", length_of(group), group.data(),
                             group.empty() ? "" : "/", length_of(last_name), last_name.data());
  if (settings->complexity_n > 0)
    length += std::snprintf(&text[length], text.size() - length, "/%.15g", settings->complexity_n);
  return {text.data(), static_cast<std::size_t>(length)};
}

std::optional<NanobenchRun> find_nanobench_run() {
  for (const std::uintptr_t word : words_of_callers()) {
    if (const auto run = run_at(word)) return run;
  }
  return std::nullopt;
}

std::string_view NanobenchComparison::name_of(std::size_t index) const {
  const std::size_t string_bytes = config.settings_offset / kStringsInConfig;
  return string_at(names + index * string_bytes, string_bytes).value_or("");
}

// The nearest Config is that of the Bench or of a Result, which differ only in the name.
std::optional<NanobenchComparison> find_nanobench_comparison() {
  const auto words = words_of_callers();
  std::optional<NanobenchConfig> config;
  for (std::size_t i = 0; !config && i < words.size(); ++i) config = config_at(words[i]);
  const auto operations = find_vector(words, sizeof(NanobenchOperation), is_operation);
  if (!config || !operations) return std::nullopt;
  const std::size_t string_bytes = config->settings_offset / kStringsInConfig;
  const auto names = find_vector(words, string_bytes, [&](std::uintptr_t address, std::size_t count) {
    return count == operations->second && string_at(address, string_bytes);
  });
  if (!names) return std::nullopt;
  return NanobenchComparison{
      {reinterpret_cast<NanobenchOperation*>(operations->first), operations->second}, names->first, *config};
}

}  // namespace assay::client

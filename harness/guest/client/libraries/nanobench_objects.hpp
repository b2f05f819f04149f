#pragma once

// The objects of nanobench 4.3 to 4.6, as they lie in memory. Its functions may be inlined and its symbols
// stripped, so the objects are found from the stack, by their shape.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "harness/guest/wire/library_format.hpp"

namespace assay::client {

// In a Config, these follow three strings: the title, the name and the unit. A Bench and a Result each begin
// with a Config.
struct NanobenchSettings {
  double batch;
  double complexity_n;
  std::int64_t epochs;
  std::int64_t clock_resolution_multiple;
  std::int64_t max_epoch_ns;
  std::int64_t min_epoch_ns;
  std::int64_t min_epoch_iterations;
  std::int64_t epoch_iterations;
  std::int64_t warmup;
  void* output;
};

// The start of IterationLogic::Impl. A Result follows.
struct NanobenchLogic {
  std::int64_t iterations;  // of the next epoch
  void* bench;
  std::int64_t epoch_ns;
};

struct NanobenchConfig {
  std::string_view title;
  std::string_view name;
  NanobenchSettings* settings;
  std::size_t settings_offset;  // depends on the standard library

  library::OwnRun own_run(std::int64_t epoch_ns) const;
  // "title/name/n", without the parts that were not set. The view is valid until the next call.
  std::string_view full_name(std::string_view last_name) const;
};

struct NanobenchRun {
  NanobenchLogic* logic;
  NanobenchConfig config;  // of its Bench
};

// The run that a caller on this stack is beginning.
std::optional<NanobenchRun> find_nanobench_run();

// ankerl::nanobench::detail::ErasedOp.
struct NanobenchOperation {
  void (*run)(void* context, std::uint64_t calls);
  void* context;
};

// The alternatives in a call of Bench::compare, which came with 4.6.
struct NanobenchComparison {
  std::span<NanobenchOperation> operations;
  std::uintptr_t names;
  NanobenchConfig config;

  std::string_view name_of(std::size_t index) const;
};

// The comparison that a caller on this stack is making.
std::optional<NanobenchComparison> find_nanobench_comparison();

}  // namespace assay::client

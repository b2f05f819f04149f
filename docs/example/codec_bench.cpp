#include <benchmark/benchmark.h>

#include <string>

#include "codec.hpp"

namespace {

// About 16 KiB of a web server's log.
std::string sample_text() {
  std::string text;
  for (int line = 0; line < 300; ++line) {
    text += "GET /catalogue/items/" + std::to_string(line * 7919 % 1000) + "/reviews HTTP/1.1 200 ";
    text += std::to_string(line * 104729 % 50000) + " bytes\n";
  }
  return text;
}

void time_encode(benchmark::State& state) {
  const std::string text = sample_text();
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(encode(text));
}
BENCHMARK(time_encode)->Name("BM_encode");

void time_decode(benchmark::State& state) {
  const std::string packed = encode(sample_text());
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(decode(packed));
}
BENCHMARK(time_decode)->Name("BM_decode");

}  // namespace

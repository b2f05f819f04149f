// An ordinary Google Benchmark program. It knows nothing of Assay.

#include <benchmark/benchmark.h>

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>

namespace {

std::string orders_as_json(std::int64_t count) {
  std::string text = "[";
  for (std::int64_t id = 0; id < count; ++id) {
    if (id > 0) text += ',';
    text += R"({"id":)" + std::to_string(id);
    text += R"(,"customer":"Customer \u2116 )" + std::to_string(id * 7919 % 1000);
    text += R"(","total":)" + std::to_string(static_cast<double>(id) * 1.37);
    text += R"(,"paid":true,"items":["bolt","washer","nut"]})";
  }
  return text + "]";
}

void parse_orders(benchmark::State& state) {
  const std::string text = orders_as_json(state.range(0));
  while (state.KeepRunning()) {
    auto orders = nlohmann::json::parse(text);
    benchmark::DoNotOptimize(orders);
  }
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(text.size()));
}

BENCHMARK(parse_orders)->Arg(100);

}  // namespace

BENCHMARK_MAIN();

#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace assay {

// Calls `work` once with each index below `count`, on a few threads. An exception from it is thrown again
// here.
template <class Work>
void for_each_index_in_parallel(std::size_t count, const Work& work) {
  constexpr std::size_t kMaxThreads = 8;  // each holds one case's observations in memory
  std::atomic<std::size_t> next = 0;
  const auto drain = [&] {
    for (std::size_t index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::future<void>> helpers;
  const std::size_t threads =
      std::min({count, kMaxThreads, std::size_t{std::thread::hardware_concurrency()}});
  for (std::size_t i = 1; i < threads; ++i) helpers.push_back(std::async(drain));
  drain();
  for (auto& helper : helpers) helper.get();
}

}  // namespace assay

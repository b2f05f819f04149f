#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

// Initialises the library with loops of 30 ms, unless a flag says otherwise, and reads the argument that is
// left.
inline void initialise_briefly(int argc, char** argv, std::int64_t& scale) {
  static std::string brief = "--benchmark_min_time=0.03";
  static std::vector<char*> words(argv, argv + argc);
  words.insert(words.begin() + 1, brief.data());
  int count = static_cast<int>(words.size());
  words.push_back(nullptr);
  benchmark::Initialize(&count, words.data());
  if (count > 1) scale = std::atoll(words[1]);
}

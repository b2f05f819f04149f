// Two workers split documents into words, each in a string of its own. Nearly all of that time is inside the
// allocator and the standard library, and most of it goes away when the strings are used again.

#include <string>
#include <vector>

#include "bench/truth/second_thread.hpp"
#include "bench/truth/workload.hpp"

namespace truth {
namespace allocator_pressure {

using Words = std::vector<std::string>;

// Without `kept`, the words are allocated and freed in each call.
[[gnu::noinline]] State tokenise(State state, Words* kept) {
  ASSAY_ZONE("tokenise");
  constexpr std::size_t kWords = 3000;
  constexpr std::string_view kText =
      "each word is too long to fit inside its string, and so lives on the heap";
  Words fresh;
  Words& words = kept != nullptr ? *kept : fresh;
  words.resize(kWords);
  for (std::size_t i = 0; i < kWords; ++i) words[i] = kText.substr((state + i) % 32, 32);
  for (const std::string& word : words) state = state * 31 + word.back();
  return state;
}

[[gnu::noinline]] State score(State state, Leap leap) {
  ASSAY_ZONE("score");
  TRUTH_WORK(state, 410, leap);
  return state;
}

}  // namespace allocator_pressure

State run_allocator_pressure(Job& job) {
  using namespace allocator_pressure;
  const bool keeps_words = job.optimises("tokenise");
  const Leap scoring = job.leap_for("score", 2);
  const auto rank = [&](State state, int documents) {
    Words kept;
    for (int document = 0; document < documents; ++document) {
      state = score(tokenise(state, keeps_words ? &kept : nullptr), scoring);
      TRUTH_PROGRESS;
    }
    return state;
  };
  State second = 0;
  std::thread worker = start_apart([&] { second = rank(2, job.items() / 2); });
  const State first = rank(1, job.items() - job.items() / 2);
  worker.join();
  return first ^ second;
}

}  // namespace truth

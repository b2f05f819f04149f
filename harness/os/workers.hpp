#pragma once

// Copies of this process, made by fork, that work through a numbered list together.

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace assay {

// What a worker's function is given.
struct WorkerLink {
  // The next number that no worker has taken; absent once all are.
  std::function<std::optional<std::size_t>()> take_item;
  // `line` holds no line break. Throws Error.
  std::function<void(std::string line)> send;
};

// Runs `work` in each of `count` workers, which share the numbers below `items`, and passes what they send to
// `receive`. Returns once all have ended, with the cause for each that threw or crashed. An interrupt of any
// process is passed on to every worker, and they die with the caller. It must have no other thread.
std::vector<std::string> run_workers(int count, std::size_t items,
                                     const std::function<void(const WorkerLink&)>& work,
                                     const std::function<void(std::string_view line)>& receive);

}  // namespace assay

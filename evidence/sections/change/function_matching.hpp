#pragma once

// Finds the functions that go by another name in each arm, so that a rename does not read as a saving and a
// cost. A match always starts from a name that one arm's samples have and the other's lack.

#include <functional>

#include "evidence/observation/compared_function.hpp"
#include "evidence/sections/change/own_calls.hpp"

namespace assay {

// For each arm, from its own name of a function to the one that both go by, where that is another.
using CommonNames = PerArm<std::map<std::string, std::string>>;

struct Renames {
  CommonNames common;
  std::map<std::string, std::string> former;  // by the common name: the baseline's, if that is another
};

// Gives each such function one id in `calls`, that of the candidate's name. Where it cannot be told which
// lambda or which instance of a template became which, they all get one.
Renames follow_renames(OwnCalls& calls, const std::vector<ComparedFunction>& compared);

// Throws Error if a profile is malformed.
CommonNames common_names(const CpuProfile& baseline, const CpuProfile& candidate,
                         const std::vector<ComparedFunction>& compared);

// Pairs each of `firsts` with at most one of `seconds`, the best-scored pair first. Pairs without a score are
// never made. Returns indexes.
std::vector<std::pair<std::size_t, std::size_t>> pair_off(
    std::size_t firsts, std::size_t seconds,
    const std::function<std::optional<double>(std::size_t, std::size_t)>& score);

}  // namespace assay

#pragma once

#include "harness/project/model/build_model.hpp"
#include "harness/project/model/cmake_cache.hpp"

namespace assay {

// The words that go before the target's program to run it here; none if it runs by itself. Before CMake 3.29
// only an emulator that the cache or the toolchain file sets is found, and not a target's own.
std::vector<std::string> emulator_of(const CMakeCache& build, const ModelTarget& target);

}  // namespace assay

#pragma once

// Catch2 2.13 and 3 keep the body of each benchmark in an instance of one class template, and run it through
// that class's first virtual function. The instances are found by their run-time type information, which
// stripping leaves in place.

#include <cstdint>
#include <span>

namespace assay::client {

// Catch::Benchmark::Chronometer.
struct Catch2Chronometer {
  void* meter;
  int runs;
};

using Catch2Call = void(const void* body, Catch2Chronometer chronometer);

struct Catch2Body {
  Catch2Call** slot;  // in its vtable, where its instances point
  Catch2Call* call;   // what was there
  const char* type_name;
  bool was_reached;
};

// Puts `hook` into the slot of every body in the modules that are loaded. Called once.
void hook_catch2_bodies(Catch2Call* hook);

std::span<Catch2Body> catch2_bodies();
std::int64_t unreached_catch2_bodies();

}  // namespace assay::client

#pragma once

#include <string>
#include <unordered_set>

#include "evidence/base/descriptor.hpp"
#include "harness/os/tracer/format.hpp"

namespace assay::tracer {

// Exits if it cannot write, which ends the traced processes too.
class Log {
 public:
  explicit Log(const char* path);

  void add(Event event, std::string_view text = {}) const;
  // Returns whether the entry is new.
  bool add_once(Event event, std::string_view text = {});

 private:
  Descriptor file_;
  std::unordered_set<std::string> entries_;
};

}  // namespace assay::tracer

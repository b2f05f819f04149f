#pragma once

// Finds, from the symbols of a process's files, the ways to an allocator that the heap probe does not hook.

#include <map>

#include "evidence/base/files.hpp"
#include "evidence/observation/heap_profile.hpp"

namespace assay {

// Whether this is an allocating function of a known allocator's own interface, such as mi_malloc or mallocx.
bool is_direct_allocator_function(std::string_view name);

// "malloc", if the executable defines one. That of an executable which keeps it to itself shows only here.
std::optional<std::string> built_in_malloc_of(const fs::path& executable);

// Reads each file once.
class DirectAllocationFinder {
 public:
  // `files` are those that one process loaded, and `allocator` names the one that the hooks forward to.
  std::optional<DirectAllocation> find(const std::vector<fs::path>& files,
                                       const std::optional<std::string>& allocator);

 private:
  struct Symbols {
    std::vector<std::string> imported;
    std::vector<std::string> weakly_imported;
    std::vector<std::string> defined;
  };

  const Symbols& symbols_in(const fs::path& path);

  std::map<fs::path, Symbols> by_file_;
};

}  // namespace assay

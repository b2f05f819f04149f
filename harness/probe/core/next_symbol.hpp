#pragma once

#include <dlfcn.h>

#include <atomic>

namespace assay::probe {

/// The function that one of our wrappers hides. The first get() calls the loader: for a wrapper that may run
/// in a signal handler, call it once at start.
template <typename Function>
class NextSymbol {
 public:
  explicit constexpr NextSymbol(const char* name) : name_(name) {}

  Function* get() {
    Function* function = function_.load(std::memory_order_relaxed);
    if (function == nullptr) {
      function = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name_));
      function_.store(function, std::memory_order_relaxed);
    }
    return function;
  }

 private:
  const char* name_;
  std::atomic<Function*> function_{nullptr};
};

}  // namespace assay::probe

#pragma once

#include <dlfcn.h>

#include <atomic>

namespace assay::probe {

/// The function that one of our wrappers hides. The first get() calls the loader: for a wrapper that may run
/// in a signal handler, call it once at start.
template <typename Function>
class NextSymbol {
 public:
  /// `version` is preferred where the C library has it.
  explicit constexpr NextSymbol(const char* name, const char* version = nullptr)
      : name_(name), version_(version) {}

  Function* get() {
    Function* function = function_.load(std::memory_order_relaxed);
    if (function == nullptr) {
      void* versioned = version_ != nullptr ? dlvsym(RTLD_NEXT, name_, version_) : nullptr;
      function = reinterpret_cast<Function*>(versioned != nullptr ? versioned : dlsym(RTLD_NEXT, name_));
      function_.store(function, std::memory_order_relaxed);
    }
    return function;
  }

 private:
  const char* name_;
  const char* version_;
  std::atomic<Function*> function_{nullptr};
};

}  // namespace assay::probe

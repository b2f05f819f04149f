#pragma once

#include <memory>

#include "evidence/observation/call_stacks.hpp"

namespace assay {

// An address in a module's ELF file, within the instruction that was running or calling.
struct CodeAddress {
  int module = -1;  // from StackNamer::add_module; -1 for generated code
  std::uint64_t address = 0;

  bool operator==(const CodeAddress&) const = default;
};

struct RawStack {
  std::vector<CodeAddress> addresses;  // innermost first
  bool complete = true;
  std::string_view state;  // a constant, such as kWaitingFrame, that becomes the innermost frame

  bool operator==(const RawStack&) const = default;
};

// Gathers the raw stacks of many processes cheaply while they are measured, and names them all afterwards.
class StackNamer {
 public:
  StackNamer();
  ~StackNamer();

  // The same file gets the same number. It is opened now, in case it is gone later; if its build id
  // (hexadecimal, or empty) shows that it has changed, its addresses stay unnamed.
  int add_module(const std::string& path, const std::string& build_id);

  // Equal stacks get the same number. They count up from 0.
  int add_stack(const RawStack& stack);

  // Fills `named`, and returns for each raw stack its index there. Stacks that read alike are merged.
  // A later call looks up only the addresses that are new.
  std::vector<int> name_stacks(CallStacks& named) const;

 private:
  struct Gathered;
  std::unique_ptr<Gathered> gathered_;
};

}  // namespace assay

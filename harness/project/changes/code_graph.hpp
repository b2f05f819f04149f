#pragma once

// The input sections of one linked file and what they refer to, without the addresses that the linker chose.

#include <map>

#include "evidence/observation/reach.hpp"

namespace assay {

// A relocation, by what it resolves to.
struct SectionReference {
  std::uint64_t offset = 0;
  std::uint32_t type = 0;
  std::int64_t addend = 0;            // from the start of the target
  std::optional<std::size_t> target;  // a section of the graph
  std::string outside;                // or else an imported name, or the content of a merged constant
  bool is_entry = false;  // it is to one of the target's `entries`, so a trap shows whether it is followed
};

struct CodeSection {
  std::string key;      // unique in its graph, and the same in another build of similar source
  std::string symbol;   // for people; may be empty
  std::string content;  // a digest of its bytes, size, flags and unwinding rules
  bool is_code = false;
  bool is_root = false;  // the loader may use it, or code may find it by its place, with no reference
  std::vector<SectionReference> references;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::vector<std::uint64_t> entries;  // the offsets at which functions start; none if its address is unknown

  bool is_function() const { return !entries.empty(); }
};

struct CodeGraph {
  std::vector<CodeSection> sections;
  std::map<std::string, SectionReference> globals;  // what each global symbol resolves to
};

using Fingerprint = std::uint64_t;

Fingerprint fingerprint_of(std::string_view bytes);

// A section's fingerprint covers its key, content and references, and all that it reaches by references other
// than entries: data, what that data points to, cold parts. So a function does the same wherever it has the
// same fingerprint, until it enters another function.
class Fingerprints {
 public:
  // `graph` must outlive this.
  explicit Fingerprints(const CodeGraph& graph);

  const CodeGraph& graph() const { return *graph_; }
  Fingerprint of(std::size_t section) const { return whole_[section]; }
  Fingerprint of(const SectionReference& reference) const;
  // Without what it refers to, other than by name.
  Fingerprint own(std::size_t section) const { return own_[section]; }

 private:
  void add_cycle(const std::vector<std::size_t>& members);

  const CodeGraph* graph_;
  std::vector<Fingerprint> own_;
  std::vector<Fingerprint> whole_;
};

struct FunctionDifference {
  std::size_t section = 0;  // the baseline's if it was removed, else the candidate's
  CodeChange change = CodeChange::code;
  std::string data;  // the symbol of the data that differs, if it has one
};

std::vector<FunctionDifference> differing_functions(const Fingerprints& baseline,
                                                    const Fingerprints& candidate);

}  // namespace assay

// Recognises a stack that was met before without unwinding it.
//
// A walk up the stack is decided by the words that it reads. The cache keeps where those lay and what they
// held, and compares them again: loads that do not wait for each other, with no table to consult. Stacks
// share their first checks in a trie whose edges are the words at which they part.
#pragma once

#include <span>

#include "harness/guest/probe/heap/flat_map.hpp"
#include "harness/guest/probe/unwind/stack_memory.hpp"
#include "harness/guest/wire/machine/machine.hpp"

namespace assay::probe {

/// Not thread-safe, and all objects share their scratch space. Takes no lock and calls no allocator.
class StackCache {
 public:
  /// The offset of the one record of the calling thread's stack, without the probe's own frames. 0 if the
  /// trace is full.
  uint32_t stack_here();

  /// For when code addresses change their meaning. Stacks keep their records.
  void forget_paths();

  /// One word that a walk depended on.
  struct Check {
    int32_t offset;         ///< From the first stack pointer.
    int32_t relative_mask;  ///< All ones if the word points into the stack, and is taken from there too.
    uint64_t word;
  };

 private:
  /// The checks that remain after an edge, and the stack if they all hold: 0 if only unwinding can tell.
  struct Path {
    const Check* checks;
    uint32_t length;
    uint32_t reach;  ///< Their largest offset.
    uint32_t stack;
  };

  uint32_t look_up(const machine::Registers& start);
  uint32_t learn(const machine::Registers& start, WordPair edge, size_t checks_before);
  uint32_t unwind_and_record();
  const Check* keep(std::span<const Check> checks);

  FlatMap<WordPair, Path> paths_;        ///< By the check that failed and the word that it found.
  FlatMap<WordPair, uint32_t> records_;  ///< By a 128-bit hash of the frames.
  Check* checks_ = nullptr;
  size_t checks_used_ = 0;
};

}  // namespace assay::probe

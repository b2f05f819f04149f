// Kinds of code that an interruption harms differently. Each call does the same work, for about a
// millisecond.
#pragma once

void hash_text();         // One loop that stays in registers.
void compress_text();     // Branches that depend on the data.
void format_and_parse();  // Much code, in several libraries, with many indirect calls.
void match_pattern();     // Deep stacks that differ from sample to sample.
void chase_pointers();    // A chain of loads through 512 KiB.

// Keeps a value alive, and the call before it from becoming a jump.
template <class Value>
void keep(Value value) {
  __asm__ volatile("" : : "r"(value) : "memory");
}

#pragma once

#define OPAQUE __attribute__((noinline))

inline int inlined(int x) { return x * 101 + 3; }

struct Shape {
  virtual ~Shape() = default;
  virtual int corners() const;
};
Shape* new_square();
Shape* new_circle();

struct Entry {
  int value;
};

int by_constant(int x);
int by_table(int x);
int by_chain(int x);
int by_text(int x);
int by_fraction(int x);
int by_jump(int x);
int by_pointer(int x);
int on_thread(int x);
int in_fork(int x);
int when_warm(int x);
int by_rare_path(int x);
int by_cold_path(int x);
int by_catching(int x);
int by_thread_local(int x);
int by_zeroes(int x);
int by_counter(int x);
int by_inlining(int x);
int by_weak_symbol(int x);
int in_first_util(int x);
int in_second_util(int x);
int in_shared(int x);
int by_shared_table(int x);

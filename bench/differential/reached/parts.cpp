#include "parts.hpp"

#include <cstdio>
#include <cstring>

int never_called(int x) { return x + 111; }

int by_constant(int x) { return x * 121; }

static const int kTable[] = {5, 131, 7, 9};
int by_table(int x) { return kTable[x & 3]; }

int leaf[] = {1, 141, 3};
int* middle[] = {leaf, leaf + 1};
int** top[] = {middle, middle + 1};
int by_chain(int x) { return **top[x & 1]; }

int by_text(int x) { return static_cast<int>(std::strspn(&"a text of letters"[x], " aeftox")); }

int by_fraction(int x) { return static_cast<int>(x * 151.5); }

int by_jump(int x) {
  switch (x) {
    case 0:
      return std::puts("none");
    case 1:
      return std::printf("%d ", x);
    case 2:
      return std::putchar('2');
    case 3:
      return std::fflush(stdout);
    case 4:
      return std::printf("%x\n", x * x);
    case 5:
      return std::ferror(stdout);
    default:
      return 0;
  }
}

int Shape::corners() const { return 0; }
struct Square : Shape {
  int corners() const override { return 4; }
};
struct Circle : Shape {
  ~Circle() override;
};
Circle::~Circle() = default;
Shape* new_square() { return new Square; }
Shape* new_circle() { return new Circle; }

static int pointed_at(int x) { return x + 161; }
int (*pointer)(int) = pointed_at;
int by_pointer(int x) { return pointer(x); }

int when_warm(int x) { return x + 381; }
int on_thread(int x) { return x + 171; }
int in_fork(int x) { return x + 181; }

OPAQUE int now_and_then(int x) { return x % 191; }
int by_rare_path(int x) {
  int sum = 0;
  for (int i = 1; i <= 100000 * x; ++i) sum += i % 99999 == 0 ? now_and_then(i) : 0;
  return sum;
}

OPAQUE __attribute__((cold)) int complain(int x) { return std::printf("%d ", x); }
int by_cold_path(int x) {
  if (x == 1) return complain(x) + complain(201);
  return x;
}

OPAQUE void throw_int(int x) {
  if (x > 0) throw x;
}
OPAQUE int catch_one_type(int x) {
  try {
    throw_int(x);
  } catch (long) {
    return 1;
  }
  return 0;
}
int by_catching(int x) {
  try {
    return catch_one_type(x);
  } catch (...) {
    return 2;
  }
}

thread_local int own_value = 211;
int by_thread_local(int x) { return own_value += x; }

char zeroes[221];
int by_zeroes(int x) { return ++zeroes[x]; }

int by_counter(int x) {
  static int count = 231;
  return count += x;
}

int by_inlining(int x) { return inlined(x); }

__attribute__((weak)) int tuning(int x) { return x + 241; }
int by_weak_symbol(int x) { return tuning(x) + 1; }

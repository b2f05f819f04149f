// Built by the tests in many ways: compilers, debug formats, sanitisers, static linking.
#include <pthread.h>

#include <ctime>

namespace shapes {

[[gnu::always_inline]] static inline unsigned stir(unsigned value) {
  for (int i = 0; i < 20'000'000; ++i) __asm__ volatile("" : "+r"(value));  // the hot line
  return value;
}

template <class Number>
struct Mixer {
  [[gnu::noinline]] Number mix(Number value) const {
    return stir(value) + salt;  // the inlined call
  }
  Number salt;
};

}  // namespace shapes

static void* work(void* salt) {
  const shapes::Mixer<unsigned> mixer{*static_cast<unsigned*>(salt)};
  timespec used{};
  while (clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used) == 0 && used.tv_nsec < 80'000'000) {
    *static_cast<unsigned*>(salt) += mixer.mix(used.tv_nsec);  // the real call
  }
  return nullptr;
}

int main() {
  unsigned salt = 1;
  pthread_t thread{};
  if (pthread_create(&thread, nullptr, work, &salt) != 0) return 1;
  return pthread_join(thread, nullptr);
}

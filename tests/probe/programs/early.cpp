// A needed library, whose constructor runs before that of a preloaded probe.
#include <pthread.h>

#include "tests/probe/programs/scenario.hpp"

KEPT void* early_thread_work(void* /*unused*/) {
  spin(60);
  return nullptr;
}

KEPT void early_nothing() {}

[[gnu::constructor]] static void start_early_thread(int argc, char** argv) {
  if (argc < 2 || std::strcmp(argv[1], "early_thread") != 0) return;
  pthread_t thread{};
  check(pthread_create(&thread, nullptr, early_thread_work, nullptr) == 0,
        "a constructor can start a thread");
  pthread_join(thread, nullptr);
}

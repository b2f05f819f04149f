// Does what each of its arguments says, in order.

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <thread>
#include <vector>

namespace {
volatile int calls = 0;
}

extern "C" {
[[gnu::noinline]] void on_threads() { asm volatile("nop"); }
[[gnu::noinline]] void in_child() { calls = 2; }
[[gnu::noinline]] void on_signal(int /*number*/) { calls = 3; }
[[gnu::noinline]] void plain() { calls = 4; }
}

int main(int count, char** words) {
  for (const std::string_view word : std::vector<std::string_view>(words + 1, words + count)) {
    if (word == "plain") plain();
    if (word == "threads") {
      std::vector<std::jthread> threads(8);
      for (auto& thread : threads) thread = std::jthread(on_threads);
    }
    if (word == "fork" && ::fork() == 0) {
      in_child();
      ::_exit(0);
    }
    while (::wait(nullptr) > 0) continue;
    if (word == "trap") {
      std::signal(SIGTRAP, on_signal);
      std::raise(SIGTRAP);
    }
    if (word == "many") {
      for (int i = 0; i < 5000; ++i) calls = ::access("/", F_OK);
    }
    if (word == "chroot") calls = ::chroot("");
  }
  std::printf("%s %d %s\n", words[0], calls, std::getenv("WORD"));
}

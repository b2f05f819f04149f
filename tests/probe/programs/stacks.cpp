// Spends its time under call chains that are known by construction.
#include <alloca.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <csignal>
#include <initializer_list>

#include "tests/probe/programs/scenario.hpp"

extern "C" void early_nothing();
extern "C" [[gnu::weak]] void assay_probe_timed_begin();
extern "C" [[gnu::weak]] void assay_probe_timed_end(std::uint64_t calls);

constexpr double kWorkMs = 120;

KEPT void leaf() { spin(kWorkMs); }

KEPT int compare_slowly(const void* /*a*/, const void* /*b*/) {
  count_to(50'000);
  return 0;
}
KEPT void sort_with_callback() {
  repeat_for(kWorkMs, [] {
    int numbers[16] = {};
    std::qsort(numbers, 16, sizeof(int), compare_slowly);
  });
}
const Scenario callback("callback", sort_with_callback);

KEPT void on_signal(int /*number*/) { leaf(); }
KEPT void raise_signal() {
  std::signal(SIGUSR1, on_signal);
  std::raise(SIGUSR1);
}
const Scenario signal_frame("signal", raise_signal);

KEPT void raise_on_signal_stack() {
  static char memory[1 << 16];
  const stack_t stack{memory, 0, sizeof(memory)};
  sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGUSR1, &action, nullptr);
  std::raise(SIGUSR1);
}
const Scenario signal_stack("signal_stack", raise_on_signal_stack);

KEPT void read_clock() {
  repeat_for(kWorkMs, [] {
    timespec now{};
    for (int i = 0; i < 10'000; ++i) clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  });
}
const Scenario vdso("vdso", read_clock);

KEPT void call_through_plt() {
  repeat_for(4 * kWorkMs, [] {
    for (int i = 0; i < 100'000; ++i) early_nothing();
  });
}
const Scenario plt("plt", call_through_plt);

KEPT void recurse(int depth) {
  if (depth == 0) return leaf();
  recurse(depth - 1);
}
const Scenario recursion("recursion", [] { recurse(100); });
const Scenario bottomless("bottomless", [] { recurse(2000); });

KEPT void with_realigned_frame(int bytes) {
  alignas(128) volatile char aligned[128];
  volatile char* variable = static_cast<char*>(alloca(bytes));
  variable[0] = 1;
  aligned[0] = variable[0];
  leaf();
  aligned[1] = aligned[0];
}
const Scenario realigned("realigned", [] { with_realigned_frame(300); });

KEPT void* thread_work(void* /*unused*/) {
  leaf();
  return nullptr;
}
// As thread pools do, it starts the thread with every signal blocked.
const Scenario later_thread("thread", [] {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
  pthread_t thread{};
  pthread_create(&thread, nullptr, thread_work, nullptr);
  pthread_join(thread, nullptr);
});
const Scenario early_thread("early_thread", [] {});

KEPT void child_work() {
  leaf();
  _exit(0);
}
const Scenario forked("fork", [] {
  if (fork() == 0) child_work();
  wait(nullptr);
});
const Scenario executed("exec", [] { execl(Scenario::program, Scenario::program, "recursion", nullptr); });

KEPT void use_plugins() {
  void* first_entry = nullptr;
  for (const char* name :
       {"libfirst_plugin.so", "libsecond_plugin.so", "libfirst_plugin.so", "libsecond_plugin.so"}) {
    void* library = dlopen(name, RTLD_NOW);
    check(library != nullptr, "the plug-in is found");
    void* entry = dlsym(library, "plugin_entry");
    if (first_entry == nullptr) first_entry = entry;
    std::puts(entry == first_entry ? "same address" : "other address");
    repeat_for(kWorkMs / 2, [entry] { reinterpret_cast<int (*)(int)>(entry)(200'000); });
    dlclose(library);
  }
}
const Scenario plugins("plugins", use_plugins);

KEPT void three_quarters() { spin(150); }
KEPT void one_quarter() { spin(50); }
const Scenario split("split", [] {
  three_quarters();
  one_quarter();
});

KEPT void ask_kernel() {
  static char buffer[1 << 20];
  FILE* zeros = std::fopen("/dev/zero", "r");
  repeat_for(kWorkMs,
             [zeros] { check(read(fileno(zeros), buffer, sizeof(buffer)) > 0, "/dev/zero is readable"); });
  std::fclose(zeros);
}
const Scenario kernel_time("kernel", [] {
  ask_kernel();
  leaf();
});

KEPT void touch_pages(long count) {
  const long page = sysconf(_SC_PAGESIZE);
  void* memory = mmap(nullptr, count * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(memory, count * page, MADV_NOHUGEPAGE);
  for (long i = 0; i < count; ++i) static_cast<volatile char*>(memory)[i * page] = 1;
}
const Scenario faults("faults", [] {
  touch_pages(1000);
  leaf();
});

KEPT void nap(int times) {
  const timespec pause{0, 10'000'000};
  for (int i = 0; i < times; ++i) check(nanosleep(&pause, nullptr) == 0, "a sleep is not interrupted");
}
KEPT void nap_with_frame_pointer(int bytes) {
  static_cast<volatile char*>(alloca(bytes))[0] = 1;
  nap(30);
}
const Scenario naps("naps", [] {
  nap(30);
  leaf();
});
const Scenario framed_naps("framed_naps", [] { nap_with_frame_pointer(100); });

KEPT void untimed_work() { spin(kWorkMs); }
const Scenario timed("timed", [] {
  untimed_work();
  if (assay_probe_timed_begin == nullptr) return;
  assay_probe_timed_begin();
  pthread_t thread{};
  pthread_create(&thread, nullptr, thread_work, nullptr);
  pthread_join(thread, nullptr);
  assay_probe_timed_begin();
  assay_probe_timed_end(3);
  one_quarter();
  assay_probe_timed_end(4);
  untimed_work();
});

KEPT void work_then_die(int number) {
  leaf();
  std::raise(number);
}
const Scenario dying_children("dying_children", [] {
  for (const int number : {SIGSEGV, SIGKILL}) {
    if (fork() == 0) work_then_die(number);
    wait(nullptr);
  }
});

int main(int argc, char** argv) {
  const int status = Scenario::main(argc, argv);
  __asm__ volatile("");  // No tail call: main stays on the stack.
  return status;
}

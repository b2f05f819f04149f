// What a signal handler must not do to the code that it interrupts.
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <array>
#include <cerrno>
#include <stdexcept>
#include <thread>

#include "tests/probe/programs/scenario.hpp"

extern "C" void* plain_malloc(std::size_t) __asm__("__libc_malloc");

static thread_local volatile bool inside_malloc = false;
static thread_local volatile long malloc_calls = 0;

// An allocator of the program's own, which like any other cannot be entered twice.
extern "C" void* malloc(std::size_t bytes) noexcept {
  check(!inside_malloc, "malloc is not entered from within malloc");
  inside_malloc = true;
  malloc_calls = malloc_calls + 1;
  void* memory = plain_malloc(bytes);
  inside_malloc = false;
  return memory;
}

namespace {

void use_plugin(const char* name) {
  void* library = dlopen(name, RTLD_LAZY);
  check(library != nullptr, "dlopen searches the caller's RUNPATH");
  check(reinterpret_cast<int (*)(int)>(dlsym(library, "plugin_entry"))(100'000) > 0,
        "the plug-in's TLS works");
  dlclose(library);
}

const Scenario loader_lock("loader_lock", [] {
  const auto hold_lock = [] {
    repeat_for(20, [] {
      dl_iterate_phdr([](dl_phdr_info*, std::size_t, void*) { return count_to(20'000), 0; }, nullptr);
    });
  };
  std::thread other(hold_lock);
  hold_lock();
  other.join();
});

const Scenario allocator("allocator", [] {
  repeat_for(20, [] {
    for (int i = 0; i < 1000; ++i) {
      void* volatile memory = std::malloc(100 + i);
      std::free(memory);
    }
  });
  const long calls = malloc_calls;
  spin(20);
  check(malloc_calls == calls, "nothing else allocates on this thread");
});

const Scenario dynamic_tls("dynamic_tls", [] {
  repeat_for(5, [] { std::thread(use_plugin, "libfirst_plugin.so").join(); });
  spin(20);
});

const Scenario unloading("unloading", [] {
  std::thread other([] { repeat_for(30, [] { use_plugin("libfirst_plugin.so"); }); });
  repeat_for(30, [] { use_plugin("libsecond_plugin.so"); });
  other.join();
});

const Scenario runpath("runpath", [] {
  use_plugin("libfirst_plugin.so");
  spin(30);
});

const Scenario errno_kept("errno", [] {
  repeat_for(30, [] {
    errno = EDOM;
    count_to(200'000);
    check(*static_cast<volatile int*>(&errno) == EDOM, "errno stays as it was set");
  });
});

void throw_from(int depth) {
  if (depth == 0) throw std::runtime_error("thrown");
  count_to(1000);
  static void (*volatile const next)(int) = throw_from;
  next(depth - 1);
  check(false, "a throw does not return");
}

const Scenario exceptions("exceptions", [] {
  repeat_for(30, [] {
    try {
      throw_from(20);
    } catch (const std::runtime_error& error) {
      check(std::strcmp(error.what(), "thrown") == 0, "the exception arrives whole");
    }
  });
});

// A fiber with less stack than the kernel needs for one signal frame.
const Scenario small_stack("small_stack", [] {
  const long page = sysconf(_SC_PAGESIZE);
  auto* memory =
      static_cast<char*>(mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(memory, page, PROT_NONE);
  repeat_for(30, [memory, page] {
    static ucontext_t caller;
    static ucontext_t fiber;
    getcontext(&fiber);
    fiber.uc_stack = {memory + page, 0, 512};
    fiber.uc_link = &caller;
    makecontext(
        &fiber, [] { count_to(1'000'000); }, 0);
    swapcontext(&caller, &fiber);
  });
});

// Code that no table describes, running with a frame pointer that leads nowhere.
const Scenario generated_code("generated_code", [] {
#if defined(__x86_64__)
  // push %rbp; mov %rsi, %rbp; 1: dec %rdi; jnz 1b; pop %rbp; ret
  constexpr std::array<unsigned char, 11> kCode{0x55, 0x48, 0x89, 0xf5, 0x48, 0xff,
                                                0xcf, 0x75, 0xfb, 0x5d, 0xc3};
#else
  // mov x2, x29; mov x29, x1; 1: subs x0, x0, #1; b.ne 1b; mov x29, x2; ret
  constexpr std::array<std::uint32_t, 6> kCode{0xaa1d03e2, 0xaa0103fd, 0xf1000400, 0x54ffffe1, 0xaa0203fd, 0xd65f03c0};
#endif
  auto* code = static_cast<char*>(
      mmap(nullptr, sizeof(kCode), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::memcpy(code, kCode.data(), sizeof(kCode));
  mprotect(code, sizeof(kCode), PROT_READ | PROT_EXEC);
  __builtin___clear_cache(code, code + sizeof(kCode));
  const auto stack = reinterpret_cast<std::uintptr_t>(&code);
  std::uintptr_t distance = 0;
  repeat_for(30, [&] {
    distance = distance * 3 % 1'000'003 + 1;
    reinterpret_cast<void (*)(long, std::uintptr_t)>(code)(100'000, stack + distance * 8);
  });
});

}  // namespace
